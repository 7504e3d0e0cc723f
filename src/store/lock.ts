import { join } from 'node:path';
import { Database, isBusy } from './database.ts';

/**
 * Returns the function that releases the lock, or undefined when another process holds it.
 * The operating system releases it when its holder dies, so no stale lock outlives a crash.
 */
export function tryLock(dataDir: string, name: string): (() => void) | undefined {
  const lock = new Database(join(dataDir, `${name}.lock`), 0);
  try {
    lock.sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
