import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { InputError, messageOf } from '../support/errors.ts';

const BUSY_TIMEOUT_MS = 15_000;
const ROOM_BYTES = 256 * 1024;

export const isBusy = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY');

/** The disk is full, or will not take a write for some other reason that may pass. */
export const isDiskError = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && /^SQLITE_(FULL|IOERR)/.test(error.code);

export const isDamage = (error: unknown): boolean =>
  error instanceof Sqlite.SqliteError && /NOTADB|CORRUPT/.test(error.code);

/** A SQLite file that only its owner can read, with its statements prepared once. */
export class Database {
  readonly sqlite: Sqlite.Database;
  readonly path: string;
  readonly #inode: number;
  readonly #busyTimeoutMs: number;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;
  #isFull = false;
  #isDamaged = false;

  constructor(path: string, busyTimeoutMs = BUSY_TIMEOUT_MS) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      createPrivately(path);
      this.sqlite = new Sqlite(path, { timeout: busyTimeoutMs });
      this.#inode = statSync(path).ino;
    } catch (error) {
      throw new InputError(`Cannot open ${path}: ${messageOf(error)}`);
    }
    this.path = path;
    this.#busyTimeoutMs = busyTimeoutMs;
    this.#transaction = this.sqlite.transaction((work) => work());
  }

  /** False once the file has been deleted or replaced. SQLite would go on using the old one without a word. */
  get isOnDisk(): boolean {
    return statSync(this.path, { throwIfNoEntry: false })?.ino === this.#inode;
  }

  /** Something that was read from it so far made no sense. */
  get isDamaged(): boolean {
    return this.#isDamaged;
  }

  /** Reads the whole file, to find damage that no query has met yet. */
  verify(): boolean {
    try {
      this.#isDamaged ||= this.value('PRAGMA quick_check') !== 'ok';
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
    return !this.#isDamaged;
  }

  /** After a write has failed for lack of room, false until one as large as a long answer succeeds. */
  canWrite(): boolean {
    if (!this.#isFull) return true;
    try {
      this.write(() => this.sqlite.exec(`CREATE TABLE room AS SELECT zeroblob(${ROOM_BYTES}); DROP TABLE room`));
      this.#isFull = false;
    } catch (error) {
      if (!isDiskError(error)) throw error;
    }
    return !this.#isFull;
  }

  #watching<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.#isFull ||= isDiskError(error);
      this.#isDamaged ||= isDamage(error);
      throw error;
    }
  }

  #prepared(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#watching(() => this.#prepared(sql).get(...parameters)) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#watching(() => this.#prepared(sql).all(...parameters)) as Row[];
  }

  each<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.#prepared(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...parameters: unknown[]): Value | undefined {
    return this.#watching(() =>
      this.#prepared(sql)
        .pluck()
        .get(...parameters),
    ) as Value | undefined;
  }

  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.#watching(() =>
      this.#prepared(sql)
        .pluck()
        .all(...parameters),
    ) as Value[];
  }

  run(sql: string, ...parameters: unknown[]): Sqlite.RunResult {
    return this.#watching(() => this.#prepared(sql).run(...parameters));
  }

  /** Takes the write lock up front: a reader that upgrades later fails at once when another process wrote. */
  write<T>(work: () => T): T {
    return this.#watching(() => this.#transaction.immediate(work)) as T;
  }

  /** For what a person is told is done: it is on the disk when this returns, and survives a loss of power. */
  writeDurably<T>(work: () => T): T {
    if (this.sqlite.inTransaction) return this.write(work);
    this.sqlite.pragma('synchronous = FULL');
    try {
      return this.write(work);
    } finally {
      this.sqlite.pragma('synchronous = NORMAL');
    }
  }

  /** Runs several reads against one state of the file. A row that is not of its stored shape counts as damage. */
  read<T>(work: () => T): T {
    try {
      return this.#watching(() => this.#transaction.deferred(work)) as T;
    } catch (error) {
      this.#isDamaged ||= error instanceof Error && error.name === 'ZodError';
      throw error;
    }
  }

  /** For work that would keep others waiting for as long as it waited itself. */
  withoutWaiting<T>(work: () => T): T {
    this.sqlite.pragma('busy_timeout = 0');
    try {
      return work();
    } finally {
      this.sqlite.pragma(`busy_timeout = ${this.#busyTimeoutMs}`);
    }
  }

  /** Lets commands read and write beside a serving bot. Commits survive the death of the process, and deleted rows are zeroed. */
  useWriteAheadLog(): void {
    // SQLite does not wait for its turn when two processes switch a new file's journal together.
    for (const deadline = performance.now() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.sqlite.pragma('journal_mode = WAL');
        break;
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      }
    }
    this.sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4000; PRAGMA secure_delete = ON');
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
