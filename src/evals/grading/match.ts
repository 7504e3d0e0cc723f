import { withoutMarkers } from '../../agent/types.ts';
import { MONTHS } from '../../support/dates.ts';
import { normaliseFigures } from '../../support/figures.ts';
import { memoize } from '../../support/lists.ts';
import { escapeRegExp } from '../../support/text.ts';

const MONTH = MONTHS.join('|').toLowerCase();
const DATE = new RegExp(
  `\\b(\\d\\d?)(?:st|nd|rd|th)?(?: of)? (${MONTH})\\b|\\b(${MONTH}) (\\d\\d?)(?:st|nd|rd|th)?\\b(?![-. ]?(?:\\d|day|week))`,
  'g',
);

function normalise(text: string): string {
  const words = withoutMarkers(text.normalize('NFKC'))
    .replace(/\[([^\][]*)\]\([^)\s]{0,2000}\)/g, '$1')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑–—]/g, '-');
  return normaliseFigures(words.replace(/^> /gm, '').replace(/\s+/g, ' '))
    .toLowerCase()
    .replace(/\bcan(?:'t|not)\b/g, 'can not')
    .replace(/\bwon't\b/g, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/(?<=\d)[- ](minute|hour|day|night|week|month|year)s?\b(?! (?:working )?week\b)/g, ' $1')
    .replace(DATE, (_, day1, month1, month2, day2) => `${day1 ?? day2} ${month1 ?? month2}`)
    .trim();
}

const patternFor = memoize(10_000, (phrase) => {
  const wanted = normalise(phrase);
  // A hyphen may be a space or nothing, and a space may be a hyphen. Digits never run together.
  const body = escapeRegExp(wanted)
    .replace(/(?<!\d)-(?!\d)| /g, (gap) => (gap === '-' ? '[- ]?' : '[- ]'))
    .replace(
      /(?<=\d)\[- \](day|week|month)\b/g,
      '[- ](?:(?:working|business|calendar|paid|full|consecutive) )?$1(?! (?:working )?week\\b)',
    );
  const start = /^\d/.test(wanted) ? '(?<![a-zß-ÿ\\d]|\\d[.,/])' : /^[a-zß-ÿ]/.test(wanted) ? '(?<![a-zß-ÿ\\d])' : '';
  const end = /\d$/.test(wanted) ? '(?!\\d|[.,]\\d)' : /[a-zß-ÿ]$/.test(wanted) ? '(?:e?s)?(?![a-zß-ÿ\\d])' : '';
  return new RegExp(start + body + end);
});

/** Whole words and whole numbers: "5 days" is not in "25 days" or "2.5 days", but "two weeks" is in "**2** weeks". */
export function matcherFor(text: string): (phrase: string) => boolean {
  const normalised = normalise(text);
  return (phrase) => patternFor(phrase).test(normalised);
}
