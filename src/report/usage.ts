import type { Outcome } from '../agent/types.ts';
import { votesBetween } from '../feedback/signals.ts';
import type { Database } from '../store/database.ts';
import { quantile } from '../support/lists.ts';

type Totals = Record<Extract<Outcome, 'answered' | 'failed'> | 'questions' | 'private' | 'cost', number> & {
  times: string;
};

export type Usage = ReturnType<typeof usageBetween>;

/** Employees' questions in Slack. Evals, the terminal and the dashboard are left out. */
export function usageBetween(db: Database, from: number, to: number) {
  const { times, ...totals } = db.get<Totals>(
    `SELECT count(*) AS questions, total(outcome = 'answered') AS answered, total(outcome = 'failed') AS failed,
       total(privacy <> 'public') AS private, total(cost) AS cost, json_group_array(CAST(ceil(duration_ms) AS INTEGER)) AS times
     FROM runs WHERE source <> 'eval' AND source = 'slack' AND at >= ? AND at <= ?`,
    from,
    to,
  ) as Totals;
  const durations: number[] = JSON.parse(times);
  return {
    ...totals,
    ...votesBetween(db, from, to),
    medianMs: quantile(durations, 0.5),
    p95Ms: quantile(durations, 0.95),
  };
}
