import type { Bot } from '../conversations/bot.ts';
import type { Viewer } from '../conversations/visibility.ts';
import type { PromotedCase } from '../evals/cases/promoted.ts';
import type { Case } from '../evals/cases/schema.ts';
import type { AnswerText } from '../policies/approved/answers.ts';
import type { Rule } from '../policies/types.ts';
import type { Audiences } from '../runs/run.ts';

export const VERDICTS = {
  wrong: 'The bot was wrong',
  gap: 'The policy is missing or unclear',
  right: 'The bot was right',
  duplicate: 'A duplicate',
  noise: 'Not feedback',
  accept: 'Approve it',
  reject: "Don't approve it",
  handled: 'It is being dealt with',
  consistent: 'They do not really disagree',
} as const;
export type ReviewVerdict = keyof typeof VERDICTS;

/** `needs_case`: reviewers agree that the bot was wrong, and the fix has yet to be written or agreed. */
export type Status = 'open' | 'disputed' | 'needs_case' | 'promoted' | 'closed' | 'withdrawn';

/** A fix that reviewers are to agree on: a case, and perhaps the approved answer that it tests. */
export interface DraftCase extends Pick<PromotedCase, 'case' | 'origin'> {
  /** What the thread is told once reviewers agree. */
  correction: string;
  answer?: AnswerText;
  /** For an edit of an approved answer: its text until now. */
  replacesAnswer?: string;
}

export interface Candidate {
  id: number;
  /** A `proposal` is a case or an approved answer that was written with no flag behind it. */
  kind: 'flag' | 'proposal' | 'disagreement';
  /** For a `disagreement`: the sentences and rows that do not agree. */
  disagreement: Rule[] | null;
  status: Status;
  verdict: ReviewVerdict | null;
  audiences: Audiences;
  /** How many people flagged it. */
  flags: number;
  draft: DraftCase | null;
  /** Goes up with each new draft. A reviewer approves one revision. */
  revision: number;
  /** One reviewer settled it, since no second came. */
  alone: number;
  /** The case that it became. */
  case_id: string | null;
  /** A case that asks the same question already. A new case takes its place. */
  mends: string | null;
  /** For a proposal, who is told what becomes of it. It is shown to nobody. */
  opened_by: string | null;
  opened_at: number;
  closed_at: number | null;
  /** When its case first passed. */
  fixed_at: number | null;
}

/** Something that people should hear about. It is announced inside the transaction that made it so. */
export interface ReviewEvent {
  type: 'opened' | 'reviewed' | 'settled' | 'fixed';
  candidate: Candidate;
  /** If not all of its runs: those that have joined it since it was settled. */
  onlyRuns?: string[];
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
