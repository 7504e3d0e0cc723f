import type { Person } from '../conversations/people.ts';
import { setBaseline } from '../evals/baseline.ts';
import { InputError } from '../support/errors.ts';
import { audit } from './audit.ts';
import { Refusal } from './errors.ts';
import type { ReviewContext, Reviewer } from './types.ts';

/** Anyone can join a public channel, so it makes nobody a reviewer. Nor is a guest ever one. */
export const isReviewer = (person: Person, channel: { isPrivate: boolean; members: Set<string> }): boolean =>
  channel.isPrivate && channel.members.has(person.id) && person.kind === 'member';

export function acceptBaseline(context: Pick<ReviewContext, 'db' | 'now'>, reviewer: Reviewer, evalId: string): void {
  try {
    context.db.writeDurably(() => {
      setBaseline(context.db, evalId, `slack:${reviewer.id}`, context.now());
      audit(context, reviewer.id, 'baseline_set', evalId);
    });
  } catch (error) {
    throw error instanceof InputError ? new Refusal(error.message) : error;
  }
}
