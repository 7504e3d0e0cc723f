import type { Bot } from '../conversations/bot.ts';
import { latestEvalId, loadEvalRun } from '../evals/history.ts';
import { caughtByChecks } from '../evals/summary.ts';
import type { EvalRun } from '../evals/types.ts';
import { recentRunIds, stepRates, whatRetriesBuy } from '../runs/step-rates.ts';
import { DAY_MS } from '../support/dates.ts';
import { count, dollars, percent, whole } from '../support/text.ts';

const COLUMNS = ['Step', 'Per task', 'First try', 'On retry', 'Retries'];

/** What the checks and retries buy, from recent use or from one eval run: the figures, and the same in words. */
export function stepsReport({ db, now }: Bot, { volume, days, run }: { volume: number; days: number; run?: EvalRun }) {
  const runIds = run
    ? run.cases.flatMap(({ trials }) => trials.flatMap(({ seen }) => seen?.runId ?? []))
    : recentRunIds(db, now() - days * DAY_MS);
  const steps = stepRates(db, runIds);
  const task = whatRetriesBuy(steps, volume);
  const graded = run ?? loadEvalRun(db, latestEvalId(db) ?? '');
  const checks = graded && caughtByChecks(graded);

  const findings = runIds.length
    ? [
        `Over ${count(runIds.length, 'run')}, a task gets through every step ${percent(task.withoutRetries, 1)} of the time without retries, and ${percent(task.withRetries, 1)} with them.`,
        `At ${whole(volume)} questions a day that is ${whole(task.wrongWithout)} against ${whole(task.wrongWith)} gone wrong, for ${whole(task.retriesPerDay)} retries.`,
        `The retries cost ${dollars(task.retryCost)} a day, on top of ${dollars(task.baseCost)}.`,
        task.weakest ? `The weakest step is ${task.weakest}.` : 'No step has failed.',
        ...task.stubborn.map(
          (step) =>
            `Retries of ${step} fail far more often than first tries: its failures are systematic, so mend their cause.`,
        ),
      ]
    : [`Nobody has asked anything in the last ${count(days, 'day')}.`];
  if (checks && checks.share !== null) {
    findings.push(
      `In ${run ? 'this' : 'the latest'} eval run the checks caught ${checks.caught} of ${count(checks.caught + checks.missed, 'wrong answer')} (${percent(checks.share)}).`,
    );
  }
  const rows = steps.map((step) => [
    step.step,
    step.perTask.toFixed(2),
    percent(step.firstTry, 1),
    percent(step.onRetry, 1),
    String(step.retries),
  ]);
  return { runs: runIds.length, steps, task, checks, columns: COLUMNS, rows, findings };
}
