import { mayView, type Viewer } from '../conversations/visibility.ts';
import type { Database } from '../store/database.ts';
import { groupBy, uniqueBy } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';
import { type Privacy, questionOf } from '../traces/runs.ts';

const EXAMPLES = 3;
const MOST_TOPICS = 200;

export interface Gaps {
  /** Most asked first. */
  topics: { topic: string; count: number; examples: string[] }[];
  /** Questions that the viewer may not read. Even their topic would give them away. */
  withheld: number;
}

/** Questions from Slack that the policies don't cover, or that reviewers found the policies unclear on. */
export function gapsSince(db: Database, viewer: Viewer, since: number): Gaps {
  const rows = db.all<{ id: string; topic: string; privacy: Privacy; audiences: string }>(
    `SELECT id, topic, privacy, audiences FROM run_questions CROSS JOIN runs ON id = run_id
     WHERE topic IS NOT NULL AND source = 'slack' AND at >= ? ORDER BY run_id DESC`,
    since,
  );
  const visible = rows.filter(({ privacy, audiences }) =>
    mayView(viewer, { privacy, audiences: JSON.parse(audiences) }),
  );
  const topics = [...groupBy(visible, ({ topic }) => topic)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TOPICS)
    .map(([topic, runs]) => {
      const questions = runs.slice(0, 2 * EXAMPLES).flatMap(({ id }) => questionOf(db, id) ?? []);
      return { topic, count: runs.length, examples: uniqueBy(questions, wordingKey).slice(0, EXAMPLES) };
    });
  return { topics, withheld: rows.length - visible.length };
}
