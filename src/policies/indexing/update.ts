import { dirname } from 'node:path';
import type { Database } from '../../store/database.ts';
import { messageOf } from '../../support/errors.ts';
import { fingerprint } from '../../support/ids.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import { type Catalog, readCatalog } from './catalog.ts';
import type { Folder, FolderFile } from './folder.ts';
import type { FileRow } from './index-file.ts';
import { BadMetadata } from './metadata.ts';
import { parseFile } from './parse-file.ts';
import { folderStamp, type GracePeriods } from './refresh.ts';
import { removeFile, storeFile, withholdFile } from './write.ts';

const FILES_PER_COMMIT = 200;

function catalogOf(dir: string, { catalogs, files }: Folder): Catalog {
  const [catalog, second] = catalogs.filter(({ path }) => !path.includes('/'));
  const refuseAll = (why: string) => ({ strays: [], fieldsFor: () => fail(why) });
  if (second) return refuseAll(`there is both a ${catalog?.path} and a ${second.path}. Merge them`);
  let read: Catalog = { fieldsFor: () => [], strays: [] };
  try {
    if (catalog)
      read = readCatalog(
        dir,
        catalog.path,
        files.map(({ path }) => path),
      );
  } catch (error) {
    // Any file might be restricted by the part that cannot be read.
    return refuseAll(messageOf(error));
  }
  const fieldsFor = (path: string) => {
    const nested = catalogs.find((other) => other !== catalog && path.startsWith(`${dirname(other.path)}/`));
    return nested
      ? fail(`${nested.path} is not read. Move its entries to catalog.yml at the top of the policy folder`)
      : read.fieldsFor(path);
  };
  return { ...read, fieldsFor };
}

function fail(why: string): never {
  throw new BadMetadata(why);
}

/** Brings the index in line with the folder, reading only the files that changed. */
export async function updateIndex(index: Database, dir: string, folder: Folder, grace: GracePeriods): Promise<void> {
  const now = Date.now();
  const isYoungerThan = (file: FolderFile, ms: number) => ms > 0 && Math.abs(now - file.changedAt) < ms;
  if (folder.catalogs.some((catalog) => isYoungerThan(catalog, grace.settleMs))) return;

  const catalog = catalogOf(dir, folder);
  const indexed = new Map(index.all<FileRow>('SELECT path, stamp, problem FROM files').map((row) => [row.path, row]));
  const knownWords = new Set<string>();
  const writes: (() => void)[] = [];
  const commit = () => index.write(() => writes.splice(0).map((write) => write()));
  let complete = true;

  for (const file of folder.files) {
    const old = indexed.get(file.path);
    indexed.delete(file.path);
    try {
      const fields = catalog.fieldsFor(file.path);
      const described = fingerprint(JSON.stringify(fields));
      const stamp = `${file.stamp}/${described}`;
      if (old?.stamp === stamp) continue;
      // A change of audience in the catalogue waits for nothing.
      const mayWait = (ms: number) => isYoungerThan(file, ms) && (!old || old.stamp.endsWith(described));
      if (mayWait(grace.settleMs)) {
        complete = false;
        continue;
      }
      const parsed = await parseFile(dir, file, fields);
      if ('document' in parsed) writes.push(() => storeFile(index, stamp, parsed, knownWords));
      else if (!(parsed.error instanceof BadMetadata) && mayWait(grace.brokenMs)) complete = false;
      else writes.push(() => withholdFile(index, { path: file.path, stamp }, reasonOf(parsed.error), parsed.remains));
    } catch (error) {
      writes.push(() => withholdFile(index, { path: file.path, stamp: '' }, reasonOf(error)));
    }
    if (writes.length >= FILES_PER_COMMIT) commit();
  }

  const strays = catalog.strays.map((path) => ({
    path,
    reason: 'it has an entry in the catalogue, but no such file exists',
  }));
  const state = [complete ? folderStamp(folder) : '', JSON.stringify([...folder.skipped, ...strays])];
  for (const path of indexed.keys()) writes.push(() => removeFile(index, path));
  writes.push(() => index.run('INSERT OR REPLACE INTO folder VALUES (1, ?, ?)', ...state));
  commit();
}

const reasonOf = (error: unknown) =>
  error instanceof UnreadableFile ? error.message : `it could not be read: ${messageOf(error)}`;
