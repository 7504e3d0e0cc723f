import { Worker } from 'node:worker_threads';
import { packagePath } from '../support/package.ts';
import type { Database } from './database.ts';
import type { Chore, KeeperData, KeeperReply } from './keeper-messages.ts';

const HEARTBEAT_MS = 1000;
/** About 64 MB. If the thread falls behind or dies, the writer checkpoints by itself. */
const BACKSTOP_PAGES = 16_000;
const FROZEN_AFTER_MS = 60_000;

export type Keeper = ReturnType<typeof startKeeper>;

/**
 * A thread beside a serving bot, for all that waits on the disk: on the main thread that wait would land on Slack's
 * acks. It also ends the process if the main thread freezes, so that whatever runs the bot can start it again.
 */
export function startKeeper(db: Database, onError: (error: unknown) => void, frozenAfterMs = FROZEN_AFTER_MS) {
  db.sqlite.pragma(`wal_autocheckpoint = ${BACKSTOP_PAGES}`);
  const heartbeat = new Int32Array(new SharedArrayBuffer(4));
  const beating = setInterval(() => Atomics.add(heartbeat, 0, 1), HEARTBEAT_MS).unref();
  const workerData: KeeperData = { path: db.path, heartbeat, frozenAfterMs };
  const thread = new Worker(packagePath('dist/bin/keeper.js'), {
    workerData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });

  const waiting = new Map<number, (isDone: boolean) => void>();
  let lastId = 0;
  let isRunning = true;
  thread.on('error', onError).on('message', ({ id, isDone, error }: KeeperReply) => {
    if (error) onError(error);
    waiting.get(id)?.(isDone);
    waiting.delete(id);
  });
  const exited = new Promise<void>((resolve) =>
    thread.on('exit', () => {
      isRunning = false;
      for (const settle of waiting.values()) settle(false);
      resolve();
    }),
  );

  const ask = (chore: Chore) =>
    new Promise<boolean>((resolve) => {
      if (!isRunning) return resolve(false);
      waiting.set(++lastId, resolve);
      thread.postMessage({ id: lastId, chore });
    });

  return {
    /** Each resolves to false if it could not be finished. The next one makes up for it. */
    emptyLog: () => ask('emptyLog'),
    scrub: () => ask('scrub'),
    stop(): Promise<void> {
      clearInterval(beating);
      thread.postMessage('stop');
      return exited;
    },
  };
}
