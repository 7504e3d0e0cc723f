import * as z from 'zod';
import type { Exchange } from '../conversations/threads.ts';
import { earlierRunsOf, exchangeOf } from '../conversations/threads.ts';
import type { FullRun } from '../runs/run.ts';
import { eraseEarlierTurns, loadRun, setShared } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { clip } from '../support/text.ts';
import { candidatesOf, isWaiting, recountFlags, withdrawRun } from './candidates.ts';
import { enqueueRun } from './grouping.ts';
import type { ReviewContext } from './types.ts';

const MAX_TEXT_CHARS = 4000;

export const REASONS = {
  wrong: "It's wrong",
  outdated: "It's out of date",
  not_mine: "That rule doesn't apply to me",
  unanswered: "It doesn't answer my question",
  unclear: "It's hard to follow",
} as const;

export const reasonSchema = z.enum(Object.keys(REASONS) as (keyof typeof REASONS)[]);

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
export function reconcile(context: ReviewContext, runId: string): FlagStatus {
  const { db } = context;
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

  // A duplicate's runs belong to the item that it was merged into.
  const items = candidatesOf(db, runId);
  const known = items.find(({ verdict }) => verdict !== 'duplicate') ?? items[0];
  // An answer that was reviewed goes back only with something new to read.
  const hasNews =
    known?.verdict !== 'wrong' &&
    shared.some(({ text, readable, at }) => text && readable && at > (known?.closed_at ?? 0));
  if (known && !isWaiting(known) && !hasNews) return 'reviewed';
  const candidate = known && isWaiting(known) ? known : enqueueRun(context, run as FullRun, latest.person);
  if (!candidate) return 'counted';
  recountFlags(db, candidate.id);
  return flags.every(({ readable }) => readable) ? 'queued' : 'needs_share';
}

type NewSignal = Pick<Signal, 'run_id' | 'person' | 'kind' | 'at'> &
  Partial<Pick<Signal, 'message' | 'reason' | 'text'>>;

/** Stores a vote or a correction, in place of the same person's earlier one. An event that arrives late changes nothing. */
export function recordSignal(
  context: ReviewContext,
  { message = '', reason = null, text = null, ...signal }: NewSignal,
): FlagStatus {
  const { db } = context;
  return db.write(() => {
    const run = loadRun(db, signal.run_id);
    if (!run) return 'none';
    const shared = Number(run.privacy !== 'private');
    const readable = Number(run.privacy === 'public' || (run.privacy === 'shared' && !text));
    db.run(
      `INSERT INTO signals (run_id, person, message, kind, reason, text, shared, readable, at)
       VALUES (@run_id, @person, @message, @kind, @reason, @text, @shared, @readable, @at)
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
    return reconcile(context, run.id);
  });
}

/** Buttons work only where the answer is. In a DM, only for its asker. */
export function mayVote(exchange: Exchange, person: string, clickedIn?: string): boolean {
  if (clickedIn) return clickedIn === exchange.channel;
  return !exchange.channel.startsWith('D') || exchange.asker === person;
}

type Vote = Omit<NewSignal, 'kind' | 'message'> & { vote: 'up' | 'down'; withdrawn?: boolean };

/** Stores a vote, or takes it back. Returns what became of the person's 👎, if one now stands. */
export function castVote(context: ReviewContext, { vote, withdrawn, ...signal }: Vote) {
  const current = voteOf(context.db, signal.run_id, signal.person);
  // Taking back a 👎 leaves a later 👍 standing.
  if (withdrawn && current && current.kind !== vote) return undefined;
  const status = recordSignal(context, { ...signal, kind: withdrawn ? 'none' : vote });
  const standing = voteOf(context.db, signal.run_id, signal.person);
  return standing?.kind === 'down' ? { status, standing } : undefined;
}

export function removeCorrection(context: ReviewContext, message: string): void {
  const { db } = context;
  db.write(() => {
    const runId = db.value<string>("DELETE FROM signals WHERE message = ? AND message <> '' RETURNING run_id", message);
    if (runId) reconcile(context, runId);
  });
}

/** Only the asker can share, and only the flags that were in the preview they saw. */
export function shareRun(
  context: ReviewContext,
  runId: string,
  person: string,
  isPreviewed: (flags: Signal[]) => boolean,
): FlagStatus | 'refused' | 'changed' {
  const { db } = context;
  return db.write(() => {
    if (exchangeOf(db, runId)?.asker !== person) return 'refused';
    if (!isPreviewed(flagsOn(db, runId))) return 'changed';
    // Someone else's earlier question in a private thread is not theirs to share.
    const isOthers = (earlier: string) =>
      exchangeOf(db, earlier)?.asker !== person && loadRun(db, earlier)?.privacy === 'private';
    if (earlierRunsOf(db, runId).some(isOthers)) eraseEarlierTurns(db, runId);
    setShared(db, runId, true);
    db.run('UPDATE signals SET shared = 1, readable = 1 WHERE run_id = ?', runId);
    return reconcile(context, runId);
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
