import type { Bot } from '../conversations/bot.ts';
import type { Viewer } from '../conversations/visibility.ts';
import type { PromotedCase } from '../evals/cases/promoted.ts';
import type { Case } from '../evals/cases/schema.ts';
import type { Audiences } from '../runs/run.ts';

export const VERDICTS = {
  wrong: 'The bot was wrong',
  gap: 'The policy is missing or unclear',
  right: 'The bot was right',
  duplicate: 'A duplicate',
  noise: 'Not feedback',
  accept: 'Add this case',
  reject: "Don't add it",
} as const;
export type ReviewVerdict = keyof typeof VERDICTS;

/** `needs_case`: reviewers agree that the bot was wrong, and the case has yet to be written. */
export type Status = 'open' | 'disputed' | 'needs_case' | 'promoted' | 'closed' | 'withdrawn';

export interface DraftCase extends Pick<PromotedCase, 'case' | 'origin'> {
  /** What the thread is told once reviewers agree. */
  correction: string;
}

export interface Candidate {
  id: number;
  /** A `proposal` is a case that a reviewer wrote with no flag behind it. */
  kind: 'flag' | 'proposal';
  status: Status;
  verdict: ReviewVerdict | null;
  audiences: Audiences;
  /** How many people flagged it. */
  flags: number;
  draft: DraftCase | null;
  /** The case that it became, or that already covered it. */
  case_id: string | null;
  /** A case on the same question that the flagged answer passes, or that is stale. The new case takes its place. */
  mends: string | null;
  opened_at: number;
  closed_at: number | null;
}

/** Something that people should hear about. It is announced inside the transaction that made it so. */
export interface ReviewEvent {
  type: 'opened' | 'reviewed' | 'settled' | 'fixed';
  candidate: Candidate;
}

/** What flags and reviews work with. */
export interface ReviewContext extends Pick<Bot, 'db' | 'library' | 'now' | 'timeZone'> {
  /** The cases in `evals/`, as last read. */
  fileCases: Case[];
  reviewersNeeded: number;
  announce(event: ReviewEvent): void;
}

export interface Reviewer {
  id: string;
  viewer: Viewer;
}
