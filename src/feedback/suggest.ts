import * as z from 'zod';
import { quoteOf } from '../agent/citations.ts';
import { chooseExcerpts } from '../agent/quote/select.ts';
import { withoutMarkers } from '../agent/types.ts';
import { recordCalls } from '../conversations/answer.ts';
import type { Bot } from '../conversations/bot.ts';
import { matcherFor } from '../evals/grading/match.ts';
import { placesIn } from '../policies/places.ts';
import { excerptsOf, splitSentences, withoutTables } from '../policies/sentences.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { FullRun, RunText } from '../runs/run.ts';
import { figuresIn, statedIn } from '../support/figures.ts';
import { unique } from '../support/lists.ts';
import { oneLine, whole } from '../support/text.ts';
import { Trace } from '../traces/trace.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';
import { type Card, claimedFigures, searchAround } from './card.ts';
import type { CaseForm } from './case-form.ts';

const NAME = String.raw`\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?`;
const RELATION =
  'manager|boss|colleague|report|wife|husband|partner|son|daughter|mum|mom|mother|dad|father|teammate|doctor';

/** The question with names, contact details and the story around it taken out. A reviewer checks the result. */
export function inGeneralTerms(text: Pick<RunText, 'question' | 'history'>): string {
  const keepPlace = (whole: string, name: string, replacement: string) => (placesIn(name).length ? whole : replacement);
  const generalise = (question: string) => {
    const sentences = splitSentences(oneLine(question));
    const asking = sentences.filter((sentence) => sentence.includes('?'));
    const standsAlone =
      asking.join(' ').split(' ').length >= 6 && !/\b(it|that|this|them|him|her)\W*$/.test(asking.join(' '));
    return (standsAlone ? asking : sentences)
      .join(' ')
      .replace(/^(hi|hey|hello)\b[^,!.]{0,15}[,!.]\s*/i, '')
      .replace(/(?<!\S)\S[^\s@]*@\S+\.\w+/g, '')
      .replace(/\bhttps?:\S+|\+?\d[\d ()-]{7,}\d|\b[A-Z]{0,3}\d{6,}\b/g, '')
      .replace(/@[\p{L}\d._-]+(?: \p{Lu}\p{Ll}+)?/gu, 'a colleague')
      .replace(new RegExp(`\\b(${RELATION}),? (${NAME}),?`, 'gu'), '$1')
      .replace(
        new RegExp(`\\b(?:I['’]?m|I am|[Mm]y name is|[Tt]his is) (${NAME})(?: here)?(?:[,.]| and)? ?`, 'gu'),
        (whole, name) => keepPlace(whole, name, ''),
      );
  };
  return oneLine(threadOfThought(text).reverse().map(generalise).join(' '));
}

const REWORD_TIMEOUT_MS = 8000;
const REWORD_PROMPT =
  "Rewrite an employee's question as one short question that anyone in the same position might ask. Make it whole from the earlier turns, use your own words, keep what decides the answer, and leave out names and personal details.";
const rewordedSchema = z.object({ question: z.string() });

/** Undefined with no key, or no usable reply in time. A disclosure is sent to no model. */
export async function rewordWithModel(bot: Bot, { outcome, text }: FullRun): Promise<string | undefined> {
  const { claude, smallModel: model } = bot.config;
  if (!claude || outcome === 'handed_over') return undefined;
  const trace = new Trace();
  const result = await trace.fillIn(
    { claude, model, kind: 'task', tool: 'model.reword', timeoutMs: REWORD_TIMEOUT_MS, retries: 0 },
    { system: REWORD_PROMPT, input: { earlier_turns: text.history, question: text.question }, schema: rewordedSchema },
  );
  recordCalls(bot, 'slack', trace);
  return (result.ok && result.value.question) || undefined;
}

const measuresIn = (text: string) =>
  figuresIn(text, { bareWords: false })
    .filter(({ unit, value }) => unit && !/^[A-Z]/.test(value))
    .map((figure) => ({
      ...figure,
      written: figure.written.replace(/\d{4,}/, (digits) => whole(Number(digits))),
    }));

/** Each is looked for in the whole answer. */
const MOST_FACTS = 50;

/** The figures in a quotation, or else a few of its words. */
function keyFacts(quote: string): string[] {
  const figures = measuresIn(quote)
    .sort((a, b) => Number(a.unit === 'date') - Number(b.unit === 'date'))
    .map(({ written }) => written);
  const words =
    excerptsOf(quote)[0]
      ?.text.replace(/^(- |\| )|(?<![.:|\s])[.:|\s]+$/g, '')
      .split(' ') ?? [];
  return figures.length ? unique(figures).slice(0, MOST_FACTS) : [words.slice(-4).join(' ')].filter(Boolean);
}

const baseForm = (text: RunText) => ({
  question: inGeneralTerms(text),
  ...text.profile,
  mustSay: [],
  mustNotSay: [],
  correction: '',
});

/** A case that protects an answer which people liked. */
export function formForGoodAnswer(text: RunText): CaseForm {
  const [citation] = text.answer.citations;
  const facts = keyFacts(citation?.quote ?? '').filter(matcherFor(text.answer.text));
  return { ...baseForm(text), source: citation?.doc, mustSay: facts.slice(0, 2) };
}

/** A first draft of the case. Its facts come from the policy, never from the correction alone. */
export function formForFlag(shelf: Shelf, text: RunText, comments: Card['comments']): CaseForm {
  const backed = comments.findLast(({ support }) => support?.found);
  const claim = backed?.text ?? '';
  const result = searchAround(shelf, text, claim);
  const hits = backed?.support?.found ? [backed.support.passage] : result.hits;
  const choices = chooseExcerpts(text.question, { ...result, hits }, profileAsSubject(text.profile));
  const answerSays = matcherFor(text.answer.text);
  const choice = choices.find((candidate) => !keyFacts(quoteOf(candidate)).every(answerSays)) ?? choices[0];
  if (!choice) return baseForm(text);

  const quote = quoteOf(choice);
  const claimed = claimedFigures(claim, text).fresh;
  const inPolicy = measuresIn(choice.passage.text).filter(({ value }) =>
    claimed.some((figure) => figure.value === value),
  );
  const facts = inPolicy.length
    ? unique(inPolicy.map(({ written }) => written))
    : keyFacts(quote).filter((fact) => !answerSays(fact));
  const isRight = statedIn([choice.passage.text, text.question]);
  const wrong = measuresIn(withoutMarkers(text.answer.text)).filter((figure) => !isRight(figure));
  return {
    ...baseForm(text),
    source: choice.passage.document.id,
    mustSay: facts.slice(0, 2),
    mustNotSay: unique(wrong.map(({ written }) => written)).slice(0, 1),
    correction: withoutTables(quote),
  };
}
