import * as z from 'zod';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import { memoize } from '../support/lists.ts';
import type { Privacy, RunFigures } from './run.ts';
import { audiencesNow, figuresFrom, type RunRow, storedAudiences, storedDocuments } from './runs.ts';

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
    ? db.each<RunRow & { question: string; documents: string }>(
        `SELECT runs.*, question, documents FROM run_questions CROSS JOIN runs ON id = run_id
         WHERE run_id < @before AND question LIKE @pattern ESCAPE '\\' AND ${wanted} ORDER BY run_id DESC`,
        { before, outcome, pattern: `%${words.replace(/[\\%_]/g, '\\$&').replace(/\s+/g, '%')}%` },
      )
    : db.each<RunRow & { question: string | null; documents: string | null }>(
        `SELECT runs.*, question, documents FROM runs INDEXED BY runs_in_use LEFT JOIN run_questions ON id = run_id
         WHERE ${wanted} AND at <= coalesce((SELECT at FROM runs WHERE id = @before), 9e15) AND id <> @before
         ORDER BY at DESC`,
        { before, outcome },
      );
  for (const { question, documents, ...row } of rows) {
    const run = figuresFrom(row);
    const audiences = audiencesNow(db, run.audiences, storedDocuments.parse(documents ?? '[]'));
    yield { ...run, audiences, question: question ?? undefined };
  }
}

/** Questions from Slack that have a topic, which marks a gap. Oldest first. */
export function gapRunsSince(db: Database, since: number) {
  const audiencesFrom = memoize(1000, (stored) => {
    const [then, documents] = stored.split('\n');
    return audiencesNow(db, storedAudiences.parse(then), storedDocuments.parse(documents));
  });
  return db
    .all<{ id: string; topic: string; privacy: Privacy; audiences: string }>(
      `SELECT id, topic, privacy, audiences || char(10) || documents AS audiences FROM run_questions CROSS JOIN runs ON id = run_id
       WHERE topic IS NOT NULL AND source = 'slack' AND at >= ? ORDER BY run_id`,
      since,
    )
    .map((run) => ({ ...run, audiences: audiencesFrom(run.audiences) }));
}

/** Those whose words a reviewer could copy into a case: gaps, and whatever an asker has shared. */
export const questionsShownToReviewers = (db: Database) =>
  db.all<{ id: string; privacy: Privacy; question: string }>(
    `SELECT id, privacy, question FROM run_questions CROSS JOIN runs ON id = run_id
     WHERE topic IS NOT NULL AND source = 'slack' AND privacy = 'public' UNION ALL
     SELECT id, privacy, question FROM runs CROSS JOIN run_questions ON id = run_id WHERE privacy = 'shared'`,
  );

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

/** Those from Slack that the bot said the policies do not cover, on the same topics as these runs. */
export const unansweredLike = (db: Database, ids: string[]) =>
  db.all<{ id: string; question: string }>(
    `SELECT id, question FROM run_questions INDEXED BY run_gaps CROSS JOIN runs ON id = run_id
     WHERE topic IS NOT NULL AND source = 'slack' AND outcome = 'not_covered'
     AND topic IN (SELECT topic FROM run_questions WHERE run_id IN (SELECT value FROM json_each(?)))`,
    JSON.stringify(ids),
  );

/** Whose rules these runs applied, for those that still have their text. */
export const profilesOfRuns = (db: Database, ids: string[]) =>
  db.all<{ id: string; country: string | null; workerType: string | null }>(
    `SELECT run_id AS id, content ->> '$.profile.country' AS country, content ->> '$.profile.workerType' AS workerType
     FROM run_texts WHERE run_id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(ids),
  );

/** What these runs asked, by id, for those that still have their text. */
export function questionsOfRuns(db: Database, ids: string[]) {
  const rows = db.all<{ id: string; outcome: string; question: string }>(
    `SELECT id, outcome, question FROM runs CROSS JOIN run_questions ON run_id = id
     WHERE id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(ids),
  );
  return new Map(rows.map((row) => [row.id, row]));
}
