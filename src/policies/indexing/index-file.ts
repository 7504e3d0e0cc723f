import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import * as z from 'zod';
import { Database, isDamage } from '../../store/database.ts';
import { fingerprint } from '../../support/ids.ts';
import { TABLES } from './tables.ts';
import { indexerVersion } from './version.ts';

export const indexLocationSchema = z.object({ policiesDir: z.string(), dataDir: z.string() });
export type IndexLocation = z.output<typeof indexLocationSchema>;

/** The folder's hash, then the indexer's. Release 0.1.0 wrote one hash for both. */
const INDEX_NAME = /^index-[\da-f]{12}(-[\da-f]{12})?\.db$/;

/** One index for each policy folder and indexer, so a command on another folder never disturbs a serving bot. */
export function openIndex({ policiesDir, dataDir }: IndexLocation): Database {
  const name = `index-${fingerprint(resolve(policiesDir))}-${indexerVersion()}.db`;
  const index = openOrReplace(join(dataDir, name));
  removeSuperseded(dataDir);
  return index;
}

function openOrReplace(path: string): Database {
  const open = () => {
    const index = new Database(path, 120_000);
    index.useWriteAheadLog();
    index.sqlite.exec(TABLES);
    return index;
  };
  // The log of an index that was deleted would be taken for the new one's.
  if (!existsSync(path)) removeIndex(path);
  try {
    return open();
  } catch (error) {
    if (!isDamage(error)) throw error;
    removeIndex(path);
    return open();
  }
}

/** What another indexer built is never updated again, and holds the text of policies that may since have gone. */
function removeSuperseded(dataDir: string): void {
  for (const name of readdirSync(dataDir)) {
    const isSuperseded = INDEX_NAME.test(name) && !name.endsWith(`-${indexerVersion()}.db`);
    if (isSuperseded && isUnused(join(dataDir, name))) removeIndex(join(dataDir, name));
  }
}

/** With a write-ahead log, even an idle connection holds a lock that refuses an exclusive one. */
function isUnused(path: string): boolean {
  let probe: Sqlite.Database | undefined;
  try {
    probe = new Sqlite(path, { fileMustExist: true, timeout: 0 });
    probe.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
    return true;
  } catch (error) {
    return isDamage(error);
  } finally {
    probe?.close();
  }
}

/** A new, empty index in place of a damaged one. If the file was deleted or replaced already, what is there now. */
export function reopenIndex(old: Database, location: IndexLocation): Database {
  if (old.isOnDisk) removeIndex(old.path);
  return openIndex(location);
}

function removeIndex(path: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(path + suffix, { force: true });
}
