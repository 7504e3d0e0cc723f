import { votesBetween } from '../feedback/signals.ts';
import { slackTotalsBetween } from '../runs/queries.ts';
import type { Database } from '../store/database.ts';
import { quantile } from '../support/lists.ts';

export type Usage = ReturnType<typeof usageBetween>;

/** Employees' questions in Slack. Evals, the terminal and the dashboard are left out. */
export function usageBetween(db: Database, from: number, to: number) {
  const { durations, ...totals } = slackTotalsBetween(db, from, to);
  return {
    ...totals,
    ...votesBetween(db, from, to),
    medianMs: quantile(durations, 0.5),
    p95Ms: quantile(durations, 0.95),
  };
}
