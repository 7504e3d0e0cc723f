import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Database } from '../../store/database.ts';
import { packagePath } from '../../support/package.ts';
import { documentSources } from '../sources/all.ts';
import { AT_ONCE, findChanges, type GracePeriods, isYoungerThan, needsUpdate } from './changes.ts';
import type { IndexLocation } from './index-file.ts';
import { indexerVersion, installedIndexerVersion } from './version.ts';
import type { WorkerJob } from './worker-job.ts';

export const WHILE_SERVING: GracePeriods = { settleMs: 2000, brokenMs: 30_000 };

/** An upgraded worker would fill a new index, while the bot went on answering from its old one. */
class RestartNeeded extends Error {}

/** Parses in a process of its own, so that the parsers' time, memory and crashes stay off the bot. */
export async function refreshInBackground(
  index: Database,
  location: IndexLocation,
  grace = AT_ONCE,
  signal?: AbortSignal,
): Promise<void> {
  const changes = await findChanges(index, documentSources(location));
  if (needsUpdate(changes)) {
    // Starting a process is not free, so a burst of writes gets one start, once its first file has settled.
    const now = Date.now();
    const entries = changes.changed.flatMap(({ listing }) => listing.entries);
    const isUnsettled = entries.some((entry) => isYoungerThan(entry, grace.settleMs, now));
    if (isUnsettled) await setTimeout(grace.settleMs, undefined, { signal });
    if (installedIndexerVersion() !== indexerVersion())
      throw new RestartNeeded('policybot was upgraded while serving.');
    const job: WorkerJob = { location, grace };
    await promisify(execFile)(process.execPath, [packagePath('dist/bin/worker.js'), JSON.stringify(job)], { signal });
  }
  if (changes.failures.length) throw changes.failures[0];
}

export interface Watch {
  grace: GracePeriods;
  signal: AbortSignal;
  afterLook(error?: unknown): void;
}

/** Polls, because change notifications do not cross network mounts or container volumes. */
export async function watchSources(index: Database, location: IndexLocation, { grace, signal, afterLook }: Watch) {
  while (await setTimeout(grace.settleMs, true, { signal }).catch(() => false)) {
    const error = await refreshInBackground(index, location, grace, signal).catch((error: unknown) => error);
    if (!signal.aborted) afterLook(error);
  }
}
