import { earlierRunsOf, exchangeOf } from '../conversations/threads.ts';
import { eraseEarlierTurns, type FullRun, loadRun, setShared } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { clip } from '../support/text.ts';
import { candidatesOf, enqueueRun, isWaiting, recountFlags, withdrawRun } from './candidates.ts';
import type { Desk } from './desk.ts';

const MAX_TEXT_CHARS = 4000;

export const REASONS = {
  wrong: "It's wrong",
  outdated: "It's out of date",
  not_mine: "That rule doesn't apply to me",
  unanswered: "It doesn't answer my question",
  unclear: "It's hard to follow",
} as const;

/** A person's current vote on an answer, or one of their corrections. A vote taken back is `none`. */
export interface Signal {
  run_id: string;
  person: string;
  /** A correction's Slack message. Empty for a vote. */
  message: string;
  kind: 'up' | 'down' | 'none' | 'correction';
  reason: keyof typeof REASONS | null;
  text: string | null;
  /** The flag counts for reviewers: the run is public, or the asker has shared it. */
  shared: number;
  /** They may also read its reason and text: on a private run, only once the asker has seen those. */
  readable: number;
  at: number;
}

/** What became of a flag, for the quiet word to the flagger. */
export type FlagStatus = 'queued' | 'needs_share' | 'counted' | 'reviewed' | 'none';

export const flagsOn = (db: Database, runId: string): Signal[] =>
  db.all("SELECT * FROM signals WHERE run_id = ? AND kind IN ('down', 'correction') ORDER BY at", runId);

export const voteOf = (db: Database, runId: string, person: string): Signal | undefined =>
  db.get("SELECT * FROM signals WHERE run_id = ? AND person = ? AND message = ''", runId, person);

export const correctionAt = (db: Database, message: string): Signal | undefined =>
  db.get("SELECT * FROM signals WHERE message = ? AND message <> ''", message);

/** Makes the queue agree with the flags on one run. Safe to repeat. */
export function reconcile(desk: Desk, runId: string): FlagStatus {
  const { db } = desk.bot;
  const run = loadRun(db, runId);
  const flags = flagsOn(db, runId);
  const shared = flags.filter((flag) => flag.shared);
  const latest = shared.at(-1);
  if (!run?.text || !latest) {
    // It was shared for the sake of a flag that is now taken back.
    if (candidatesOf(db, runId).some(isWaiting)) setShared(db, runId, false);
    withdrawRun(db, runId);
    return !flags.length ? 'none' : run?.text ? 'needs_share' : 'counted';
  }

  const [known] = candidatesOf(db, runId);
  // An answer that was reviewed goes back only with something new to read.
  const hasNews =
    known?.verdict !== 'wrong' &&
    shared.some(({ text, readable, at }) => text && readable && at > (known?.closed_at ?? 0));
  if (known && !isWaiting(known) && !hasNews) return 'reviewed';
  const candidate = known && isWaiting(known) ? known : enqueueRun(desk, run as FullRun, latest.person);
  if (!candidate) return 'counted';
  recountFlags(db, candidate.id);
  return flags.every(({ readable }) => readable) ? 'queued' : 'needs_share';
}

type NewSignal = Pick<Signal, 'run_id' | 'person' | 'kind' | 'at'> &
  Partial<Pick<Signal, 'message' | 'reason' | 'text'>>;

/** Stores a vote or a correction, in place of the same person's earlier one. An event that arrives late changes nothing. */
export function recordSignal(
  desk: Desk,
  { message = '', reason = null, text = null, ...signal }: NewSignal,
): FlagStatus {
  const { db } = desk.bot;
  return db.write(() => {
    const run = loadRun(db, signal.run_id);
    if (!run) return 'none';
    const shared = Number(run.privacy !== 'private');
    const readable = Number(run.privacy === 'public' || (run.privacy === 'shared' && !text));
    db.run(
      `INSERT INTO signals VALUES (@run_id, @person, @message, @kind, @reason, @text, @shared, @readable, @at)
       ON CONFLICT DO UPDATE SET kind = @kind, reason = @reason, text = @text, shared = @shared, readable = @readable, at = @at
       WHERE @at >= at AND (kind <> @kind OR @kind = 'correction' OR coalesce(@reason, @text) IS NOT NULL)`,
      {
        ...signal,
        message,
        reason,
        text: run.text && text ? clip(text, MAX_TEXT_CHARS) : null,
        shared,
        readable,
      },
    );
    return reconcile(desk, run.id);
  });
}

export function removeCorrection(desk: Desk, message: string): void {
  const { db } = desk.bot;
  db.write(() => {
    const runId = db.value<string>("DELETE FROM signals WHERE message = ? AND message <> '' RETURNING run_id", message);
    if (runId) reconcile(desk, runId);
  });
}

/** Only the asker can share, and only the flags that were in the preview they saw. */
export function shareRun(
  desk: Desk,
  runId: string,
  person: string,
  isPreviewed: (flags: Signal[]) => boolean,
): FlagStatus | 'refused' | 'changed' {
  const { db } = desk.bot;
  return db.write(() => {
    if (exchangeOf(db, runId)?.asker !== person) return 'refused';
    if (!isPreviewed(flagsOn(db, runId))) return 'changed';
    // Someone else's earlier question in a private thread is not theirs to share.
    const isOthers = (earlier: string) =>
      exchangeOf(db, earlier)?.asker !== person && loadRun(db, earlier)?.privacy === 'private';
    if (earlierRunsOf(db, runId).some(isOthers)) eraseEarlierTurns(db, runId);
    setShared(db, runId, true);
    db.run('UPDATE signals SET shared = 1, readable = 1 WHERE run_id = ?', runId);
    return reconcile(desk, runId);
  });
}

export function votesBetween(db: Database, from: number, to: number): { up: number; down: number } {
  const sql = "SELECT total(kind = 'up') AS up, total(kind = 'down') AS down FROM signals WHERE at >= ? AND at <= ?";
  return db.get(sql, from, to) ?? { up: 0, down: 0 };
}

export const likedRuns = (db: Database, limit: number): string[] =>
  db.column(
    "SELECT run_id FROM signals WHERE kind = 'up' AND shared GROUP BY run_id ORDER BY max(at) DESC LIMIT ?",
    limit,
  );
