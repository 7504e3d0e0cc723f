import type { Bot } from '../conversations/answer.ts';
import type { Viewer } from '../conversations/visibility.ts';
import type { Case } from '../evals/cases/schema.ts';
import type { Candidate } from './candidates.ts';

/** Something that people should hear about. It is announced inside the transaction that made it so. */
export interface ReviewEvent {
  type: 'opened' | 'reviewed' | 'settled' | 'fixed';
  candidate: Candidate;
}

/** What feedback and review work with. */
export interface Desk {
  bot: Bot;
  /** The cases in `evals/`, as last read. */
  fileCases: Case[];
  reviewersNeeded: number;
  announce(news: ReviewEvent): void;
}

export interface Reviewer {
  id: string;
  viewer: Viewer;
}

/** An action that cannot be done as things now stand. The message is for the reviewer. */
export class Refusal extends Error {}

/** What a reviewer must mend in a form, by field. */
export class FormErrors extends Error {
  readonly errors: Record<string, string>;

  constructor(errors: Record<string, string>) {
    super(Object.values(errors).join(' '));
    this.errors = errors;
  }
}
