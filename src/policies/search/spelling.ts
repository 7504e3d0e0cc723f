import { readFileSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import englishWordsPath from 'word-list';
import type { Database } from '../../store/database.ts';
import { once } from '../../support/lists.ts';
import { placesIn } from '../places.ts';

const NEWLINE = 10;
const englishWords = once(() => readFileSync(englishWordsPath));

/** Binary search in the sorted file itself, which spares building a set of 270,000 strings. */
function isEnglish(word: string): boolean {
  const list = englishWords();
  for (let low = 0, high = list.length; low < high; ) {
    const start = list.lastIndexOf(NEWLINE, Math.max(((low + high) >> 1) - 1, 0)) + 1;
    const end = list.indexOf(NEWLINE, start) + 1 || list.length + 1;
    const found = list.toString('latin1', start, end - 1);
    if (found === word) return true;
    if (found < word) low = end;
    else high = start;
  }
  return false;
}

const sortLetters = (word: string) => [...word].sort().join('');

/** Swapped neighbours are one slip of the hand, not two. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && a.length === b.length && sortLetters(a) === sortLetters(b) ? 0.9 : edits;
}

/**
 * The handbook's own words that a mistyped one could be, nearest first.
 * A real word is never repaired: "wine" is not a slip for "line".
 */
export function repairsFor(index: Database, word: string): { word: string; slips: number }[] {
  if (!/^[a-z]{4,25}$/.test(word) || isEnglish(word) || placesIn(word).length) return [];
  const allowed = word.length > 7 ? 2 : 1;
  const range = [word[0], `${word[0]}~`, word.length - allowed, word.length + allowed];
  return index
    .column<string>('SELECT word FROM words WHERE word BETWEEN ? AND ? AND length(word) BETWEEN ? AND ?', ...range)
    .map((known) => ({ word: known, slips: slips(word, known) }))
    .filter((repair) => repair.slips <= allowed)
    .sort((a, b) => a.slips - b.slips);
}
