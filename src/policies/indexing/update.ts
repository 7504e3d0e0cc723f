import type { Database } from '../../store/database.ts';
import { messageOf } from '../../support/errors.ts';
import { fingerprint } from '../../support/ids.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import type { Entry } from '../sources/source.ts';
import { type ChangedSource, type Changes, type GracePeriods, isYoungerThan } from './changes.ts';
import { BadMetadata } from './metadata.ts';
import { parseFile } from './parse-file.ts';
import { fileStamps, finishSource, removeFile, removeSource, startSource, storeFile, withholdFile } from './write.ts';

const FILES_PER_COMMIT = 200;

/** Stands around the reading of each file. If it throws, the file is withheld until it changes. */
export type Guard = <Parsed>(entry: Entry, parse: () => Promise<Parsed>) => Promise<Parsed>;

export async function updateIndex(
  index: Database,
  { changed, dropped }: Changes,
  grace: GracePeriods,
  guard: Guard,
): Promise<void> {
  for (const name of dropped) index.write(() => removeSource(index, name));
  for (const change of changed) await updateSource(index, change, grace, guard);
}

/** Reads only the entries that changed, and touches no other source's documents. */
async function updateSource(index: Database, change: ChangedSource, grace: GracePeriods, guard: Guard): Promise<void> {
  const { source, listing } = change;
  const now = Date.now();
  if (isYoungerThan(listing.metadata, grace.settleMs, now)) return;

  const descriptions = await listing.metadata.load();
  const unlisted = fileStamps(index, source.name);
  const knownWords = new Set<string>();
  const writes = [() => startSource(index, source.name)];
  const commit = () => index.write(() => writes.splice(0).map((write) => write()));
  let complete = true;

  for (const entry of listing.entries) {
    const key = { source: source.name, path: entry.path };
    const oldStamp = unlisted.get(entry.path);
    unlisted.delete(entry.path);
    try {
      const layers = descriptions.layersFor(entry.path);
      const described = fingerprint(JSON.stringify(layers));
      const file = { ...key, stamp: `${entry.stamp}/${described}` };
      if (file.stamp === oldStamp) continue;
      // A change of audience in the source's metadata waits for nothing.
      const isDescribedAsBefore = oldStamp?.endsWith(described) ?? true;
      const mayWait = (ms: number) => isDescribedAsBefore && isYoungerThan(entry, ms, now);
      if (mayWait(grace.settleMs)) {
        complete = false;
        continue;
      }
      const parsed = await guard(entry, () => parseFile(source, entry, layers)).catch((error: unknown) => ({
        error,
        remains: undefined,
      }));
      if ('document' in parsed) writes.push(() => storeFile(index, file, parsed, knownWords));
      else if (!(parsed.error instanceof BadMetadata) && mayWait(grace.brokenMs)) complete = false;
      else writes.push(() => withholdFile(index, file, reasonOf(parsed.error), parsed.remains));
    } catch (error) {
      writes.push(() => withholdFile(index, { ...key, stamp: '' }, reasonOf(error)));
    }
    if (writes.length >= FILES_PER_COMMIT) commit();
  }

  for (const path of unlisted.keys()) writes.push(() => removeFile(index, { source: source.name, path }));
  const skipped = [...listing.skipped, ...descriptions.strays];
  writes.push(() => finishSource(index, source.name, complete ? change.stamp : '', skipped));
  commit();
}

const reasonOf = (error: unknown) =>
  error instanceof UnreadableFile ? error.message : `it could not be read: ${messageOf(error)}`;
