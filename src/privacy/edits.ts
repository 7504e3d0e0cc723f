import { MAX_QUESTION_CHARS } from '../conversations/answer.ts';
import { runsRepeating } from '../conversations/threads.ts';
import { deleteLabel } from '../evals/grading/calibrate.ts';
import { eraseEarlierTurns, loadRun, rewordQuestion } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { clip, wordingKey } from '../support/text.ts';
import { eraseMessageText } from './erase.ts';

// Words edited out of a question leave our copy too. A shared question stays as its asker approved it.

/** An edit of case, spacing or punctuation alone needs no new answer. */
export const isSameWording = (before: string | undefined, after: string): boolean =>
  before !== undefined && wordingKey(before) === wordingKey(after);

/** For an edit that leaves the answer standing. */
export function rewordRun(db: Database, runId: string, question: string): void {
  const run = loadRun(db, runId);
  if (!run?.text || run.privacy === 'shared') return;
  db.write(() => {
    rewordQuestion(db, runId, clip(question, MAX_QUESTION_CHARS));
    deleteLabel(db, runId);
    for (const later of runsRepeating(db, runId)) eraseEarlierTurns(db, later);
  });
}

/** For an edit after which the answer no longer fits the question. Its flags go too, since reviewers could not judge it. */
export function eraseReplacedRun(db: Database, runId: string): void {
  if (loadRun(db, runId)?.privacy === 'shared') return;
  eraseMessageText(db, runId);
  deleteLabel(db, runId);
}
