import type { Database } from '../store/database.ts';
import { newId } from '../support/ids.ts';
import { candidatesOf, recountFlags, withdrawRun } from './candidates.ts';
import { flagsOn } from './signals.ts';

/** Votes stay as figures, but lose their words and their voters. */
export function eraseFeedbackOn(db: Database, runId: string): void {
  withdrawRun(db, runId);
  db.run("DELETE FROM signals WHERE run_id = ? AND kind IN ('correction', 'none')", runId);
  db.run("UPDATE signals SET text = NULL, shared = 0, person = 'someone-' || rowid WHERE run_id = ?", runId);
}

export const runsWithVotersBefore = (db: Database, cutoff: number): string[] =>
  db.column(
    "SELECT DISTINCT run_id FROM signals WHERE person NOT BETWEEN 'someone-' AND 'someone.' AND at < ?",
    cutoff,
  );

export function forgetOpenersBefore(db: Database, cutoff: number): void {
  db.run('UPDATE candidates SET opened_by = NULL WHERE opened_by IS NOT NULL AND opened_at < ?', cutoff);
}

export const feedbackFrom = (db: Database, person: string) =>
  db.all<{ kind: string; text: string | null }>(
    "SELECT kind, text FROM signals WHERE person = ? AND kind <> 'none' ORDER BY at DESC",
    person,
  );

/** Their votes and corrections go. Their decisions as a reviewer stay, under a name that leads to nobody. */
export function eraseFeedbackFrom(db: Database, person: string): void {
  for (const runId of db.column<string>('DELETE FROM signals WHERE person = ? RETURNING run_id', person)) {
    if (!flagsOn(db, runId).some(({ shared }) => shared)) withdrawRun(db, runId);
    for (const { id } of candidatesOf(db, runId)) recountFlags(db, id);
  }
  // Otherwise they could review the same item again, as both reviewers.
  db.run(
    'DELETE FROM reviews WHERE reviewer = ? AND candidate_id IN (SELECT id FROM candidates WHERE closed_at IS NULL)',
    person,
  );
  const nobody = `someone-${newId()}`;
  db.run('UPDATE candidates SET opened_by = NULL WHERE opened_by = ?', person);
  db.run('UPDATE reviews SET reviewer = ? WHERE reviewer = ?', nobody, person);
  db.run('UPDATE audit SET actor = ? WHERE actor = ?', nobody, person);
}
