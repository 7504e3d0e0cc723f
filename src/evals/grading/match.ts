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
    .replace(/\[([^\][]*)\]\((?:(?!\]\()[^)\s])*\)/g, '$1')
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

/** A pattern is tried at every place in the text, so a phrase longer than this must appear just as it is. */
const LONGEST_PATTERN = 500;

/** One quantifier for a whole run, since a row of optional gaps could match in exponentially many ways. */
function gapPattern(gaps: string): string {
  return gaps === ' ' ? '[- ]' : `[- ]{${gaps.replaceAll('-', '').length},${gaps.length}}`;
}

const finderFor = memoize(10_000, (phrase): ((text: string) => boolean) => {
  const wanted = normalise(phrase);
  if (wanted.length > LONGEST_PATTERN) return (text) => text.includes(wanted);
  // A hyphen may be a space or nothing, and a space may be a hyphen. Digits never run together.
  const body = escapeRegExp(wanted)
    .replace(/(?:(?<!\d)-(?!\d)| )+/g, gapPattern)
    .replace(
      /(?<=\d)\[- \](day|week|month)\b/g,
      '[- ](?:(?:working|business|calendar|paid|full|consecutive) )?$1(?! (?:working )?week\\b)',
    );
  const start = /^\d/.test(wanted) ? '(?<![a-zß-ÿ\\d]|\\d[.,/])' : /^[a-zß-ÿ]/.test(wanted) ? '(?<![a-zß-ÿ\\d])' : '';
  const end = /\d$/.test(wanted) ? '(?!\\d|[.,]\\d)' : /[a-zß-ÿ]$/.test(wanted) ? '(?:e?s)?(?![a-zß-ÿ\\d])' : '';
  const pattern = new RegExp(start + body + end);
  return (text) => pattern.test(text);
});

/** Whole words and whole numbers: "5 days" is not in "25 days" or "2.5 days", but "two weeks" is in "**2** weeks". */
export function matcherFor(text: string): (phrase: string) => boolean {
  const normalised = normalise(text);
  return (phrase) => finderFor(phrase)(normalised);
}
