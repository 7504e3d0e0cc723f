import { liftDoubt } from '../conversations/doubts.ts';
import { forgetSettings, profileOf } from '../conversations/people.ts';
import { eraseRequestsOf, eraseRequestsOn, wordsSentBy } from '../conversations/requests.ts';
import { deleteExchange, exchangeAt, runsAskedBy, runsRepeating, runsReplacedBy } from '../conversations/threads.ts';
import { forgetTold } from '../conversations/told.ts';
import { forgetBaselineSetter } from '../evals/baseline.ts';
import { erasePromotedCase, promotedCases } from '../evals/cases/promoted.ts';
import { deleteLabel, labelledQuestion } from '../evals/grading/calibrate.ts';
import { eraseCaseResults } from '../evals/history.ts';
import { audit } from '../feedback/audit.ts';
import { dropDraftsWordedLike } from '../feedback/candidates.ts';
import { eraseFeedbackFrom, eraseFeedbackOn, feedbackFrom } from '../feedback/erase.ts';
import { eraseEarlierTurns, eraseRunText, questionOf } from '../runs/runs.ts';
import { inBatches, stepsOver } from '../store/batches.ts';
import type { Database } from '../store/database.ts';

/** A run's text, wherever it is repeated as a message: in its trace, in later turns and in feedback. Figures stay. */
export function eraseMessageText(db: Database, runId: string): void {
  eraseRunText(db, runId);
  eraseFeedbackOn(db, runId);
  forgetTold(db, runId);
  liftDoubt(db, runId);
  for (const later of runsRepeating(db, runId)) eraseEarlierTurns(db, later);
}

/** Each draft and case that still has the wording of these runs. */
function eraseWording(db: Database, runIds: string[]): void {
  const erased = new Set(runIds);
  dropDraftsWordedLike(db, runIds);
  for (const entry of promotedCases(db)) {
    const { case: item, origin } = entry;
    if (!origin.wordedLike.some((runId) => erased.has(runId))) continue;
    erasePromotedCase(db, entry);
    audit({ db, now: Date.now }, 'the asker', 'case_erased', item.id);
    for (const trialRun of eraseCaseResults(db, item.id)) eraseRunText(db, trialRun);
  }
}

/** The exchange goes last, since it is how the rest is found. */
function eraseRun(db: Database, runId: string): void {
  eraseMessageText(db, runId);
  deleteLabel(db, runId);
  eraseRequestsOn(db, runId);
  deleteExchange(db, runId);
}

/** Deleting a message erases each answer that it has had. Returns their runs. */
export function eraseMessage(db: Database, channel: string, ts: string): string[] {
  const runId = exchangeAt(db, channel, ts)?.run_id;
  const runIds = runId ? [runId, ...runsReplacedBy(db, runId)] : [];
  if (runId) eraseWording(db, runIds);
  for (const id of runIds) eraseRun(db, id);
  return runIds;
}

export type Holdings = ReturnType<typeof heldOn>;

/** For the person's own eyes. */
export function heldOn(db: Database, person: string) {
  const questions = runsAskedBy(db, person).flatMap((id) => questionOf(db, id) ?? labelledQuestion(db, id) ?? []);
  return {
    questions,
    requests: wordsSentBy(db, person),
    feedback: feedbackFrom(db, person),
    profile: profileOf(db, person),
  };
}

/** Safe to run again if it is cut short. `alongside` is called with each run, in the transaction that erases it. */
export async function forgetPerson(db: Database, person: string, alongside: (runId: string) => void): Promise<void> {
  const runIds = runsAskedBy(db, person);
  db.write(() => eraseWording(db, runIds));
  const erase = (runId: string) => {
    alongside(runId);
    eraseRun(db, runId);
  };
  await inBatches(db, stepsOver(runIds, erase));
  db.writeDurably(() => {
    eraseFeedbackFrom(db, person);
    forgetBaselineSetter(db, person);
    forgetSettings(db, person);
    eraseRequestsOf(db, person);
  });
}
