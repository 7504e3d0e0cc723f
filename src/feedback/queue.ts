import { approvedAnswers } from '../policies/approved/answers.ts';
import type { Database } from '../store/database.ts';
import { workingDaysSince } from '../support/dates.ts';
import { listedAnswer } from './approved/status.ts';
import { isWaiting, listCandidates, queueFigures } from './candidates.ts';
import { openRecallKeys } from './recalls/recalls.ts';
import type { Candidate, ReviewContext, Reviewer, ReviewVerdict } from './types.ts';

const WORKING_DAYS_BEFORE_ALONE = 3;

export interface Review {
  reviewer: string;
  verdict: ReviewVerdict;
  /** The revision of the draft that they wrote, or saw and approved. */
  approved_revision: number | null;
  at: number;
}

/** What an item needs from one reviewer. `alone`: no second reviewer has come, and they may now settle it themselves. */
export type NextStep = 'verdict' | 'write' | 'approve' | 'alone' | 'wait';

export const reviewsOf = (db: Database, candidateId: number): Review[] =>
  db.all(
    'SELECT reviewer, verdict, approved_revision, at FROM reviews WHERE candidate_id = ? ORDER BY rowid',
    candidateId,
  );

export const callsForFix = (verdict?: ReviewVerdict): boolean => verdict === 'wrong' || verdict === 'accept';

type Context = Pick<ReviewContext, 'db' | 'now' | 'timeZone'>;

export function nextStepFor({ db, now, timeZone }: Context, candidate: Candidate, reviewer: string): NextStep {
  if (!isWaiting(candidate)) return 'wait';
  const own = reviewsOf(db, candidate.id).find((review) => review.reviewer === reviewer);
  const isAgreedWrong = candidate.status === 'needs_case';
  if (!own && !isAgreedWrong) return 'verdict';
  if (isAgreedWrong || callsForFix(own?.verdict)) {
    if (!candidate.draft) return 'write';
    if (own?.approved_revision !== candidate.revision) return 'approve';
  }
  const days = WORKING_DAYS_BEFORE_ALONE;
  const hasWaited = !!own && workingDaysSince(own.at, now(), days, timeZone) === days;
  return hasWaited && candidate.status !== 'disputed' ? 'alone' : 'wait';
}

/** What one reviewer has yet to do, what is in dispute, and what waits for others. */
export function queueFor(context: Context, { id, viewer }: Reviewer) {
  const all = listCandidates(context.db, viewer).map((candidate) => ({
    candidate,
    step: nextStepFor(context, candidate, id),
  }));
  const agreed = all.filter(({ candidate }) => candidate.status !== 'disputed');
  return {
    todo: agreed.filter(({ step }) => step !== 'wait'),
    disputed: all.filter(({ candidate }) => candidate.status === 'disputed'),
    waiting: agreed.filter(({ step }) => step === 'wait'),
  };
}

/** Counts for the review channel, which is shown no content. */
export function digestOf(context: ReviewContext) {
  const { db } = context;
  const needsLook = approvedAnswers(db).filter((answer) => listedAnswer(context, answer).needsLook);
  return { ...queueFigures(db), recalls: openRecallKeys(db).length, answers: needsLook.length };
}

export type Digest = ReturnType<typeof digestOf>;
