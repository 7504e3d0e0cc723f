import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Database } from '../../store/database.ts';
import { packagePath } from '../../support/package.ts';
import { type FolderFile, scanFolder } from './folder.ts';
import type { IndexLocation } from './index-file.ts';
import { AT_ONCE, folderStamp, type GracePeriods, indexedStamp } from './refresh.ts';

export const WHILE_SERVING: GracePeriods = { settleMs: 2000, brokenMs: 30_000 };

/** Parses in a process of its own, so that the parsers' time, memory and crashes stay off the bot. */
export async function refreshInBackground(
  index: Database,
  location: IndexLocation,
  grace = AT_ONCE,
  signal?: AbortSignal,
) {
  const folder = await scanFolder(location.policiesDir);
  if (folderStamp(folder) === indexedStamp(index)) return;
  // Starting a process is not free, so a burst of writes gets one start, once its first file has settled.
  const unsettled = (file: FolderFile) => Math.abs(Date.now() - file.changedAt) < grace.settleMs;
  if (folder.files.some(unsettled)) await setTimeout(grace.settleMs, undefined, { signal });
  const args = [packagePath('dist/bin/worker.js'), JSON.stringify({ location, grace })];
  await promisify(execFile)(process.execPath, args, { signal });
}

export interface Watch {
  grace: GracePeriods;
  signal: AbortSignal;
  afterLook(error?: unknown): void;
}

/** Polls, because change notifications do not cross network mounts or container volumes. */
export async function watchFolder(index: Database, location: IndexLocation, { grace, signal, afterLook }: Watch) {
  while (await setTimeout(grace.settleMs, true, { signal }).catch(() => false)) {
    const error = await refreshInBackground(index, location, grace, signal).catch((error: unknown) => error);
    if (!signal.aborted) afterLook(error);
  }
}
