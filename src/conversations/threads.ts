import { withoutMarkers } from '../agent/types.ts';
import type { Access } from '../policies/types.ts';
import type { Audiences, FullRun, RunText } from '../runs/run.ts';
import { loadRun } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { clip } from '../support/text.ts';
import type { Turn } from '../understanding/reading.ts';
import { mayView, reviewerIn } from './visibility.ts';

const TURNS_REPLAYED = 4;
const ANSWER_CHARS = 1500;

/** Where a run was asked and answered. `thread` is null at the top of a DM. */
export interface Exchange {
  run_id: string;
  at: number;
  asker: string;
  channel: string;
  thread: string | null;
  question_ts: string;
  answer_ts: string | null;
}

type NewExchange = Omit<Exchange, 'answer_ts'>;

export function saveExchange(db: Database, exchange: NewExchange, earlierRuns: string[]): void {
  db.run(
    `INSERT INTO turns (run_id, at, asker, channel, thread, question_ts)
     VALUES (@run_id, @at, @asker, @channel, @thread, @question_ts)`,
    exchange,
  );
  for (const earlier of earlierRuns)
    db.run('INSERT INTO run_history (run_id, earlier_run) VALUES (?, ?)', exchange.run_id, earlier);
}

/**
 * Gives an edited question's place in its thread to a new run. The old row stays, so that the asker can still erase
 * what was made from it. It takes the time of the edit, which so counts towards their hourly limit.
 */
export function replaceExchange(db: Database, old: Exchange, exchange: NewExchange, earlierRuns: string[]): void {
  db.run('UPDATE turns SET replaced_by = ? WHERE replaced_by = ?', exchange.run_id, old.run_id);
  const sql = "UPDATE turns SET replaced_by = ?, at = ?, question_ts = question_ts || '/' || run_id WHERE run_id = ?";
  db.run(sql, exchange.run_id, exchange.at, old.run_id);
  saveExchange(db, { ...exchange, at: old.at, thread: old.thread }, earlierRuns);
}

/** The runs that answered the same message before it was edited. */
export const runsReplacedBy = (db: Database, runId: string): string[] =>
  db.column('SELECT run_id FROM turns WHERE replaced_by = ?', runId);

export function recordAnswerMessage(db: Database, runId: string, ts: string): void {
  db.run('UPDATE turns SET answer_ts = coalesce(answer_ts, ?) WHERE run_id = ?', ts, runId);
}

export const exchangeOf = (db: Database, runId: string): Exchange | undefined =>
  db.get('SELECT * FROM turns WHERE run_id = ?', runId);

/** The exchange whose question or answer is this message. */
export const exchangeAt = (db: Database, channel: string, ts: string): Exchange | undefined =>
  db.get(
    `SELECT * FROM turns WHERE channel = @channel AND question_ts = @ts
     UNION ALL SELECT * FROM turns WHERE channel = @channel AND answer_ts = @ts AND replaced_by IS NULL`,
    { channel, ts },
  );

/** The latest exchanges of a thread, or of the top of a DM, oldest first. With `before`, those answered before that message. */
export function exchangesIn(db: Database, channel: string, thread: string | null, before?: string): Exchange[] {
  const latestFirst = db.all<Exchange>(
    `SELECT * FROM turns WHERE channel = @channel AND thread IS @thread AND replaced_by IS NULL
     AND (@before IS NULL OR (question_ts <> @before AND CAST(answer_ts AS REAL) < CAST(@before AS REAL)))
     ORDER BY at DESC, rowid DESC LIMIT ${TURNS_REPLAYED}`,
    { channel, thread, before: before ?? null },
  );
  const root = thread ? exchangeAt(db, channel, thread) : undefined;
  return [...(root && root.thread !== thread ? [root] : []), ...latestFirst.reverse()];
}

/** Earlier turns as a model is shown them, with what a run that repeats them inherits. */
export interface History {
  turns: Turn[];
  runIds: string[];
  isPrivate: boolean;
  audiences: Audiences;
  documents: string[];
}

export const NO_HISTORY: History = { turns: [], runIds: [], isPrivate: false, audiences: [], documents: [] };

/** Only questions and answers are replayed: never a disclosure, nor what this reader could not be given today. */
export function historyFrom(earlier: FullRun[], access: Access): History {
  const reader = reviewerIn(access.audiences);
  const runs = earlier.filter(({ outcome, audiences }) => outcome !== 'handed_over' && mayView(reader, { audiences }));
  return {
    runIds: runs.map(({ id }) => id),
    isPrivate: runs.some(({ privacy }) => privacy !== 'public'),
    audiences: runs.flatMap((run) => run.audiences),
    documents: runs.flatMap(({ text }) => text.documents),
    turns: runs.map(({ text }) => ({
      question: text.question,
      answer: clip(withoutMarkers(text.answer.text), ANSWER_CHARS),
    })),
  };
}

/** A run's text, for the person who asked and nobody else. */
export const ownRunText = (db: Database, person: string, runId: string): RunText | undefined =>
  exchangeOf(db, runId)?.asker === person ? loadRun(db, runId)?.text : undefined;

export const earlierRunsOf = (db: Database, runId: string): string[] =>
  db.column('SELECT earlier_run FROM run_history WHERE run_id = ?', runId);

/** Later runs that hold this one as an earlier turn. */
export const runsRepeating = (db: Database, runId: string): string[] =>
  db.column('SELECT run_id FROM run_history WHERE earlier_run = ?', runId);

export const runsAskedBy = (db: Database, person: string): string[] =>
  db.column('SELECT run_id FROM turns WHERE asker = ? ORDER BY at DESC', person);

export const questionsAskedBetween = (db: Database, person: string, from: number, to: number): number =>
  db.value('SELECT count(*) FROM turns WHERE asker = ? AND at BETWEEN ? AND ?', person, from, to) ?? 0;

/** The runs of older exchanges, a page at a time. */
export function* exchangesBefore(db: Database, cutoff: number): Generator<string[]> {
  const sql = 'SELECT run_id, at FROM turns WHERE run_id > ? ORDER BY run_id LIMIT 500';
  for (let page = db.all<Exchange>(sql, ''); page.length; page = db.all(sql, page.at(-1)?.run_id))
    yield page.filter(({ at }) => at < cutoff).map(({ run_id }) => run_id);
}

export function redateExchange(db: Database, runId: string, at: number): void {
  db.run('UPDATE turns SET at = ? WHERE run_id = ?', at, runId);
}

/** Even without the asker's id, a DM's channel would say who they are. */
export function deleteExchange(db: Database, runId: string): void {
  db.run('DELETE FROM turns WHERE run_id = ?', runId);
}

/** Once its text has expired. A link to a message in a channel still finds the run's figures. */
export function retireExchange(db: Database, runId: string): void {
  db.run(
    `INSERT OR IGNORE INTO permalinks (channel, ts, run_id)
     SELECT channel, value, run_id FROM turns, json_each(json_array(question_ts, answer_ts))
     WHERE run_id = ? AND channel NOT LIKE 'D%' AND replaced_by IS NULL AND value IS NOT NULL`,
    runId,
  );
  deleteExchange(db, runId);
}

/** The run whose question or answer is this message. */
export const runAtMessage = (db: Database, channel: string, ts: string): string | undefined =>
  exchangeAt(db, channel, ts)?.run_id ??
  db.value('SELECT run_id FROM permalinks WHERE channel = ? AND ts = ?', channel, ts);
