/** A row of `files`. A broken file keeps its last `document`, but has no passages. */
export interface FileRow {
  path: string;
  source: string;
  stamp: string;
  problem: string | null;
  document: string | null;
  first_passage: number;
  /** The number of terms in each passage, separated by commas. */
  lengths: string;
}

export const TABLES = `
  CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, skipped TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS files (
    path TEXT NOT NULL, source TEXT NOT NULL, stamp TEXT NOT NULL, problem TEXT, document TEXT,
    first_passage INTEGER NOT NULL, lengths TEXT NOT NULL,
    PRIMARY KEY (source, path)
  );
  CREATE INDEX IF NOT EXISTS files_by_path ON files (path);
  CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, content TEXT NOT NULL);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (heading, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (terms, instance);
  CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID;
`;

const COMMA = ','.charCodeAt(0);
const ZERO = '0'.charCodeAt(0);

/** Reads "3,14,15". Splitting would make a string of each number, and one search can read a hundred thousand. */
export function integersIn(list: string): number[] {
  const integers: number[] = [];
  let integer = 0;
  for (let at = 0; at < list.length; at++) {
    const code = list.charCodeAt(at);
    if (code === COMMA) {
      integers.push(integer);
      integer = 0;
    } else integer = integer * 10 + code - ZERO;
  }
  if (list) integers.push(integer);
  return integers;
}
