import { setImmediate } from 'node:timers/promises';
import { earlierRunsOf, unlinkAsker } from '../conversations/threads.ts';
import { baselineIds } from '../evals/baseline.ts';
import { promotedCases } from '../evals/cases/promoted.ts';
import { labelledQuestion } from '../evals/grading/calibrate.ts';
import { loadEvalRun } from '../evals/history.ts';
import { runsAwaitingReview } from '../feedback/candidates.ts';
import { runsWithTextBefore } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { eraseMessageText } from './erase.ts';

const RUNS_PER_COMMIT = 100;

/** Erases the text of runs older than the cutoff, except those of open candidates and of each agent's baseline. */
export async function expireText(db: Database, cutoff: number): Promise<number> {
  const baselines = baselineIds(db).flatMap((id) => loadEvalRun(db, id) ?? []);
  const inBaselines = baselines.flatMap(({ cases }) =>
    cases.flatMap(({ trials }) => trials.map(({ seen }) => seen?.runId)),
  );
  const kept = new Set([...runsAwaitingReview(db).flatMap((id) => [id, ...earlierRunsOf(db, id)]), ...inBaselines]);
  const behindCases = new Set(promotedCases(db).flatMap(({ origin }) => origin.wordedLike));
  const expired = runsWithTextBefore(db, cutoff).filter((id) => !kept.has(id));

  for (let start = 0; start < expired.length; start += RUNS_PER_COMMIT) {
    db.write(() => {
      for (const id of expired.slice(start, start + RUNS_PER_COMMIT)) {
        eraseMessageText(db, id);
        // While their words live on in a case or a label, the asker must still be able to erase them.
        if (!behindCases.has(id) && !labelledQuestion(db, id)) unlinkAsker(db, id);
      }
    });
    await setImmediate();
  }
  return expired.length;
}
