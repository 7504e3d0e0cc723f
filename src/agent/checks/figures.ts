// Which of a draft's figures are plainly at odds with what it cites. One that is only hard to find is left to the
// second read, so nothing here needs to know every way to write a figure.

import { daysIn, type Figure, figuresIn, statedIn } from '../../support/figures.ts';
import { once, unique, uniqueBy } from '../../support/lists.ts';
import { checkSums } from './arithmetic.ts';

const LANGUAGES = ['de', 'es', 'fr', 'hi', 'it', 'ja', 'nl', 'pl', 'pt', 'zh'];
/** Six months is near enough to 26 weeks. */
const ROUGHLY = 0.08;
const WORKING_WEEK = 5 / 7;
const MOST_FIGURES = 100;

/** Each language's words for lengths of time, from the platform's own locale data. */
const foreignUnits = once(() =>
  ['hour', 'day', 'week', 'month', 'year'].map((unit) => {
    const names = LANGUAGES.flatMap((language) => {
      const format = new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay: 'long' });
      return [1, 2, 5].map((amount) => format.format(amount).replace(/\d\s?/, '').toLowerCase());
    });
    // French has "an", which follows many an English figure.
    return { unit, names: unique(names).filter((name) => !/^[a-z]{1,2}$/.test(name)) };
  }),
);

function inEnglishUnits(text: string): string {
  return text.replace(/\d\d?月\s?\d\d?日/g, ' ').replace(/(?<=\d)\s?([\p{L}\p{M}]{1,12})/gu, (whole, word: string) => {
    const lower = word.toLowerCase();
    const isUnit = (name: string) => (/[a-z]/.test(name) ? [name, `${name}n`].includes(lower) : lower.startsWith(name));
    const found = foreignUnits().find(({ names }) => names.some(isUnit));
    return found ? ` ${found.unit} ` : whole;
  });
}

/** Figures of one kind can contradict each other. A bare number, or the name of a month, is of no kind. */
function kindOf(figure: Figure): string | undefined {
  const { value, unit } = figure;
  if (unit === 'date') return /\d-\d/.test(value) ? 'date' : undefined;
  if (daysIn(figure) !== undefined) return 'time';
  return /^([£$€¥₹]|chf|cad|aud|nzd|sek|nok|dkk|pln|inr|jpy|sgd)$/.test(unit) ? 'money' : unit || undefined;
}

function isConversion(figure: Figure, cited: Figure): boolean {
  if (figure.unit === '%') return cited.unit === '%' && Number(figure.value) + Number(cited.value) === 100;
  const ratio = (daysIn(figure) ?? 0) / (daysIn(cited) ?? 1);
  const isNear = (expected: number) => Math.abs(ratio / expected - 1) < ROUGHLY;
  return figure.unit !== cited.unit && [1, WORKING_WEEK, 1 / WORKING_WEEK].some(isNear);
}

/** One step of arithmetic from a cited figure, as in "8 days left" of 20 for someone who has used 12. */
function isWorkedOut({ value, unit }: Figure, rivals: Figure[], known: Figure[]): boolean {
  return rivals.some((rival) =>
    known.some((other) => {
      const [a, b] = [Number(rival.value), Number(other.value)];
      const results = other.unit === rival.unit ? [a + b, a - b] : [a * b];
      return other !== rival && rival.unit === unit && results.includes(Number(value));
    }),
  );
}

export interface Grounds {
  /** The cited sentences and rows that are this person's. */
  cited: string[];
  /** What else may be repeated: the other sentences of those passages, titles, and dates in force. */
  around: string[];
  /** The question, and those before it. */
  asked: string[];
  year: number;
}

/** A table's cell may be a bare number, with its unit in the header. */
function figuresOfSource(source: string): Figure[] {
  const header = source.startsWith('|') ? (source.split('\n')[0] ?? '') : '';
  const [unit, ...others] = unique(header.toLowerCase().match(/\b(hour|day|week|month)(?=s\b)|[£$€%]/g) ?? []);
  return figuresIn(source).map((figure) => (unit && !others.length && !figure.unit ? { ...figure, unit } : figure));
}

/** `problems` stop the draft. `unfound` are figures for the second read to check. */
export function checkFigures(text: string, grounds: Grounds): { problems: string[]; unfound: string[] } {
  const distinct = (all: Figure[]) => uniqueBy(all, ({ value, unit }) => `${value} ${unit}`).slice(0, MOST_FIGURES);
  const { wrongSums, figures: all } = checkSums(inEnglishUnits(text), grounds.year);
  const figures = distinct(all);
  const cited = distinct(grounds.cited.flatMap(figuresOfSource));
  const asked = distinct(grounds.asked.flatMap((question) => figuresIn(question)));
  const isAround = statedIn(grounds.around);
  const isAsked = statedIn(grounds.asked.map(inEnglishUnits));
  const isQuoted = statedIn(grounds.cited);
  const gives = (figure: Figure, source: Figure) =>
    (figure.value === source.value && [source.unit, ''].includes(figure.unit)) || isConversion(figure, source);

  const problems = wrongSums.map((sum) => `"${sum}" is wrong.`);
  const unfound: string[] = [];
  for (const figure of figures) {
    const isInRange = cited.some(({ value, unit }) => value === figure.value && !unit) && isQuoted(figure);
    if (isInRange || cited.some((source) => gives(figure, source))) continue;
    const sameKind = cited.filter((source) => kindOf(figure) && kindOf(source) === kindOf(figure));
    const twin = sameKind.filter(({ value }) => value === figure.value);
    const rivals = twin.length
      ? twin
      : sameKind.filter(({ unit }) => unit === figure.unit || kindOf(figure) === 'money');
    // Beside the policy's own figure, another may be the asker's or worked out from it. In its place, it is wrong.
    const standsAlone = !rivals.some((source) => figures.some((other) => gives(other, source)));
    const isWithinLimit = isAsked(figure) && rivals.some(({ value }) => Number(figure.value) < Number(value));
    const isExcused =
      isAround(figure) ||
      isWithinLimit ||
      isWorkedOut(figure, rivals, [...cited, ...asked]) ||
      (isAsked(figure) && (twin.length > 0 || figure.unit === 'date'));
    if (rivals.length && standsAlone && !isExcused) {
      const theirs = rivals.map(({ written }) => `"${written}"`).join(', ');
      problems.push(
        `You wrote "${figure.written}", and the text that you cited for this person has ${theirs}. Give the policy's figure, and show any sum.`,
      );
    } else if (!isQuoted(figure) && !isAround(figure) && !isAsked(figure)) unfound.push(figure.written);
  }
  return { problems, unfound };
}
