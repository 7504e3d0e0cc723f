import type { Database } from '../store/database.ts';
import type { ReviewContext, ReviewVerdict } from './types.ts';

const WORDING = {
  verdict_given: 'gave the verdict',
  settled: 'settled as',
  case_written: 'wrote the case',
  case_added: 'added the case',
  case_mended: 'mended the case',
  case_edited: 'edited the case',
  case_retired: 'retired the case',
  case_restored: 'restored the case',
  case_erased: 'erased the wording of',
  word_added: 'added a word to',
  word_removed: 'removed a word from',
  baseline_set: 'set the baseline to run',
};

export interface AuditEntry {
  at: number;
  actor: string;
  type: keyof typeof WORDING;
  verdict: ReviewVerdict | null;
  /** A candidate's number or a case's id: never their text. */
  subject: string;
}

export function audit(
  { db, now }: Pick<ReviewContext, 'db' | 'now'>,
  actor: string,
  type: AuditEntry['type'],
  subject: string,
  verdict?: ReviewVerdict,
): void {
  const sql = 'INSERT INTO audit (at, actor, type, verdict, subject) VALUES (?, ?, ?, ?, ?)';
  db.run(sql, now(), actor, type, verdict ?? null, subject);
}

/** Newest first. */
export const auditLog = (db: Database, limit: number): AuditEntry[] =>
  db.all('SELECT at, actor, type, verdict, subject FROM audit ORDER BY id DESC LIMIT ?', limit);

/** The second reviewer must not learn the first's verdict, which writing a case would give away too. */
export const blindAuditLog = (db: Database, limit: number): AuditEntry[] =>
  auditLog(db, limit)
    .filter(({ type }) => type !== 'case_written')
    .map((entry) => (entry.type === 'verdict_given' ? { ...entry, verdict: null } : entry));

export function actionOf({ type, verdict }: AuditEntry): string {
  if (verdict) return `${WORDING[type]} "${verdict}"`;
  return type === 'verdict_given' ? 'reviewed' : WORDING[type];
}
