import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Database } from '../../store/database.ts';
import { fingerprint } from '../../support/ids.ts';
import { VERSION } from '../../support/package.ts';

export interface IndexLocation {
  policiesDir: string;
  dataDir: string;
}

/** A row of `files`. A broken file keeps its last `document`, but has no passages. */
export interface FileRow {
  path: string;
  stamp: string;
  problem: string | null;
  document: string | null;
  first_passage: number;
  /** JSON: the number of terms in each passage. */
  lengths: string;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT, document TEXT,
    first_passage INTEGER NOT NULL, lengths TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, content TEXT NOT NULL);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (heading, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (terms, instance);
  CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS folder (only INTEGER PRIMARY KEY, stamp TEXT NOT NULL, skipped TEXT NOT NULL);
`;

/** One index for each policy folder and release, so a command on another folder never disturbs a serving bot. */
export function openIndex({ policiesDir, dataDir }: IndexLocation): Database {
  const path = join(dataDir, `index-${fingerprint(resolve(policiesDir) + VERSION + SCHEMA)}.db`);
  const open = () => {
    const index = new Database(path, 120_000);
    index.useWriteAheadLog();
    index.sqlite.exec(SCHEMA);
    return index;
  };
  try {
    return open();
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError && /NOTADB|CORRUPT/.test(error.code))) throw error;
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
    return open();
  }
}
