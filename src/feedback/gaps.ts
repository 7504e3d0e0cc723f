import { usesModel } from '../agent/agents.ts';
import { bestQuotes } from '../agent/quote/quote.ts';
import type { Bot } from '../conversations/bot.ts';
import { today } from '../conversations/bot.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import { gapRunsSince } from '../runs/queries.ts';
import type { FullRun } from '../runs/run.ts';
import { questionOf, runsWithText, unmarkGap } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { DAY_MS } from '../support/dates.ts';
import { groupBy, uniqueBy } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { searchAround } from './support.ts';

/** How far back reviewers and the dashboard look. */
export const GAP_DAYS = 90;
const EXAMPLES = 3;
const MOST_TOPICS = 200;
/** Each takes a search. */
const MOST_RECHECKED = 5000;

export interface Gaps {
  /** Most asked first. */
  topics: { topic: string; count: number; examples: string[]; latestRun: string }[];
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
      return {
        topic,
        count: some.length,
        latestRun: latest[0]?.id ?? '',
        examples: uniqueBy(questions, wordingKey).slice(0, EXAMPLES),
      };
    });
  return { topics, withheld: runs.length - visible.length };
}

/** Whether a passage answers it now that the run could not have used: a new one, or one that search then missed. */
function isMended(bot: Pick<Bot, 'library' | 'now' | 'timeZone'>, run: FullRun): boolean {
  const { library } = bot;
  if (run.build.policies === library.version && run.build.glossary === library.glossaryVersion) return false;
  const subject = profileAsSubject(run.text.profile);
  const result = searchAround(library.shelf({ audiences: run.audiences.flat() }, today(bot)), run.text, '');
  const [best] = bestQuotes(run.text.question, result, subject);
  if (!best) return false;
  const { document, section, text } = best.passage;
  const hits = run.spans.flatMap(({ detail }) => detail?.hits ?? []);
  const wasSeen = hits.some((hit) => hit.doc === document.id && hit.section === section && (hit.text ?? text) === text);
  // A model or a reviewer read what was found, and judged it. Quoting alone judges by the words of the day.
  return !wasSeen || (run.outcome === 'not_covered' && !usesModel(run.build.agent));
}

/** Takes off the list each of the latest gaps that an approved answer, a document or a taught word has since filled. */
export function* closeMendedGaps(bot: Pick<Bot, 'db' | 'library' | 'now' | 'timeZone'>): Generator<void> {
  const { db, now } = bot;
  for (const { id } of gapRunsSince(db, now() - GAP_DAYS * DAY_MS)
    .slice(-MOST_RECHECKED)
    .reverse()) {
    if (runsWithText(db, [id]).some((run) => isMended(bot, run))) unmarkGap(db, id);
    yield;
  }
}
