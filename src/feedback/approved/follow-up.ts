import { isDeepStrictEqual } from 'node:util';
import { today } from '../../conversations/bot.ts';
import type { ApprovedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswer, saveApprovedAnswer } from '../../policies/approved/answers.ts';
import type { Rule } from '../../policies/types.ts';
import { liftDoubtsMendedBy } from '../candidates.ts';
import { offerRecall, withdrawRecall } from '../recalls/recalls.ts';
import { answerRecallKey, termsForAnswer } from '../recalls/wrong-answers.ts';
import type { ReviewContext } from '../types.ts';
import { retireCaseOf } from './publish.ts';
import { audiencesOfAnswer, newRulesOn, ownersToAsk, passageSaying, statusOf } from './status.ts';

/** Asks whoever owns some documents to make them say what an approved answer says. */
export interface OwnerRequest {
  /** Absent where no document names one. */
  owner?: string;
  answer: ApprovedAnswer;
  rules: Rule[];
  /** Whoever takes the owner's messages may not be in its audience. */
  isRestricted: boolean;
}

/** Brings what follows from one answer in line with the documents and the day. Safe to repeat. */
export function followUpAnswer(context: ReviewContext, id: string, askOwner: (request: OwnerRequest) => void): void {
  const { db } = context;
  const stored = approvedAnswer(db, id);
  if (!stored) return;
  const answer = { ...stored, replaces: context.library.replacedBy(stored, today(context)) };
  const status = statusOf(context, answer);
  if (status === 'expired') retireCaseOf(context, answer);
  if (status !== 'live') {
    withdrawRecall(db, answerRecallKey(id));
    liftDoubtsMendedBy(db, id);
    return;
  }

  offerRecall(context, answerRecallKey(id), termsForAnswer(context, answer));
  const isRestricted = audiencesOfAnswer(db, answer).length > 0;
  if (!answer.isOwnerAsked) for (const ask of ownersToAsk(context, answer)) askOwner({ ...ask, answer, isRestricted });
  const isTakenUp = answer.inDocuments === 'no' && !answer.replaces.length && !!passageSaying(context, answer);
  const inDocuments = isTakenUp ? 'newly' : answer.inDocuments;
  const isContested = (inDocuments !== 'newly' && newRulesOn(context, answer).length > 0) || undefined;
  const now: ApprovedAnswer = { ...answer, isOwnerAsked: true, inDocuments, isContested };
  if (!isDeepStrictEqual(now, { isContested: undefined, ...stored })) saveApprovedAnswer(db, now);
}
