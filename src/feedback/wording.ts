import { earlierRunsOf } from '../conversations/threads.ts';
import type { Origin } from '../evals/cases/promoted.ts';
import { questionsShownToReviewers } from '../runs/queries.ts';
import type { FullRun } from '../runs/run.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';

/** So many words in a row count as the wording of the question that a case was made from. */
const WORDS_FROM_ITS_SOURCE = 5;
/** Among thousands of other questions five words match by chance, so there it takes more, or the whole question. */
const WORDS_FROM_ANY_QUESTION = 8;
const FEWEST_WORDS = 3;

/** Returns a test for whether this text repeats so many words in a row of another, or all of a shorter one. */
function repeats(text: string, inARow: number): (original: string) => boolean {
  const key = wordingKey(text);
  const runsIn = (words: string[]) =>
    words.slice(inARow - 1).map((_, start) => words.slice(start, start + inARow).join(' '));
  const ours = new Set(runsIn(key.split(' ')));
  return (original) => {
    const theirs = wordingKey(original);
    const words = theirs.split(' ');
    if (words.length < FEWEST_WORDS) return key === theirs;
    return words.length <= inARow ? ` ${key} `.includes(` ${theirs} `) : runsIn(words).some((run) => ours.has(run));
  };
}

export const repeatsSource = (text: string) => repeats(text, WORDS_FROM_ITS_SOURCE);

/** Whose words a case's question has: those of the runs that it was made from, or any copied from Gaps or another card. */
export function originOf(db: Database, question: string, sources: FullRun[]): Origin {
  const isFromSource = repeatsSource(question);
  const isCopied = repeats(question, WORDS_FROM_ANY_QUESTION);
  const runs = [
    ...sources.filter(({ text }) => [text, ...text.history].some((turn) => isFromSource(turn.question))),
    ...questionsShownToReviewers(db).filter((shown) => isCopied(shown.question)),
  ];
  return {
    wordedLike: unique(runs.flatMap(({ id }) => [id, ...earlierRunsOf(db, id)])),
    privateWording: runs.some(({ privacy }) => privacy !== 'public'),
  };
}
