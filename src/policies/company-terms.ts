import type { Database } from '../store/database.ts';

/** Glossary lines that reviewers added from Slack. */
export const addedTerms = (db: Database): string[] => db.column('SELECT line FROM glossary ORDER BY line');

export function addTerm(db: Database, line: string): void {
  db.run('INSERT OR IGNORE INTO glossary (line) VALUES (?)', line);
}

export function removeTerm(db: Database, line: string): void {
  db.run('DELETE FROM glossary WHERE line = ?', line);
}
