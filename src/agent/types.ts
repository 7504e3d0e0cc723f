import * as z from 'zod';
import type { Claude } from '../claude/client.ts';
import type { ClaudeRefusal } from '../claude/refusals.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Profile, Turn } from '../understanding/reading.ts';

/** `no_question` is a message that asked nothing of the policies, such as a greeting. It counts in no report. */
export const OUTCOMES = ['answered', 'not_covered', 'clarify', 'handed_over', 'failed', 'no_question'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Task {
  /** The message, as it was written. */
  question: string;
  history: Turn[];
  /** Empty where others will read the answer. */
  profile: Profile;
  inChannel: boolean;
  /** The bot has just helped this person in a crisis, in their DM. */
  afterCrisis?: boolean;
  shelf: Shelf;
}

const citationSchema = z.object({
  doc: z.string(),
  title: z.string(),
  section: z.string(),
  page: z.number().optional(),
  url: z.string().optional(),
  quote: z.string(),
  /** Where the quote is shown only as close: the part that was taken for the answer, which may be none. */
  relied: z.string().optional(),
  /** The whole passage as it stood, for reviewers. */
  passage: z.string(),
  /** It is no document, but an answer that the team approved on this day. `section` is then its question. */
  approved: z.string().optional(),
});

export const answerSchema = z.object({
  outcome: z.enum(OUTCOMES),
  /** Markdown. `[1]` refers to the first citation. */
  text: z.string(),
  citations: z.array(citationSchema),
  /** Written by code: whose rule it is, and the dates in force. */
  notes: z.array(z.string()),
  /** That a reviewer has found this answer wrong. It is shown first. */
  warning: z.string().optional(),
  /** One line on where to get confidential help, shown last. */
  helpLine: z.string().optional(),
  /** Who to ask about this. */
  owner: z.string(),
  /** The text holds the cited words already. */
  quoted: z.boolean().optional(),
  /** What is quoted is an approved answer, and surely the one for this question. */
  isSure: z.boolean().optional(),
  /** `outage` and `budget` are not the build's fault, so evals leave them out. */
  failure: z.enum(['outage', 'budget', 'rejected', 'refusal', 'checks', 'capped', 'lookup']).optional(),
  /** The places, among the citations, of two that disagree. */
  disagreement: z.array(z.int()).optional(),
  /** Why it was handed over. */
  concern: z.enum(['conduct', 'crisis']).optional(),
});

export type Citation = z.output<typeof citationSchema>;
export type Answer = z.output<typeof answerSchema>;
export type Failure = NonNullable<Answer['failure']>;

export const fullText = ({ warning, text, notes, helpLine }: Answer): string =>
  [warning, text, notes.join(' '), helpLine].filter(Boolean).join('\n\n');

export const withoutMarkers = (text: string): string => text.replace(/ ?\[\d{1,2}\](?!\()/g, '');

export interface LimitSettings {
  /** Calls to the answering model. */
  steps: number;
  seconds: number;
  tokens: number;
  hitsPerSearch?: number;
}

/** Where people are sent. */
export interface Contacts {
  /** Who to ask when no policy names an owner. */
  contact: string;
  confidentialRoute?: string;
  crisisRoute?: string;
}

export interface AgentConfig extends Contacts {
  claude?: Claude;
  /** Why Anthropic keeps refusing our requests, if it does. */
  claudeRefusal?(): ClaudeRefusal | undefined;
  model: string;
  smallModel: string;
  effort: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  limits: LimitSettings;
  /** The company's own guidance on tone or wording. */
  instructions?: string;
}
