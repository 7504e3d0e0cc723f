import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inBatches } from './batches.ts';
import type { Database } from './database.ts';
import { tryLock } from './lock.ts';

// SQLite zeroes a deleted row, but not the copies that it left behind when it moved that row between pages. Only a
// page that is freed is zeroed whole. So each table that can hold someone's words or id is built anew, a little at a
// time, and the old one is dropped.

/** Figures and ids of our own, which make up most of the file. `run_texts` keeps its text where nothing moves. */
const NEVER_REBUILT = [
  'runs',
  'spans',
  'run_history',
  'told',
  'permalinks',
  'known_documents',
  'migrations',
  'run_texts',
];
const ROWS_PER_STEP = 50;
const RETRY_MS = 50;

const isWorkTable = (name: string) => /_(next|old)$/.test(name);

const schemaOf = (db: Database, type: string) =>
  db.all<{ name: string; tbl_name: string; sql: string }>(
    "SELECT name, tbl_name, sql FROM sqlite_schema WHERE type = ? AND sql IS NOT NULL AND name NOT LIKE 'sqlite%'",
    type,
  );

const tableSql = (db: Database, table: string) => schemaOf(db, 'table').find(({ name }) => name === table)?.sql ?? '';

function columnsOf(db: Database, table: string): { key: string; columns: string[] } {
  const all = db.all<{ name: string; pk: number }>('SELECT name, pk FROM pragma_table_info(?)', table);
  const columns = all.map(({ name }) => name);
  if (!/WITHOUT ROWID/.test(tableSql(db, table))) return { key: 'rowid', columns: ['rowid', ...columns] };
  const [key, second] = all.filter(({ pk }) => pk);
  if (!key || second) throw new Error(`${table} needs a rowid, or a key of one column, to be rebuilt.`);
  return { key: key.name, columns };
}

function dropMirrors(db: Database): void {
  for (const { name } of schemaOf(db, 'trigger')) if (name.includes('_mirror_')) db.sqlite.exec(`DROP TRIGGER ${name}`);
}

function* dropTable(db: Database, table: string): Generator<void> {
  const remove = db.sqlite.prepare(`DELETE FROM ${table} LIMIT ${ROWS_PER_STEP}`);
  while (remove.run().changes) yield;
  db.sqlite.exec(`DROP TABLE ${table}`);
}

/** What a scrub that was cut short left behind. */
export function* dropLeftovers(db: Database): Generator<void> {
  dropMirrors(db);
  for (const { name } of schemaOf(db, 'table')) if (isWorkTable(name)) yield* dropTable(db, name);
}

/** Makes an empty twin of a table, into which triggers repeat each write from now on. */
function startTwin(db: Database, table: string, { key, columns }: ReturnType<typeof columnsOf>): void {
  const next = `${table}_next`;
  db.sqlite.exec(tableSql(db, table).replace(/^CREATE TABLE \S+/, `CREATE TABLE ${next}`));
  for (const { name, sql } of schemaOf(db, 'index').filter(({ tbl_name }) => tbl_name === table)) {
    // An index cannot be renamed, so each takes turns between two names.
    const otherName = name.endsWith('_b') ? name.slice(0, -2) : `${name}_b`;
    db.sqlite.exec(sql.replace(/INDEX \S+ ON \S+/, `INDEX ${otherName} ON ${next}`));
  }
  const add = `INSERT OR REPLACE INTO ${next} (${columns}) VALUES (${columns.map((column) => `new.${column}`)});`;
  const remove = `DELETE FROM ${next} WHERE ${key} = old.${key};`;
  for (const [event, body] of Object.entries({ INSERT: add, UPDATE: remove + add, DELETE: remove }))
    db.sqlite.exec(`CREATE TRIGGER ${table}_mirror_${event} AFTER ${event} ON ${table} BEGIN ${body} END`);
}

function* rebuild(db: Database, table: string): Generator<void> {
  const { key, columns } = columnsOf(db, table);
  startTwin(db, table, { key, columns });
  const nextKeys = `SELECT ${key} FROM ${table} WHERE ${key} > ? ORDER BY ${key} LIMIT ${ROWS_PER_STEP}`;
  const copy = `INSERT OR IGNORE INTO ${table}_next (${columns}) SELECT ${columns} FROM ${table} WHERE ${key} BETWEEN ? AND ?`;
  // In SQLite's order, this comes before any number and any text.
  let keys = db.column(nextKeys, Number.NEGATIVE_INFINITY);
  while (keys.length) {
    db.run(copy, keys[0], keys.at(-1));
    yield;
    keys = db.column(nextKeys, keys.at(-1));
  }
  dropMirrors(db);
  db.sqlite.exec(`ALTER TABLE ${table} RENAME TO ${table}_old; ALTER TABLE ${table}_next RENAME TO ${table}`);
  yield* dropTable(db, `${table}_old`);
}

function* rebuildAll(db: Database): Generator<void> {
  yield* dropLeftovers(db);
  for (const { name } of schemaOf(db, 'table')) if (!NEVER_REBUILT.includes(name)) yield* rebuild(db, name);
}

async function keepTrying<Result>(attempt: () => Result, forMs: number): Promise<Result> {
  for (const deadline = performance.now() + forMs; ; await setTimeout(RETRY_MS)) {
    const result = attempt();
    if (result || performance.now() > deadline) return result;
  }
}

/** The write-ahead log keeps older pages until it is emptied. False if a reader, such as a backup, held on to them. */
export function emptyLog(db: Database, waitMs: number): Promise<boolean> {
  return keepTrying(() => {
    // The first does the slow part without the write lock. The second would hold that lock for as long as it waits.
    const [progress] = db.sqlite.pragma('wal_checkpoint(PASSIVE)') as {
      busy: number;
      log: number;
      checkpointed: number;
    }[];
    if (!progress || progress.busy || progress.checkpointed < progress.log) return false;
    return db.withoutWaiting(() => db.sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0);
  }, waitMs);
}

/** Takes every trace of deleted rows out of the database's bytes, while others go on using it. False if it had to wait too long. */
export async function scrub(db: Database, waitMs: number): Promise<boolean> {
  const unlock = await keepTrying(() => tryLock(dirname(db.path), 'scrub'), waitMs);
  if (!unlock) return false;
  await inBatches(db, rebuildAll(db)).finally(unlock);
  return emptyLog(db, waitMs);
}
