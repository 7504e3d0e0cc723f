import { memoize, sum } from '../../support/lists.ts';
import type { Concept } from './query.ts';
import { isStopWord, phraseOf, termOf, wordsOf } from './terms.ts';

const CLOSE_SYNONYM = 0.75;
/** A word that the handbook never uses counts against every passage, and more so if it is a workplace term. */
const UNKNOWN_RARITY = { term: 0.85, other: 0.4 };

/** A text's terms between spaces, so that a phrase can be looked for whole. */
export const padded = memoize(5000, (text) => ` ${phraseOf(text)} `);

export const importance = ({ weight, wordings, topic }: Concept): number =>
  weight * (wordings[0]?.rarity ?? UNKNOWN_RARITY[topic ? 'term' : 'other']);

/** How fully a text holds a concept. A word counts as held where its phrase is, in that phrase's first wordings. */
export function presence({ wordings, partOf }: Concept, terms: string): number {
  const own = wordings.reduce(
    (most, { phrase, weight }) => (weight > most && terms.includes(` ${phrase} `) ? weight : most),
    0,
  );
  const through = partOf ? presence(partOf, terms) : 0;
  return through >= CLOSE_SYNONYM ? Math.max(own, through) : own;
}

/** The mean of something over a question's concepts, in which the rarer count for more. */
export const weightedShare = (concepts: Concept[], weigh: (concept: Concept) => number): number =>
  sum(concepts.map((concept) => importance(concept) * weigh(concept))) / (sum(concepts.map(importance)) || 1);

/** How much of a question some padded terms hold. */
export const shareIn = (concepts: Concept[], terms: string): number =>
  weightedShare(concepts, (concept) => presence(concept, terms));

const termsOf = memoize(
  5000,
  (text) =>
    new Set(
      wordsOf(text)
        .filter((word) => !isStopWord(word))
        .map(termOf),
    ),
);

/** From 0 to 1: how many of their words two texts have in common. */
export function wordOverlap(a: string, b: string): number {
  const [ours, theirs] = [termsOf(a), termsOf(b)];
  return (2 * [...ours].filter((term) => theirs.has(term)).length) / (ours.size + theirs.size || 1);
}
