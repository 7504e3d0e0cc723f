import { MONTHS, monthNumber, readingsOfDate } from './dates.ts';
import { memoize } from './lists.ts';
import { whole } from './text.ts';

/** An amount, a duration, a date or a bare number. */
export interface Figure {
  /** A number, `month-day`, `hour:minute` or the name of a month or weekday. */
  value: string;
  /** A currency sign, `%`, `day`, `week` and so on, or `date`. Empty for a bare number. */
  unit: string;
  written: string;
}

const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const BELOW_100 = `(?:(?:${TENS.join('|')})(?:[- ](?:${SMALL.slice(1, 10).join('|')}))?|${SMALL.join('|')})`;
const NUMBER_WORDS = new RegExp(
  `\\b(?:${BELOW_100}|a(?= (?:hundred|thousand)))(?: (?:hundred|thousand)(?:(?: and)? ${BELOW_100})?){0,2}\\b`,
  'gi',
);

function valueOfWords(words: string): number {
  let thousands = 0;
  let rest = 0;
  for (const word of words.toLowerCase().split(/[- ]/)) {
    if (word === 'thousand') [thousands, rest] = [rest * 1000, 0];
    else if (word === 'hundred') rest *= 100;
    else if (TENS.includes(word)) rest += (TENS.indexOf(word) + 2) * 10;
    else rest += word === 'a' ? 1 : Math.max(0, SMALL.indexOf(word));
  }
  return thousands + rest;
}

const CURRENCIES: Record<string, string> = { gbp: '£', pound: '£', usd: '$', dollar: '$', eur: '€', euro: '€' };
const CURRENCY_NAME = Object.keys(CURRENCIES).join('|');
const AMOUNT = '\\d+(?:\\.\\d+)?';

const TIMES_AND_DISTANCES = ['minute', 'hour', 'day', 'night', 'week', 'month', 'year', 'mile', 'km'];

/** "1.200 €" and "1 000 £". */
const CONTINENTAL_AMOUNT = /(?<![\d.,])[1-9]\d{0,2}(?:[. ]\d{3}){1,4}(?:,\d\d)?(?= ?(?:[€$£](?! ?\d)|eur))/gi;
/** "37,5 hours" and "0,30 €". */
const DECIMAL_COMMA = /(?<![\d.,])(\d{1,6}),(\d\d?)(?![\d,])/g;
const SCALED_AMOUNT = new RegExp(`(?<=[£$€] ?)(${AMOUNT}) ?(k|m|million)\\b`, 'gi');
const CURRENCY_AFTER_AMOUNT = new RegExp(
  `(?<![\\d.])[£$€]?(${AMOUNT}) ?(?:(${CURRENCY_NAME})s?\\b|([£€$])(?! ?\\d))`,
  'gi',
);

/** One spelling for each figure: "Two (2) weeks" is "2 weeks", and "1,500.00 euros" is "€1500". */
export function normaliseFigures(text: string, keepWord: (following: string) => boolean = () => false): string {
  return text
    .replace(/[*_`]/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/\b(?:an?|one) fortnight\b/gi, '2 weeks')
    .replace(/\b(?<!and a )half(?: an? |[- ])(?=day|hour)/gi, '0.5 ')
    .replace(NUMBER_WORDS, (words, at: number, whole: string) =>
      keepWord(whole.slice(at + words.length, at + words.length + 60)) ? words : String(valueOfWords(words)),
    )
    .replace(/\b(\d+) \(\1\)/g, '$1')
    .replace(/(?<=\d)(?: ?½| and a half)/g, '.5')
    .replace(CONTINENTAL_AMOUNT, (number) => number.replace(/[. ]/g, ''))
    .replace(DECIMAL_COMMA, '$1.$2')
    .replace(
      /(?<![\d.])(\d{1,2}(?:\.\d)?) ?(p|pence|cents)\b(?!\.m)/g,
      (_, n, coin) => `${coin === 'cents' ? '$' : '£'}${Number((n / 100).toFixed(3))}`,
    )
    .replace(/(?<![\d,])\d{1,3}(?:,\d{3})+(?!\d)/g, (number) => number.replaceAll(',', ''))
    .replace(/(?<![\d.])\d+\.\d+(?!\.?\d)/g, (number) => String(Number(number)))
    .replace(SCALED_AMOUNT, (_, n, scale) => String(n * (/k/i.test(scale) ? 1e3 : 1e6)))
    .replace(/\b(gbp|usd|eur) ?(?=\d)/gi, (_, name) => CURRENCIES[name.toLowerCase()] ?? '')
    .replace(CURRENCY_AFTER_AMOUNT, (_, n, name, sign) => (sign ?? CURRENCIES[name.toLowerCase()]) + n)
    .replace(/([£$€]) (?=\d)/g, '$1')
    .replace(/(?<=\d) ?(?:per ?cent\b|%)/gi, '%');
}

export const MONTH = `(?:${MONTHS.join('|')}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\\b\\.?)`;
const DAY = '\\d{1,2}(?!\\d)(?:st|nd|rd|th)?';
const QUALIFIER =
  '(?:(?!(?:per|an?|each|every|in|of|for|the|and|or|to|times|on|by|at|after|within)\\b)[a-z]+[- ]){0,2}?';
const UNIT = `[- ]?${QUALIFIER}(${TIMES_AND_DISTANCES.join('|')})s?\\b`;
const HAS_UNIT = new RegExp(`^(?: \\(\\d+\\)| and a half)?(?:${UNIT}| ?(?:%|per ?cent|${CURRENCY_NAME}))`, 'i');
const MEASURE = new RegExp(
  `([£$€¥₹]|\\b(?:chf|cad|aud|nzd|sek|nok|dkk|pln|inr|jpy|sgd) )?(?<![\\p{L}\\d.])(${AMOUNT})(?:(?= ?(?:-|–|to|or) ?${AMOUNT}(%|${UNIT}))|(%|${UNIT}))?`,
  'giu',
);

const DAY_THEN_MONTH = new RegExp(`(?<![\\d£$€.])(${DAY})(?: of)? (${MONTH})`, 'g');
const MONTH_THEN_DAY = new RegExp(`\\b(${MONTH}) (${DAY})`, 'g');
const NAMED_DAY_OR_MONTH = new RegExp(
  `\\b(?:(?!May)|(?<=\\b(?:by|in|until|from|of|before|after) ))(?:${MONTHS.join('|')}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)`,
  'g',
);

/** Numbers that point into a document or number a list, and so claim nothing. */
const REFERENCE =
  /(?:(?<!§)§+ ?|\b(?:sections?|clause|page|step|version|appendix|article) )\d[\d.]*|\[\d+\]|^[ >]{0,20}\d+[.)] |\b[a-z]{2,9}:\/\/\S+|\]\((?:(?!\]\()[^)\s])*\)/gim;

export function figuresIn(text: string, { bareWords = true } = {}): Figure[] {
  const figures: Figure[] = [];
  const take = (value: string, unit: string, written: string) => {
    figures.push({ value, unit, written: written.trim() });
    return ' ';
  };
  const takeDay = (month: string, day: string, written: string) =>
    take(`${monthNumber(month.replace('.', '')) || Number(month)}-${Number.parseInt(day, 10)}`, 'date', written);

  // "Up to ten" and "within a month" are figures, though "one of" and "a month" alone may not be.
  const spelt = text
    .replace(REFERENCE, ' ')
    .replace(
      /\b(up to|at least|at most|maximum of|minimum of) ([a-z-]+)/gi,
      (_, limit, word) => `${limit} ${normaliseFigures(word)}`,
    )
    .replace(/\b(get|take|have|within|after|up to|at least) an? (?=(?:hour|day|week|month|year)\b(?! off))/gi, '$1 1 ');
  normaliseFigures(spelt, (following) => !bareWords && !HAS_UNIT.test(following))
    .replace(/\b(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})\b/g, (date) => {
      for (const day of readingsOfDate(date)) takeDay(day.slice(5, 7), day.slice(8), date);
      return ` ${/\d{4}/.exec(date)?.[0]} `;
    })
    .replace(DAY_THEN_MONTH, (written, day, month) => takeDay(month, day, written))
    .replace(MONTH_THEN_DAY, (written, month, day) => takeDay(month, day, written))
    .replace(NAMED_DAY_OR_MONTH, (name) => take(name, 'date', name))
    .replace(/\b(\d\d?)(?:(?:[:.](\d\d?))? ?([ap])\.?m\b|:(\d\d))/gi, (written, hour, minutes, half, plainMinutes) => {
      const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
      return take(`${hours}:${(minutes ?? plainMinutes ?? '').padEnd(2, '0')}`, 'date', written);
    })
    .replace(MEASURE, (written, sign, value, rangeMark, rangeUnit, mark, unit) =>
      take(
        String(Number(value)),
        sign?.trim().toLowerCase() ?? (unit ?? rangeUnit)?.toLowerCase() ?? mark ?? rangeMark ?? '',
        written,
      ),
    );
  return figures;
}

const IMPLIED_ONE = /\b(?:an?|per|each|every|first) (?:\w+ )?(hour|day|night|week|month|year)\b/gi;

function statedInOne(source: string): (figure: Figure) => boolean {
  const implied = Array.from(source.matchAll(IMPLIED_ONE), ([, unit = '']) => ({
    value: '1',
    unit: unit.toLowerCase(),
  }));
  const figures = [...figuresIn(source), ...implied];
  const values = new Set(figures.map(({ value }) => value));
  const measures = new Set(figures.map(({ value, unit }) => `${value} ${unit}`));
  const dates = figures.filter(({ value, unit }) => unit === 'date' && value.includes('-'));
  const [months, days] = [0, 1].map((part) => new Set(dates.map(({ value }) => value.split('-')[part])));
  const words = normaliseFigures(source).toLowerCase();
  // A table's cells are bare numbers: the unit is in the header, if anywhere.
  const lendsUnit = memoize(100, (unit) => words.includes(unit) || (source.includes('|') && unit !== 'date'));
  return ({ value, unit }) => {
    const isGiven = unit
      ? measures.has(`${value} ${unit}`) || (measures.has(`${value} `) && lendsUnit(unit))
      : values.has(value);
    // A date also backs its month alone, and its day beside a month's name in another language.
    return Boolean(isGiven || months?.has(String(monthNumber(value))) || (!unit && days?.has(value)));
  };
}

/** Returns a test for whether the sources state a figure, with the same unit. */
export function statedIn(sources: string[]): (figure: Figure) => boolean {
  const tests = sources.map(statedInOne);
  return (figure) => tests.some((isStated) => isStated(figure));
}

/** The figures that have a unit, written as an answer would write them. */
export const measuresIn = (text: string) =>
  figuresIn(text, { bareWords: false })
    .filter(({ unit, value }) => unit && !/^[A-Z]/.test(value))
    .map((figure) => ({
      ...figure,
      written: figure.written.replace(/\d{4,}/, (digits) => whole(Number(digits))),
    }));

const IN_DAYS: Record<string, number> = { minute: 1 / 1440, hour: 1 / 24, day: 1, week: 7, month: 30.4, year: 365 };

/** A length of time in days. Undefined for any other figure. */
export const daysIn = ({ value, unit }: Figure): number | undefined =>
  IN_DAYS[unit] === undefined ? undefined : Number(value) * IN_DAYS[unit];
