import type { Database } from '../store/database.ts';
import type { ReviewContext, ReviewVerdict } from './types.ts';

const WORDING = {
  verdict_given: 'gave the verdict',
  settled: 'settled as',
  settled_alone: 'settled alone as',
  merged: 'merged',
  split: 'split',
  fix_approved: 'approved the fix for',
  answer_written: 'wrote an answer for',
  answer_added: 'published',
  answer_edited: 'edited',
  answer_retired: 'retired',
  answer_restored: 'restored',
  answer_confirmed: 'confirmed',
  recall_sent: 'sent a correction to',
  recall_dismissed: 'chose not to tell',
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

/** The actor of whatever is done from the command line. */
export const OPERATOR = 'the operator';

export interface AuditEntry {
  at: number;
  actor: string;
  type: keyof typeof WORDING;
  verdict: ReviewVerdict | null;
  /** A number, an id or a count: never any text. */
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

/** The second reviewer must not learn the first's verdict, which writing a fix would give away too. */
export const blindAuditLog = (db: Database, limit: number): AuditEntry[] =>
  auditLog(db, limit)
    .filter(({ type }) => !['case_written', 'answer_written', 'fix_approved'].includes(type))
    .map((entry) => (entry.type === 'verdict_given' ? { ...entry, verdict: null } : entry));

export function actionOf({ type, verdict }: AuditEntry): string {
  if (verdict) return `${WORDING[type]} "${verdict}"`;
  return type === 'verdict_given' ? 'reviewed' : WORDING[type];
}
