import { writeSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { Database } from './database.ts';
import type { KeeperData, KeeperReply, KeeperRequest } from './keeper-messages.ts';
import { emptyLog, scrub } from './scrub.ts';

const TICK_MS = 250;
/** Longer than a backup takes. */
const WAIT_MS = 10 * 60_000;

const { path, heartbeat, frozenAfterMs }: KeeperData = workerData;
const db = new Database(path);
db.useWriteAheadLog();

// Ticks are counted rather than timed, so that a machine that was asleep does not look frozen.
let lastBeat = 0;
let silentTicks = 0;
function watchMainThread(): void {
  const beat = Atomics.load(heartbeat, 0);
  silentTicks = beat === lastBeat ? silentTicks + 1 : 0;
  lastBeat = beat;
  if (silentTicks * TICK_MS < frozenAfterMs) return;
  writeSync(2, `${JSON.stringify({ level: 'error', time: new Date().toISOString(), msg: 'frozen' })}\n`);
  process.kill(process.pid, 'SIGKILL');
}

setInterval(() => {
  watchMainThread();
  try {
    db.sqlite.pragma('wal_checkpoint(PASSIVE)');
  } catch {
    // A full disk fails the bot's own writes too, which report it. The next tick tries again.
  }
}, TICK_MS);

parentPort?.on('message', async (request: KeeperRequest) => {
  if (request === 'stop') {
    // A scrub that is under way stands between two transactions, and the next one starts afresh.
    db.close();
    process.exit();
  }
  const reply: KeeperReply = await { emptyLog, scrub }[request.chore](db, WAIT_MS).then(
    (isDone) => ({ id: request.id, isDone }),
    (error: unknown) => ({ id: request.id, isDone: false, error: new Error(String(error)) }),
  );
  parentPort?.postMessage(reply);
});
