import { type Citation, withoutMarkers } from '../agent/types.ts';
import type { Access } from '../policies/types.ts';
import { runsWithText } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { clip } from '../support/text.ts';
import type { Bot } from './answer.ts';
import { mayView, reviewerIn } from './visibility.ts';

const TURNS_REPLAYED = 4;
const ANSWER_CHARS = 1500;

/** Where a run was asked and answered. `thread` is null at the top of a DM; `asker` once they are forgotten. */
export interface Exchange {
  run_id: string;
  at: number;
  asker: string | null;
  channel: string;
  thread: string | null;
  question_ts: string;
  answer_ts: string | null;
}

export function saveExchange(db: Database, exchange: Omit<Exchange, 'answer_ts'>, earlierRuns: string[]): void {
  db.run('INSERT INTO turns VALUES (@run_id, @at, @asker, @channel, @thread, @question_ts, NULL)', exchange);
  for (const earlier of earlierRuns) db.run('INSERT INTO run_history VALUES (?, ?)', exchange.run_id, earlier);
}

export function recordAnswerMessage(db: Database, runId: string, ts: string): void {
  db.run('UPDATE turns SET answer_ts = coalesce(answer_ts, ?) WHERE run_id = ?', ts, runId);
}

export const exchangeOf = (db: Database, runId: string): Exchange | undefined =>
  db.get('SELECT * FROM turns WHERE run_id = ?', runId);

/** The exchange whose question or answer is this message. */
export const exchangeAt = (db: Database, channel: string, ts: string): Exchange | undefined =>
  db.get(
    `SELECT * FROM turns WHERE channel = @channel AND question_ts = @ts
     UNION ALL SELECT * FROM turns WHERE channel = @channel AND answer_ts = @ts`,
    { channel, ts },
  );

/** The latest exchanges of a thread, or of the top of a DM, oldest first. */
export function exchangesIn(db: Database, channel: string, thread: string | null): Exchange[] {
  const sql = 'SELECT * FROM turns WHERE channel = ? AND thread IS ? ORDER BY at DESC, rowid DESC LIMIT ?';
  const inside = db.all<Exchange>(sql, channel, thread, TURNS_REPLAYED).reverse();
  const root = thread ? exchangeAt(db, channel, thread) : undefined;
  return root && root.thread !== thread ? [root, ...inside] : inside;
}

/** Only questions and answers are replayed, and only those that this reader could be given today. */
export function historyFrom({ db, library }: Bot, exchanges: Exchange[], access: Access) {
  const isClosed = ({ doc }: Citation) =>
    !mayView(reviewerIn(access.audiences), { audiences: library.audiencesOf([doc]) });
  const runs = runsWithText(
    db,
    exchanges.map(({ run_id }) => run_id),
  )
    .filter((run) => run.outcome !== 'handed_over')
    .filter(
      (run) =>
        mayView(reviewerIn(access.audiences), { audiences: run.audiences }) &&
        !run.text.answer.citations.some(isClosed),
    );
  return {
    runIds: runs.map(({ id }) => id),
    isPrivate: runs.some(({ privacy }) => privacy !== 'public'),
    audiences: runs.flatMap((run) => run.audiences),
    history: runs.map(({ text }) => ({
      question: text.question,
      answer: clip(withoutMarkers(text.answer.text), ANSWER_CHARS),
    })),
  };
}

export const earlierRunsOf = (db: Database, runId: string): string[] =>
  db.column('SELECT earlier_run FROM run_history WHERE run_id = ?', runId);

/** Later runs that hold this one as an earlier turn. */
export const runsRepeating = (db: Database, runId: string): string[] =>
  db.column('SELECT run_id FROM run_history WHERE earlier_run = ?', runId);

export const runsAskedBy = (db: Database, person: string, since = 0): string[] =>
  db.column('SELECT run_id FROM turns WHERE asker = ? AND at >= ? ORDER BY at DESC', person, since);

export function unlinkAsker(db: Database, runId: string): void {
  db.run('UPDATE turns SET asker = NULL WHERE run_id = ?', runId);
}
