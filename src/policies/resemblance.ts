import { fingerprint } from '../support/ids.ts';
import { unique } from '../support/lists.ts';
import { excerptsOf } from './sentences.ts';

/** Shorter sentences, such as "See below.", turn up in unrelated documents. */
const SHORTEST_SENTENCE = 20;
const HASH_LENGTH = 10;

/** A hash of each sentence and table row, with spaces between. Figures count for nothing, since a new version changes them. */
export function sketchOf(passages: { text: string }[]): string {
  const sentences = passages
    .flatMap(({ text }) => excerptsOf(text))
    .map(({ text }) =>
      text
        .toLowerCase()
        .replace(/\P{L}+/gu, ' ')
        .trim(),
    )
    .filter(({ length }) => length >= SHORTEST_SENTENCE);
  return unique(sentences.map((sentence) => fingerprint(sentence, HASH_LENGTH))).join(' ');
}

export const sentencesIn = (sketch: string): string[] => (sketch ? sketch.split(' ') : []);

/**
 * Whether a text holds most of an original, as after "Save as" or a merge, or is mostly made of it, as after a split.
 * Sentences that are common knowledge, such as a footer, are evidence of neither.
 */
export function drawsOn(sentences: Set<string>, original: string, common: () => Set<string>): boolean {
  const all = sentencesIn(original);
  if (!all.some((sentence) => sentences.has(sentence))) return false;
  const telling = all.filter((sentence) => !common().has(sentence));
  const shared = telling.filter((sentence) => sentences.has(sentence)).length;
  return shared * 2 > Math.min(telling.length, sentences.size);
}
