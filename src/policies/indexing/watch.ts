import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Database } from '../../store/database.ts';
import { packagePath } from '../../support/package.ts';
import { scanFolder } from './folder.ts';
import type { IndexLocation } from './index-file.ts';
import { AT_ONCE, folderStamp, indexedStamp, type Patience } from './refresh.ts';

export const WHILE_SERVING: Patience = { settleMs: 2000, brokenMs: 30_000 };

/** Parses in a thread that then ends, so neither the parsers' time nor their memory lands on the bot. */
export async function refreshOffThread(
  index: Database,
  location: IndexLocation,
  patience = AT_ONCE,
  signal?: AbortSignal,
) {
  const folder = await scanFolder(location.policiesDir);
  if (folderStamp(folder) === indexedStamp(index)) return;
  const worker = new Worker(packagePath('dist/policies/indexing/worker.js'), {
    workerData: { location, patience },
    execArgv: [],
  });
  try {
    await once(worker, 'exit', { signal });
  } finally {
    await worker.terminate();
  }
}

export interface Watch {
  patience: Patience;
  signal: AbortSignal;
  afterLook(error?: unknown): void;
}

/** Polls, because change notifications do not cross network mounts or container volumes. */
export async function watchFolder(index: Database, location: IndexLocation, { patience, signal, afterLook }: Watch) {
  let pause = patience.settleMs;
  while (await setTimeout(pause, true, { signal }).catch(() => false)) {
    const started = performance.now();
    const error = await refreshOffThread(index, location, patience, signal).catch((error: unknown) => error);
    if (!signal.aborted) afterLook(error);
    pause = Math.min(Math.max(patience.settleMs, 5 * (performance.now() - started)), 15_000);
  }
}
