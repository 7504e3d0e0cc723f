import type { Database } from '../store/database.ts';
import { sum } from '../support/lists.ts';
import type { SpanKind } from '../traces/span.ts';

/** Past this, more runs add time and no precision. */
const MAX_RUNS = 10_000;
/** A run goes on when these fail, so they are not retried and don't enter the task's rate. */
const OPTIONAL_KINDS: SpanKind[] = ['reading', 'task'];
const ENOUGH_RETRIES = 10;

export interface StepRate {
  step: string;
  kind: SpanKind;
  /** How often an average task takes this step. */
  perTask: number;
  firstTry: number;
  /** Null until a retry has been seen. */
  onRetry: number | null;
  retries: number;
  /** Dollars for one first try, and for one retry. */
  cost: number;
  retryCost: number;
}

interface Totals {
  step: string;
  kind: SpanKind;
  tries: number;
  passed: number;
  retries: number;
  mended: number;
  cost: number;
  retryCost: number;
}

export const recentRunIds = (db: Database, since: number): string[] =>
  db.column(
    "SELECT id FROM runs WHERE source <> 'eval' AND outcome <> 'no_question' AND at >= ? ORDER BY at DESC LIMIT ?",
    since,
    MAX_RUNS,
  );

export function stepRates(db: Database, runIds: string[]): StepRate[] {
  // What a failed step costs is the next call to the model, whichever step it was that failed.
  const totals = db.all<Totals>(
    `SELECT tool AS step, kind, sum(attempt = 1) AS tries, sum(attempt = 1 AND outcome <> 'failed') AS passed,
       sum(attempt > 1) AS retries, sum(attempt > 1 AND outcome <> 'failed') AS mended,
       total(cost * (attempt = 1)) AS cost,
       total(CASE WHEN attempt = 1 AND outcome = 'failed' AND kind IN ('turn', 'check') THEN
         (SELECT cost FROM spans AS next WHERE next.run_id = spans.run_id AND next.step > spans.step
          AND next.kind = 'turn' ORDER BY next.step LIMIT 1) END) AS retryCost
     FROM json_each(?) AS wanted CROSS JOIN spans ON run_id = wanted.value
     GROUP BY tool HAVING tries > 0 ORDER BY avg(spans.step)`,
    JSON.stringify(runIds),
  );
  // A call made because a check failed is recorded as a first try of the model, but is not part of the base cost.
  const afterChecks = sum(totals.map(({ kind, retryCost }) => (kind === 'check' ? retryCost : 0)));
  const baseShare = 1 - afterChecks / (sum(totals.map(({ cost }) => cost)) || 1);
  return totals.map(({ step, kind, tries, passed, retries, mended, cost, retryCost }) => ({
    step,
    kind,
    perTask: tries / runIds.length,
    firstTry: passed / tries,
    onRetry: retries ? mended / retries : null,
    retries,
    cost: (cost / tries) * baseShare,
    retryCost: retryCost / (tries - passed || 1),
  }));
}

/** What one retry of each step buys at a given volume, taking the steps to fail independently. */
export function whatRetriesBuy(steps: StepRate[], tasksPerDay: number) {
  const needed = steps.filter(({ kind }) => !OPTIONAL_KINDS.includes(kind));
  const taskRate = (rateOf: (step: StepRate) => number) =>
    needed.reduce(
      (rate, step) => rate * (step.perTask < 1 ? 1 - step.perTask * (1 - rateOf(step)) : rateOf(step) ** step.perTask),
      1,
    );
  const withoutRetries = taskRate(({ firstTry }) => firstTry);
  // A step whose failures were never retried, as in an outage, gains nothing.
  const withRetries = taskRate(({ firstTry, onRetry }) => 1 - (1 - firstTry) * (1 - (onRetry ?? 0)));
  const retriesOf = (step: StepRate) => (step.onRetry === null ? 0 : tasksPerDay * step.perTask * (1 - step.firstTry));
  return {
    tasksPerDay,
    withoutRetries,
    withRetries,
    wrongWithout: tasksPerDay * (1 - withoutRetries),
    wrongWith: tasksPerDay * (1 - withRetries),
    retriesPerDay: sum(needed.map(retriesOf)),
    baseCost: tasksPerDay * sum(steps.map(({ perTask, cost }) => perTask * cost)),
    retryCost: sum(needed.map((step) => retriesOf(step) * step.retryCost)),
    weakest: needed.filter(({ firstTry }) => firstTry < 1).sort((a, b) => a.firstTry - b.firstTry)[0]?.step ?? null,
    /** Their failures are systematic, so a second try is not a second chance. */
    stubborn: needed
      .filter(
        ({ firstTry, onRetry, retries }) =>
          retries >= ENOUGH_RETRIES && 1 - (onRetry ?? 1) > Math.max(0.2, 2 * (1 - firstTry)),
      )
      .map(({ step }) => step),
  };
}
