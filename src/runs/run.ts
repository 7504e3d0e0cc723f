import * as z from 'zod';
import { answerSchema, type Outcome } from '../agent/types.ts';
import { uniqueBy } from '../support/lists.ts';
import type { Span } from '../traces/span.ts';

/** Everything that decides what a run answers. */
export const buildSchema = z.object({
  code: z.string(),
  agent: z.string(),
  model: z.string(),
  prompt: z.string(),
  policies: z.string(),
  glossary: z.string(),
});
export type Build = z.output<typeof buildSchema>;

/** The audience of each restricted document involved. A reader must be in every one. */
export const audiencesSchema = z.array(z.array(z.string()));
export type Audiences = z.output<typeof audiencesSchema>;

export type Source = 'slack' | 'cli' | 'dashboard' | 'eval';
export type Privacy = 'public' | 'private' | 'shared';

export const runTextSchema = z.object({
  question: z.string(),
  history: z.array(z.object({ question: z.string(), answer: z.string() })),
  /** Whose rules were applied. */
  profile: z.object({ country: z.string().optional(), workerType: z.string().optional() }),
  answer: answerSchema,
  /** The asker's, where a model read it. */
  language: z.string().optional(),
  /** For a question that the policies don't cover: what it was about. */
  topic: z.string().optional(),
  /** The paths or ids of all that it drew on, itself or through earlier turns. */
  documents: z.array(z.string()),
});
export type RunText = z.output<typeof runTextSchema>;

export interface RunFigures {
  id: string;
  at: number;
  source: Source;
  privacy: Privacy;
  /** Once stored and read back: those of its documents then, and also those that they have now. */
  audiences: Audiences;
  build: Build;
  outcome: Outcome;
  stop: 'self' | 'capped';
  /** Calls to any model. */
  calls: number;
  tokens_in: number;
  tokens_out: number;
  cost: number;
  duration_ms: number;
}

export interface Run extends RunFigures {
  spans: readonly Span[];
  /** Absent once erased or expired, or where the reader may not see it. */
  text?: RunText;
}

export type FullRun = Run & { text: RunText };

export const mergeAudiences = (audiences: Audiences): Audiences =>
  uniqueBy(
    audiences.filter((audience) => audience.length),
    String,
  ).sort();
