// Whether an edit changes what a rule means, where no model can say. It looks for signs of a change, so that
// new wording alone raises nothing.

import { isSubjectWord, termOf, wordsOf } from '../../policies/search/terms.ts';
import { daysIn, type Figure, figuresIn } from '../../support/figures.ts';
import { uniqueBy } from '../../support/lists.ts';

/** Each line is words that decide a rule in the same way. A rewording keeps the same lines in play. */
const DECIDING_WORDS = [
  /\b(not|no|never|cannot|nobody|none|prohibited|forbidden|banned|ineligible|excluded|optional|voluntary|refrain|avoid|unpaid|forfeited|lost|lose|only)\b|n['’]t\b/i,
  /\b(managers?|supervisors?|leads?)\b/i,
  /\b(directors?|heads? of|vice presidents?|vps?|executives?|ceo|cfo|board)\b/i,
  /\b(hr|human resources|people (team|operations|ops|partner))\b/i,
  /\b(finance|payroll)\b/i,
  /\b(contractors?|freelancers?|consultants?)\b/i,
  /\b(interns?|apprentices?|trainees?)\b/i,
  /\bpart[- ]time/i,
  /\b(full[- ]time|permanent)\b/i,
  /\bprobation/i,
  /\b(working|business) days?\b/i,
  /\b(in writing|written)\b/i,
  /\b(half|halved)\b(?![- ](an? )?(hour|day))/i,
  /\b(double|doubled)\b/i,
];
/** These set a limit, and deny nothing. */
const LIMIT = /\b(no|not) (later|earlier|more|less|fewer|longer) than\b|\b(can ?not|not) exceed\b/gi;
const CONDITION =
  /\b(if|only|unless|except|provided|apart from|other than|excluding|as long as|so long as|subject to)\b/i;
const EXCEPTION = /\b(unless|except|apart from|other than|excluding)\b/i;
const OPPOSITES = [
  [/\b(may|can|encouraged|recommended)\b/i, /\b(must|required|mandatory|have to|has to)\b/i],
  [/\b(before|prior|preceding|previous|in advance|ahead)\b/i, /\b(after|afterwards|following|next|subsequent)\b/i],
  [/\b(at least|minimum|or more)\b/i, /\b(at most|maximum|up to|or less|or fewer)\b/i],
  [/\binclud(es?|ed|ing)\b/i, /\bexclud(es?|ed|ing)\b/i],
  [/\bfirst\b/i, /\blast\b/i],
] as const;
const MOST_FIGURES = 50;
const JOINING_WORDS = [
  'and',
  'or',
  'if',
  'provided',
  'when',
  'with',
  'that',
  'who',
  'where',
  'including',
  'after',
  'before',
];

function amountOf(figure: Figure): string {
  return daysIn(figure)?.toPrecision(3) ?? `${figure.value} ${figure.unit}`;
}

/** A bare number may be a figure whose unit or month is written in some way that we do not read. */
const isSameFigure = (a: Figure, b: Figure) =>
  a.unit && b.unit ? amountOf(a) === amountOf(b) : a.value.split('-').at(-1) === b.value.split('-').at(-1);

/** One figure stands in another's place, or a sum or a length of time has come or gone. */
function hasOtherFigures(before: string, after: string): boolean {
  const unmatched = (text: string, other: string) => {
    const theirs = uniqueBy(figuresIn(other), amountOf);
    const ours = uniqueBy(figuresIn(text, { bareWords: false }), amountOf).slice(0, MOST_FIGURES);
    return ours.filter((figure) => !theirs.some((one) => isSameFigure(figure, one)));
  };
  const [lost, added] = [unmatched(before, after), unmatched(after, before)];
  const isAmount = ({ value, unit }: Figure) => unit !== '' && !/^[A-Z]/.test(value);
  return (lost.length > 0 && added.length > 0) || [...lost, ...added].some(isAmount);
}

const termsOf = (text: string) => wordsOf(text).filter(isSubjectWord).map(termOf);

const onlyIn = (text: string, other: string) => {
  const known = new Set(wordsOf(other).map(termOf));
  return termsOf(text).filter((term) => !known.has(term));
};

/** Capitalised words within a sentence, channels and addresses. */
const namesIn = (text: string) => (text.match(/(?<=[\p{L},] )\p{Lu}\p{L}+|[#@][\w.-]+/gu) ?? []).join(' ');

const joinsIn = (text: string) =>
  wordsOf(text).filter((word) => JOINING_WORDS.includes(word)).length + text.split(', ').length;

/** The longer is the shorter with something joined on: one more case, person or condition. */
const addsTo = (shorter: string, longer: string) =>
  !onlyIn(shorter, longer).length && onlyIn(longer, shorter).length > 0 && joinsIn(longer) > joinsIn(shorter);

const isReversed = (was: string, is: string) =>
  OPPOSITES.some(([one, other]) => one.test(was) && !other.test(was) && other.test(is) && !one.test(is));

/** What one text has, of the things that change a rule, and the other lacks. */
const hasMore = (text: string, other: string) =>
  addsTo(other, text) || isReversed(other, text) || (EXCEPTION.test(text) && !CONDITION.test(other));

export function differsByRules(before: string, after: string): boolean {
  if (hasOtherFigures(before, after)) return true;
  const [was, is] = [before.replace(LIMIT, ''), after.replace(LIMIT, '')];
  if (DECIDING_WORDS.some((words) => words.test(was) !== words.test(is))) return true;
  const isRenamed = onlyIn(namesIn(was), is).length > 0 && onlyIn(namesIn(is), was).length > 0;
  return isRenamed || hasMore(was, is) || hasMore(is, was);
}
