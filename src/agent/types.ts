import type { Claude } from '../claude/client.ts';
import type { Shelf } from '../policies/shelf.ts';

export const OUTCOMES = ['answered', 'not_covered', 'clarify', 'handed_over', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Turn {
  question: string;
  answer: string;
}

export interface Profile {
  country?: string;
  workerType?: string;
}

export interface Task {
  question: string;
  history: Turn[];
  profile: Profile;
  /** Others will read the answer, so it must not give the profile away. */
  inChannel: boolean;
  shelf: Shelf;
}

export interface Citation {
  doc: string;
  title: string;
  section: string;
  page?: number;
  url?: string;
  quote: string;
  /** The whole passage as it stood, for reviewers. */
  passage: string;
}

/** `outage` and `budget` are not the build's fault, so evals leave them out. */
export type Failure = 'outage' | 'budget' | 'rejected' | 'refusal' | 'checks' | 'capped';

export interface Answer {
  outcome: Outcome;
  /** Markdown. `[1]` refers to the first citation. */
  text: string;
  citations: Citation[];
  /** Written by code: what was assumed, and the dates in force. */
  notes: string[];
  /** Who to ask about this. */
  owner: string;
  /** The text holds the cited words already. */
  quoted?: boolean;
  failure?: Failure;
}

export const fullText = ({ text, notes }: Answer): string => [text, notes.join(' ')].filter(Boolean).join('\n\n');

export const withoutMarkers = (text: string): string => text.replace(/ ?\[\d{1,2}\](?!\()/g, '');

export interface Span {
  step: number;
  /** `model`, `model.<role>`, a tool's name, or `check.<what>`. */
  tool: string;
  /** 1, or 2 for the retry of a step that failed. */
  attempt: number;
  outcome: 'ok' | 'empty' | 'repeated' | 'limit' | 'failed';
  tokens_in: number;
  tokens_out: number;
  cost: number;
  /** Since the run began. */
  started_ms: number;
  duration_ms: number;
  /** All of a span's text, kept apart so that it can be withheld or erased. */
  detail?: SpanDetail;
}

export interface SpanDetail {
  input?: string;
  note?: string;
  hits?: { doc: string; section: string; score?: number; text?: string }[];
}

export interface Limits {
  /** Calls to the answering model. */
  steps: number;
  seconds: number;
  tokens: number;
  hitsPerSearch?: number;
}

export interface AgentConfig {
  claude?: Claude;
  model: string;
  smallModel: string;
  effort: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  limits: Limits;
  /** Who to ask when no policy names an owner. */
  contact: string;
  confidentialRoute?: string;
  /** The company's own guidance on tone or wording. */
  instructions?: string;
}
