import { takeOverdueRequests } from '../conversations/requests.ts';
import { catchUpOnTold } from '../conversations/told.ts';
import { followUpAnswer } from '../feedback/approved/follow-up.ts';
import { withdrawMendedDisagreements } from '../feedback/disagreements.ts';
import { closeMendedGaps } from '../feedback/gaps.ts';
import { offerRecallsForChanges } from '../feedback/recalls/changes.ts';
import type { ApprovedAnswer } from '../policies/approved/answers.ts';
import { approvedAnswers } from '../policies/approved/answers.ts';
import { indexApproved } from '../policies/indexing/watch.ts';
import { inBatches, stepsOver } from '../store/batches.ts';
import type { JobContext } from './context.ts';

type Context = Pick<JobContext, 'bot' | 'review' | 'messenger' | 'signal'>;

/** What follows from a change in the policies, the approved answers or the day. */
export async function followUp({ bot, review, messenger, signal }: Context): Promise<void> {
  const { db } = bot;
  await inBatches(db, catchUpOnTold(db), signal);
  // First, since it moves those who were told a reworded rule over to its new words.
  await offerRecallsForChanges(bot, review, signal);
  const followAnswer = ({ id }: ApprovedAnswer) => followUpAnswer(review, id, messenger.askOwner);
  await inBatches(db, stepsOver(approvedAnswers(db), followAnswer), signal);
  if (!signal.aborted) await indexApproved(bot.library);
  if (!signal.aborted) db.write(() => withdrawMendedDisagreements(review));
  await inBatches(db, closeMendedGaps(bot), signal);
}

export function remindOwners({ bot, messenger }: Pick<JobContext, 'bot' | 'messenger'>): void {
  bot.db.write(() => {
    for (const request of takeOverdueRequests(bot)) messenger.remindOwner(request);
  });
}
