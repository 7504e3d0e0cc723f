// The asker's own phrasing, which concepts leave out: words side by side, and small words.

import { sum, uniqueBy } from '../../support/lists.ts';
import { padded } from './coverage.ts';
import type { Concept, Vocabulary } from './query.ts';
import { isStopWord, isSubjectWord, termsOfWords, wordsOf } from './terms.ts';

/** Each costs a look-up in the index, so only so many words of the sentence that asks are paired. */
const WORDS_LOOKED_UP = 10;
const WORDS_COMPARED = 120;
/** By how many of its words are small ones. */
const LOOKED_UP_WEIGHTS = { pair: [0.4, 0.3, 0.1], word: [0, 0.3] };
const COMPARED_WEIGHTS = { pair: [0.2, 0, 0.1], word: [0, 0.2] };
/** Keeps what every passage has from counting for nothing when there are only a few. */
const SMOOTHING = 5;

function phrasesIn(words: string[], weights: typeof LOOKED_UP_WEIGHTS) {
  const pairs = words.slice(1).map((_, index) => words.slice(index, index + 2));
  const phrases = [...pairs, ...words.map((word) => [word])].map((some) => ({
    phrase: termsOfWords(some).join(' '),
    weight: weights[some.length > 1 ? 'pair' : 'word'][some.filter(isStopWord).length] ?? 0,
    isAllSmall: !some.some(isSubjectWord),
  }));
  return uniqueBy(phrases, ({ phrase }) => phrase).filter(({ weight }) => weight > 0);
}

/** For ranking beside the concepts. Small words alone are everywhere, so they are looked up only if there is nothing else. */
export function phrasingConcepts(question: string, concepts: Concept[], { rarity }: Vocabulary): Concept[] {
  const upToMark = question.slice(0, question.lastIndexOf('?') + 1) || question;
  const hasSubject = concepts.some(({ weight }) => weight >= 1);
  return phrasesIn(wordsOf(upToMark).slice(-WORDS_LOOKED_UP), LOOKED_UP_WEIGHTS)
    .filter(({ isAllSmall }) => !isAllSmall || !hasSubject)
    .map(({ phrase, weight }) => ({ said: phrase, weight, wordings: [{ phrase, weight: 1, rarity: rarity(phrase) }] }));
}

/** What each of the best passages earns for sharing the question's phrasing. What most of them share counts least. */
export function phrasingBonuses(question: string, texts: string[]): number[] {
  const all = texts.map(padded);
  const size = all.length + SMOOTHING;
  const gains = phrasesIn(wordsOf(question).slice(-WORDS_COMPARED), COMPARED_WEIGHTS).map(({ phrase, weight }) => {
    const holds = all.map((terms) => Number(terms.includes(` ${phrase} `)));
    const rarity = Math.log(size / Math.max(1, sum(holds))) / Math.log(size);
    return holds.map((held) => held * weight * rarity);
  });
  return all.map((_, index) => sum(gains.map((gain) => gain[index] ?? 0)));
}
