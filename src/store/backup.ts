import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../support/errors.ts';
import { createPrivately, type Database } from './database.ts';

/** One consistent state of the database, taken without blocking a bot that is writing to it. */
export function backUp(db: Database, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (!createPrivately(path)) throw new InputError(`${path} exists already. Name a new file for the backup.`);
  db.run('VACUUM INTO ?', path);
}
