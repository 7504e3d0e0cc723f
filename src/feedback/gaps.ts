import { mayView, type Viewer } from '../conversations/visibility.ts';
import { gapRunsSince } from '../runs/queries.ts';
import { questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { groupBy, uniqueBy } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';

/** How far back reviewers and the dashboard look. */
export const GAP_DAYS = 90;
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
  const runs = gapRunsSince(db, since);
  const visible = runs.filter((run) => mayView(viewer, run));
  const topics = [...groupBy(visible, ({ topic }) => topic)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_TOPICS)
    .map(([topic, some]) => {
      const latest = some.slice(-2 * EXAMPLES).reverse();
      const questions = latest.flatMap(({ id }) => questionOf(db, id) ?? []);
      return { topic, count: some.length, examples: uniqueBy(questions, wordingKey).slice(0, EXAMPLES) };
    });
  return { topics, withheld: runs.length - visible.length };
}
