import type { Bot } from '../conversations/answer.ts';
import type { Database } from '../store/database.ts';

export interface AuditEntry {
  at: number;
  actor: string;
  action: string;
  /** A candidate's number or a case's id: never their text. */
  subject: string;
}

export function audit({ db, now }: Pick<Bot, 'db' | 'now'>, actor: string, action: string, subject: string): void {
  db.run('INSERT INTO audit (at, actor, action, subject) VALUES (?, ?, ?, ?)', now(), actor, action, subject);
}

/** Newest first. */
export const auditLog = (db: Database, limit: number): AuditEntry[] =>
  db.all('SELECT at, actor, action, subject FROM audit ORDER BY id DESC LIMIT ?', limit);
