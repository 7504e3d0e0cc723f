import { forgetSettings, profileOf } from '../conversations/people.ts';
import { exchangeAt, runsAskedBy, runsRepeating, runsReplacedBy, unlinkAsker } from '../conversations/threads.ts';
import { forgetBaselineSetter } from '../evals/baseline.ts';
import { erasePromotedCase, promotedCases } from '../evals/cases/promoted.ts';
import { deleteLabel, labelledQuestion } from '../evals/grading/calibrate.ts';
import { eraseCaseResults } from '../evals/history.ts';
import { audit } from '../feedback/audit.ts';
import { dropDraftsWordedLike } from '../feedback/candidates.ts';
import { eraseFeedbackFrom, eraseFeedbackOn, feedbackFrom } from '../feedback/erase.ts';
import { eraseEarlierTurns, eraseRunText, questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';

const FLUSH_WAIT_MS = 500;

/** A run's text, wherever it is repeated as a message: in its trace, in later turns and in feedback. Figures stay. */
export function eraseMessageText(db: Database, runId: string): void {
  eraseRunText(db, runId);
  eraseFeedbackOn(db, runId);
  for (const later of runsRepeating(db, runId)) eraseEarlierTurns(db, later);
}

/** At the asker's wish: the text, and also each label, draft and case that still has their wording. */
export function eraseRuns(db: Database, runIds: string[]): void {
  db.write(() => {
    for (const runId of runIds) {
      eraseMessageText(db, runId);
      deleteLabel(db, runId);
      dropDraftsWordedLike(db, runId);
      unlinkAsker(db, runId);
    }
    for (const entry of promotedCases(db)) {
      const { case: item, origin } = entry;
      if (!origin.wordedLike.some((runId) => runIds.includes(runId))) continue;
      erasePromotedCase(db, entry);
      audit({ db, now: Date.now }, 'the asker', 'case_erased', item.id);
      for (const trialRun of eraseCaseResults(db, item.id)) eraseRunText(db, trialRun);
    }
  });
}

/** Deleting a message erases each answer that it has had. Returns their runs. */
export function eraseMessage(db: Database, channel: string, ts: string): string[] {
  const runId = exchangeAt(db, channel, ts)?.run_id;
  const runIds = runId ? [runId, ...runsReplacedBy(db, runId)] : [];
  if (runId) eraseRuns(db, runIds);
  return runIds;
}

export type Holdings = ReturnType<typeof heldOn>;

/** For the person's own eyes. */
export function heldOn(db: Database, person: string) {
  const questions = runsAskedBy(db, person).flatMap((id) => questionOf(db, id) ?? labelledQuestion(db, id) ?? []);
  return { questions, feedback: feedbackFrom(db, person), profile: profileOf(db, person) };
}

export function forgetPerson(db: Database, person: string): void {
  db.write(() => {
    eraseRuns(db, runsAskedBy(db, person));
    eraseFeedbackFrom(db, person);
    forgetBaselineSetter(db, person);
    forgetSettings(db, person);
  });
}

/** Deleted rows are zeroed, but the write-ahead log keeps older pages until it is emptied. False if a reader held it. */
export function flushDeleted(db: Database): boolean {
  // SQLite does not wait for a checkpoint that another connection has under way.
  for (const deadline = Date.now() + FLUSH_WAIT_MS; Date.now() < deadline; ) {
    if (db.sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0) return true;
  }
  return false;
}

/** Rewrites the file too, since moving rows between pages can leave copies that zeroing misses. */
export function scrub(db: Database): boolean {
  db.sqlite.exec('VACUUM');
  return flushDeleted(db);
}

/** About half a second's work. */
const QUICK_SCRUB_BYTES = 30 * 2 ** 20;

/** Rewriting a large file would stall a serving bot, so that waits for its nightly scrub. */
export function scrubIfQuick(db: Database): boolean {
  const bytes = db.value<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size') ?? 0;
  return bytes < QUICK_SCRUB_BYTES ? scrub(db) : flushDeleted(db);
}
