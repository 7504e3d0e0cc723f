import { eraseRequestsBefore } from '../conversations/requests.ts';
import { earlierRunsOf, exchangesBefore, retireExchange } from '../conversations/threads.ts';
import { baselineIds } from '../evals/baseline.ts';
import { promotedCases } from '../evals/cases/promoted.ts';
import { labelledQuestion } from '../evals/grading/calibrate.ts';
import { loadEvalRun } from '../evals/history.ts';
import { runsAwaitingReview, runsBehindDrafts } from '../feedback/candidates.ts';
import { forgetOpenersBefore, runsWithVotersBefore } from '../feedback/erase.ts';
import { questionOf, runsWithTextBefore } from '../runs/runs.ts';
import { inBatches } from '../store/batches.ts';
import type { Database } from '../store/database.ts';
import { eraseMessageText } from './erase.ts';

/**
 * Erases the text of runs older than the cutoff, and who asked or voted on them. Open candidates and each agent's
 * baseline keep theirs. Returns how many runs lost their text.
 */
export async function expireText(db: Database, cutoff: number): Promise<number> {
  const inBaselines = baselineIds(db)
    .flatMap((id) => loadEvalRun(db, id)?.cases ?? [])
    .flatMap(({ trials }) => trials.map(({ seen }) => seen?.runId));
  const kept = new Set([...runsAwaitingReview(db).flatMap((id) => [id, ...earlierRunsOf(db, id)]), ...inBaselines]);
  const behindCases = new Set([
    ...promotedCases(db).flatMap(({ origin }) => origin.wordedLike),
    ...runsBehindDrafts(db),
  ]);
  // While their words live on in a case or a label, the asker must still be able to erase them.
  const isLinkNeeded = (id: string) => kept.has(id) || behindCases.has(id) || !!labelledQuestion(db, id);
  let expired = 0;

  function* steps(): Generator<void> {
    for (const page of runsWithTextBefore(db, cutoff)) {
      for (const id of page.filter((run) => !kept.has(run))) {
        yield eraseMessageText(db, id);
        expired++;
      }
      yield;
    }
    for (const page of exchangesBefore(db, cutoff)) {
      for (const id of page) yield isLinkNeeded(id) ? undefined : retireExchange(db, id);
      yield;
    }
    // A vote can come after its answer's text has gone.
    for (const id of runsWithVotersBefore(db, cutoff)) yield questionOf(db, id) ? undefined : eraseMessageText(db, id);
    forgetOpenersBefore(db, cutoff);
    yield* eraseRequestsBefore(db, cutoff);
  }
  await inBatches(db, steps());
  return expired;
}
