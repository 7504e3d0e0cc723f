import { join } from 'node:path';
import { InputError, messageOf } from '../support/errors.ts';
import { Database } from './database.ts';
import { MIGRATIONS } from './migrations.ts';
import { dropLeftovers } from './scrub.ts';

export const databasePath = (dataDir: string): string => join(dataDir, 'policybot.db');

export function openDatabase(dataDir: string): Database {
  const path = databasePath(dataDir);
  const db = new Database(path);
  try {
    const pending = pendingMigrations(db);
    db.useWriteAheadLog();
    db.sqlite.exec('PRAGMA foreign_keys = ON');
    if (pending.length) db.write(() => migrate(db));
    return db;
  } catch (error) {
    db.close();
    throw new InputError(`Cannot use ${path}: ${messageOf(error)}`);
  }
}

function pendingMigrations(db: Database) {
  const hasLedger = db.value("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'");
  const applied = hasLedger ? db.column<string>('SELECT name FROM migrations') : [];
  const unknown = applied.find((name) => !MIGRATIONS.some((migration) => migration.name === name));
  if (unknown) {
    throw new InputError(`a newer release of policybot wrote it (migration "${unknown}"). Upgrade policybot.`);
  }
  return MIGRATIONS.filter(({ name }) => !applied.includes(name));
}

function migrate(db: Database): void {
  db.sqlite.exec('CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at INTEGER NOT NULL)');
  Array.from(dropLeftovers(db));
  // Asked again under the write lock, since another process may have got there first.
  for (const { name, sql } of pendingMigrations(db)) {
    db.sqlite.exec(sql);
    db.run('INSERT INTO migrations (name, applied_at) VALUES (?, ?)', name, Date.now());
  }
}
