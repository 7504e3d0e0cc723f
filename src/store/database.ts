import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { InputError, messageOf } from '../support/errors.ts';
import { MIGRATIONS } from './migrations.ts';

const BUSY_TIMEOUT_MS = 15_000;

export const isBusy = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY');

/** A SQLite file that only its owner can read, with its statements prepared once. */
export class Database {
  readonly sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;

  constructor(path: string, busyTimeoutMs = BUSY_TIMEOUT_MS) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      createPrivately(path);
      this.sqlite = new Sqlite(path, { timeout: busyTimeoutMs });
    } catch (error) {
      throw new InputError(`Cannot open ${path}: ${messageOf(error)}`);
    }
    this.#transaction = this.sqlite.transaction((work) => work());
  }

  #prepared(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepared(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(sql).all(...parameters) as Row[];
  }

  each<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.#prepared(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    return this.#prepared(sql)
      .pluck()
      .get(...parameters) as Value | undefined;
  }

  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.#prepared(sql)
      .pluck()
      .all(...parameters) as Value[];
  }

  run(sql: string, ...parameters: unknown[]): Sqlite.RunResult {
    return this.#prepared(sql).run(...parameters);
  }

  /** Takes the write lock up front: a reader that upgrades later fails at once when another process wrote. */
  write<T>(work: () => T): T {
    return this.#transaction.immediate(work) as T;
  }

  /** Runs several reads against one state of the file. */
  read<T>(work: () => T): T {
    return this.#transaction.deferred(work) as T;
  }

  /** Lets commands read and write beside a serving bot. Commits survive the death of the process. */
  useWriteAheadLog(): void {
    // SQLite does not wait for its turn when two processes switch a new file's journal together.
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.sqlite.pragma('journal_mode = WAL');
        break;
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error;
      }
    }
    this.sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4000');
  }

  close(): void {
    this.sqlite.close();
  }
}

/** Never opens a file that exists: closing any handle on it would drop this process's SQLite locks. */
export function createPrivately(path: string): boolean {
  try {
    closeSync(openSync(path, 'wx', 0o600));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

export function openDatabase(dataDir: string): Database {
  const path = join(dataDir, 'policybot.db');
  const db = new Database(path);
  try {
    const pending = pendingMigrations(db);
    db.useWriteAheadLog();
    db.sqlite.exec('PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON');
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
  // Asked again under the write lock, since another process may have got there first.
  for (const { name, sql } of pendingMigrations(db)) {
    db.sqlite.exec(sql);
    db.run('INSERT INTO migrations (name, applied_at) VALUES (?, ?)', name, Date.now());
  }
}
