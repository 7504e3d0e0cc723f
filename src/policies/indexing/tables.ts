import * as z from 'zod';
import { jsonOf } from '../../support/json.ts';

/** A row of `files`. A broken file keeps its last `document`, but has no passages. */
export interface FileRow {
  path: string;
  source: string;
  stamp: string;
  problem: string | null;
  document: string | null;
  first_passage: number;
  /** An `integerList`: the number of terms in each passage. */
  lengths: string;
}

export const TABLES = `
  CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, skipped TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS files (
    path TEXT NOT NULL, source TEXT NOT NULL, stamp TEXT NOT NULL, problem TEXT, document TEXT,
    first_passage INTEGER NOT NULL, lengths TEXT NOT NULL, sketch TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (source, path)
  );
  CREATE INDEX IF NOT EXISTS files_by_path ON files (path);
  CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, content TEXT NOT NULL);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (heading, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (terms, instance);
  CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID;
`;

/** The items go unchecked: only the index writes these lists, and one search can read a hundred thousand numbers. */
export const integerList = jsonOf(z.custom<number[]>(Array.isArray));
