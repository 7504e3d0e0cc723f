import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Database } from './database.ts';

const EVERY_MS = 250;
/** About 64 MB. If the thread falls behind or dies, the writer checkpoints by itself. */
const BACKSTOP_PAGES = 16_000;

const THREAD = `
  const { parentPort, workerData: { sqlite, path } } = require('node:worker_threads');
  const db = new (require(sqlite))(path);
  const timer = setInterval(() => db.pragma('wal_checkpoint(PASSIVE)'), ${EVERY_MS});
  parentPort.once('message', () => { clearInterval(timer); db.close(); });`;

/** A checkpoint waits for the disk, and on the main thread that wait lands on Slack's acks. Returns the way to stop. */
export function checkpointInBackground(db: Database, onError: (error: unknown) => void): () => Promise<unknown> {
  db.sqlite.pragma(`wal_autocheckpoint = ${BACKSTOP_PAGES}`);
  const workerData = { sqlite: createRequire(import.meta.url).resolve('better-sqlite3'), path: db.sqlite.name };
  const thread = new Worker(THREAD, {
    eval: true,
    workerData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
  const exited = new Promise((resolve) => thread.on('error', onError).on('exit', resolve));
  return () => {
    thread.postMessage('stop');
    return exited;
  };
}
