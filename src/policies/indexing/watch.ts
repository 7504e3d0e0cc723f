import { setTimeout } from 'node:timers/promises';
import type { Database } from '../../store/database.ts';
import { InputError } from '../../support/errors.ts';
import type { Library } from '../library.ts';
import { documentSources } from '../sources/all.ts';
import type { ChangedSource } from './changes.ts';
import { AT_ONCE, findChanges, type GracePeriods, isYoungerThan, needsUpdate } from './changes.ts';
import type { ChildOptions } from './child.ts';
import { indexInChild } from './child.ts';
import type { IndexLocation } from './index-file.ts';
import { indexLocationSchema, reopenIndex } from './index-file.ts';
import { indexerVersion, installedIndexerVersion } from './version.ts';
import { fileStamps } from './write.ts';

export const WHILE_SERVING: GracePeriods = { settleMs: 2000, brokenMs: 30_000 };

/** An upgraded worker would fill a new index, while the bot went on answering from its old one. */
class RestartNeeded extends InputError {}

async function bringUpToDate(index: Database, location: IndexLocation, { grace = AT_ONCE, ...options }: Refresh) {
  const changes = await findChanges(index, documentSources(location));
  if (needsUpdate(changes)) {
    // Starting a process is not free, so a burst of writes gets one start, once its first file has settled.
    const now = Date.now();
    const entries = changes.changed.flatMap(({ listing }) => listing.entries);
    const isUnsettled = entries.some((entry) => isYoungerThan(entry, grace.settleMs, now));
    if (isUnsettled) await setTimeout(grace.settleMs, undefined, { signal: options.signal });
    if (installedIndexerVersion() !== indexerVersion())
      throw new RestartNeeded('policybot was upgraded while serving. Restart it.');
    await indexInChild({ location: indexLocationSchema.parse(location), grace }, options).catch((error) => {
      index.verify();
      throw error;
    });
  }
  if (changes.failures.length) throw changes.failures[0];
}

/** Makes what reviewers have just approved or retired count from the next question. */
export async function indexApproved({ index, approved }: Library): Promise<void> {
  const { changed, failures } = await findChanges(index, [approved]);
  if (failures.length) throw failures[0];
  const isEmpty = ({ listing }: ChangedSource) => !listing.entries.length && !fileStamps(index, approved.name).size;
  if (changed.every(isEmpty)) return;
  const { updateIndex } = await import('./update.ts');
  await updateIndex(index, { changed, dropped: [], failures }, AT_ONCE, (_, parse) => parse());
}

export interface Refresh extends ChildOptions {
  grace?: GracePeriods;
}

/** Brings a library in line with its sources. Its index is only a cache, so one that is damaged or gone is built again. */
export async function refreshLibrary(library: Library, location: IndexLocation, options: Refresh = {}): Promise<void> {
  const { index } = library;
  const isUsable = () => !index.isDamaged && index.isOnDisk;
  try {
    if (isUsable()) await indexApproved(library);
    if (isUsable()) await bringUpToDate(index, location, options);
    if (isUsable()) library.load();
  } catch (error) {
    if (isUsable()) throw error;
  }
  if (isUsable()) return;
  const rebuilt = reopenIndex(index, location);
  await bringUpToDate(rebuilt, location, { ...options, grace: AT_ONCE }).finally(() => library.useIndex(rebuilt));
  await indexApproved(library);
  library.load();
}

export interface Watch {
  grace: GracePeriods;
  signal: AbortSignal;
  afterLook(error?: unknown): void;
}

/** Polls, because change notifications do not cross network mounts or container volumes. */
export async function watchSources(library: Library, location: IndexLocation, { grace, signal, afterLook }: Watch) {
  while (await setTimeout(grace.settleMs, true, { signal }).catch(() => false)) {
    const error = await refreshLibrary(library, location, { grace, signal }).catch((error: unknown) => error);
    if (!signal.aborted) afterLook(error);
  }
}
