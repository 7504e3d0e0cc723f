import * as z from 'zod';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import type { Privacy, RunFigures } from './run.ts';
import { figuresFrom, type RunRow, storedAudiences } from './runs.ts';

// These check no access. `conversations/visibility.ts` and `feedback/gaps.ts` decide who is shown what.

/** Greetings, chatter and other work that answered no question are listed only where the operator asked for them. */
const IS_LISTED = "source <> 'eval' AND (outcome <> 'no_question' OR source <> 'slack')";

export const latestRunId = (db: Database): string | undefined =>
  db.value(`SELECT id FROM runs WHERE ${IS_LISTED} ORDER BY at DESC LIMIT 1`);

export interface RunFilter {
  words?: string;
  outcome?: string;
  /** Runs older than this one. */
  before?: string;
}

/** Runs outside evals, newest first. */
export function* eachRun(
  db: Database,
  { words, outcome = '', before = '~' }: RunFilter,
): Generator<RunFigures & { question?: string }> {
  const wanted = `source <> 'eval' AND (outcome = @outcome OR (@outcome = '' AND ${IS_LISTED}))`;
  const rows = words
    ? db.each<RunRow & { question: string }>(
        `SELECT runs.*, question FROM run_questions CROSS JOIN runs ON id = run_id
         WHERE run_id < @before AND question LIKE @pattern ESCAPE '\\' AND ${wanted} ORDER BY run_id DESC`,
        { before, outcome, pattern: `%${words.replace(/[\\%_]/g, '\\$&').replace(/\s+/g, '%')}%` },
      )
    : db.each<RunRow & { question: string | null }>(
        `SELECT runs.*, question FROM runs INDEXED BY runs_in_use LEFT JOIN run_questions ON id = run_id
         WHERE ${wanted} AND at <= coalesce((SELECT at FROM runs WHERE id = @before), 9e15) AND id <> @before
         ORDER BY at DESC`,
        { before, outcome },
      );
  for (const { question, ...row } of rows) yield { ...figuresFrom(row), question: question ?? undefined };
}

/** Questions from Slack that have a topic, which marks a gap, grouped by it and by who may read them. */
export const gapGroupsSince = (db: Database, since: number) =>
  db
    .all<{ topic: string; privacy: Privacy; audiences: string; count: number; ids: string }>(
      `SELECT topic, privacy, audiences, count(*) AS count, group_concat(id) AS ids FROM run_questions CROSS JOIN runs ON id = run_id
       WHERE topic IS NOT NULL AND source = 'slack' AND at >= ? GROUP BY topic, privacy, audiences`,
      since,
    )
    .map((group) => ({ ...group, audiences: storedAudiences.parse(group.audiences), ids: group.ids.split(',') }));

const totalsRow = z.object({
  questions: z.number(),
  answered: z.number(),
  failed: z.number(),
  private: z.number(),
  cost: z.number(),
  durations: jsonOf(z.array(z.number())),
});

/** What employees asked in Slack. The cost includes the reading of messages that were not questions. */
export const slackTotalsBetween = (db: Database, from: number, to: number) =>
  totalsRow.parse(
    db.get(
      `SELECT total(asks) AS questions, total(outcome = 'answered') AS answered, total(outcome = 'failed') AS failed,
         total(asks AND privacy <> 'public') AS private, total(cost) AS cost,
         json_group_array(CAST(ceil(duration_ms) AS INTEGER)) FILTER (WHERE asks) AS durations
       FROM (SELECT outcome, privacy, cost, duration_ms, outcome <> 'no_question' AS asks FROM runs
             WHERE source <> 'eval' AND source = 'slack' AND at >= ? AND at <= ?)`,
      from,
      to,
    ),
  );
