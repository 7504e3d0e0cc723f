import { describeScope } from '../../agent/languages/phrasebook.ts';
import { today } from '../../conversations/bot.ts';
import { likenessOf, ruleId } from '../../conversations/likeness.ts';
import type { Viewer } from '../../conversations/visibility.ts';
import type { AnswerText, ApprovedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswers, newAnswerId } from '../../policies/approved/answers.ts';
import { cellsOf, holdsRule, isAtOdds, partsIn, ruleKey, rulesIn, spellRule } from '../../policies/rules.ts';
import type { Scope } from '../../policies/scope.ts';
import { appliesTo, countriesOfRule, coversAll, goesByPlace, isInAudience } from '../../policies/scope.ts';
import { phraseOf } from '../../policies/search/terms.ts';
import { rowLabel } from '../../policies/sentences.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Rule } from '../../policies/types.ts';
import { groupBy, unique, uniqueBy } from '../../support/lists.ts';
import { clip, oneLine, whole, wordingKey } from '../../support/text.ts';
import { shelfFor } from '../card.ts';
import { FormErrors, Refusal } from '../errors.ts';
import type { ReviewContext } from '../types.ts';

export const ANSWER_LIMITS = { question: 300, answer: 1500, wordings: 10, replaces: 10 };
const PASSAGES_OFFERED = 4;

/** An approved answer as its author writes it. */
export interface AnswerForm
  extends Pick<AnswerText, 'id' | 'question' | 'wordings' | 'answer' | 'audience' | 'replaces'> {
  /** Left out, it covers those whom the replaced text is for. Empty, it covers everyone. */
  countries?: string[];
  workerTypes?: string[];
  expires?: string;
}

export const blankAnswerForm = (): AnswerForm => ({
  id: newAnswerId(),
  question: '',
  wordings: [],
  answer: '',
  audience: [],
  replaces: [],
});

type Context = Pick<ReviewContext, 'db' | 'library' | 'now' | 'timeZone'>;

/** Without this, an answer that mends the employees' rule would be given to contractors too. */
function scopeOfRules(shelf: Shelf, rules: Rule[]): Scope {
  const scopes = rules.flatMap((rule) =>
    shelf
      .read(rule.doc)
      .filter((passage) => holdsRule(passage, rule))
      .map((passage) => ({
        workerTypes: passage.document.workerTypes,
        countries: goesByPlace(passage, rule.header)
          ? passage.document.countries
          : countriesOfRule(passage, rowLabel(rule)),
      })),
  );
  const together = (fact: keyof Scope) =>
    scopes.every((scope) => scope[fact].length) ? unique(scopes.flatMap((scope) => scope[fact])) : [];
  return { countries: together('countries'), workerTypes: together('workerTypes') };
}

/** Another answer in use, for the same people, that it would contradict or repeat. */
function rivalOf({ db }: Context, text: AnswerText): ApprovedAnswer | undefined {
  const replaced = text.replaces.map(ruleId);
  const isRival = (other: AnswerText) =>
    coversAll(other, text) &&
    coversAll(text, other) &&
    String(other.audience) === String(text.audience) &&
    (wordingKey(other.question) === wordingKey(text.question) ||
      other.replaces.some((rule) => replaced.includes(ruleId(rule))));
  return approvedAnswers(db).find((other) => !other.retired && other.id !== text.id && isRival(other));
}

export function refuseRival(context: Context, text: AnswerText): void {
  const rival = rivalOf(context, text);
  if (rival)
    throw new Refusal(
      `The approved answer ${rival.id} has the same question, or replaces the same text, for the same people. Edit or retire that one.`,
    );
}

/** Turns the form into what would be published, or throws what its author must mend, field by field. */
export function answerFrom(
  context: Context,
  form: AnswerForm,
  { viewer, isPrivateWording }: { viewer: Viewer; isPrivateWording(words: string): boolean },
): AnswerText {
  const shelf = shelfFor(context, viewer);
  const inherited = scopeOfRules(shelf, form.replaces);
  const text: AnswerText = {
    id: form.id,
    question: oneLine(form.question),
    wordings: unique(form.wordings.map(oneLine).filter(Boolean)),
    answer: form.answer.trim().replace(/\r\n?/g, '\n'),
    countries: form.countries ?? inherited.countries,
    workerTypes: form.workerTypes ?? inherited.workerTypes,
    audience: form.audience,
    expires: form.expires,
    replaces: form.replaces,
  };

  const errors: Partial<Record<keyof AnswerForm, string>> = {};
  for (const name of ['question', 'answer'] as const) {
    if (!wordingKey(text[name])) errors[name] = `Write the ${name}.`;
    if (text[name].length > ANSWER_LIMITS[name])
      errors[name] =
        `The ${name} has ${whole(text[name].length)} characters, and the limit is ${whole(ANSWER_LIMITS[name])}.`;
  }
  if (
    text.wordings.length > ANSWER_LIMITS.wordings ||
    text.wordings.some(({ length }) => length > ANSWER_LIMITS.question)
  )
    errors.wordings = `Give at most ${ANSWER_LIMITS.wordings} wordings, of up to ${ANSWER_LIMITS.question} characters each.`;
  if (text.replaces.length > ANSWER_LIMITS.replaces)
    errors.replaces = `It can replace at most ${ANSWER_LIMITS.replaces} sentences or rows.`;
  const tooPrivate =
    'This repeats a question that was asked in private, and others will read it. Put it in your own words.';
  if (isPrivateWording(text.question)) errors.question ??= tooPrivate;
  if (text.wordings.some(isPrivateWording)) errors.wordings ??= tooPrivate;
  if (text.expires && text.expires < today(context)) errors.expires = 'That last day has passed.';
  if (!isInAudience(text.audience, viewer.audiences)) errors.audience = 'Choose an audience that you are in.';
  if (!appliesTo(text, inherited))
    errors.replaces = `That text is the rule for ${describeScope(inherited)}, whom this answer does not cover.`;
  const rival = rivalOf(context, text);
  if (rival)
    errors.question ??= `The approved answer to "${clip(rival.question, 100)}" has the same question, or replaces the same text, for the same people. Edit that one.`;
  if (Object.keys(errors).length) throw new FormErrors(errors);
  return text;
}

/** Every sentence, row and cell of a document, as it is written. */
export function rulesOfDocument(shelf: Shelf, id: string): Rule[] {
  const rules = shelf.read(id).flatMap((passage) => (passage.document.approved ? [] : partsIn(passage)));
  const copies = groupBy(rules, ruleKey);
  return rules.map((rule) => ({ ...rule, isRepeated: (copies.get(ruleKey(rule))?.length ?? 0) > 1 || undefined }));
}

/** Those of these rules that a document on the shelf still has. */
export function asTheyStand(shelf: Shelf, rules: Rule[]): Rule[] {
  const documents = new Map(unique(rules.map(({ doc }) => doc)).map((doc) => [doc, rulesOfDocument(shelf, doc)]));
  return rules.flatMap((rule) => {
    const same = (documents.get(rule.doc) ?? []).filter((found) => ruleKey(found) === ruleKey(rule));
    return same.find((found) => ruleId(found) === ruleId(rule)) ?? (rule.isRepeated ? [] : same.slice(0, 1));
  });
}

/** The sentences and rows that have these words in a row, whatever their case and punctuation. Words that only one cell has mean that cell. */
export function rulesWithWords(shelf: Shelf, words: string): Rule[] {
  const wanted = ` ${wordingKey(words)} `;
  const documents = wanted.trim() ? shelf.documentsWithPhrase(phraseOf(words)) : [];
  const rules = unique(documents.map(({ id }) => id)).flatMap((id) => rulesOfDocument(shelf, id));
  const hasWords = ({ text }: Rule) => ` ${wordingKey(text)} `.includes(wanted);
  const found = uniqueBy(rules.filter(hasWords), ruleId);
  const passedOver = found
    .flatMap((rule) => {
      const cells = cellsOf(rule);
      if (cells.length < 2) return [];
      return cells.filter(hasWords).length === 1 ? [rule] : cells;
    })
    .map(ruleId);
  return found.filter((rule) => !passedOver.includes(ruleId(rule)));
}

/** What the form offers to replace: those that are ticked, searched for or cited, and then the closest found. */
export function rulesToOffer(
  shelf: Shelf,
  form: AnswerForm,
  { cited, words }: { cited: Rule[]; words: string },
): Rule[] {
  const subject = { countries: form.countries ?? [], workerTypes: form.workerTypes ?? [] };
  const about = `${form.question} ${form.answer} ${form.replaces.map(spellRule).join(' ')}`;
  const hits = shelf.search([{ text: about, weight: 1 }], subject, PASSAGES_OFFERED).hits;
  const closeness = (rule: Rule) => likenessOf(about, spellRule(rule)) + Number(isAtOdds(rule, form.answer));
  const found = hits
    .flatMap(rulesIn)
    .flatMap(cellsOf)
    .filter((rule) => closeness(rule) > 0)
    .sort((a, b) => closeness(b) - closeness(a));
  const searched = rulesWithWords(shelf, words);
  const offered = [
    ...form.replaces,
    ...searched,
    ...asTheyStand(shelf, [...cited.flatMap(cellsOf), ...found.slice(0, ANSWER_LIMITS.replaces)]),
  ];
  return uniqueBy(offered, ruleId).slice(0, ANSWER_LIMITS.replaces);
}
