import * as z from 'zod';
import { withoutMarkers } from '../agent/types.ts';
import { recordCalls } from '../conversations/answer.ts';
import type { Bot } from '../conversations/bot.ts';
import type { Viewer } from '../conversations/visibility.ts';
import { faultsInAnswer } from '../evals/grading/grade.ts';
import { matcherFor } from '../evals/grading/match.ts';
import { placesIn } from '../policies/places.ts';
import { splitSentences } from '../policies/sentences.ts';
import type { FullRun, RunText } from '../runs/run.ts';
import type { Figure } from '../support/figures.ts';
import { measuresIn, statedIn } from '../support/figures.ts';
import { unique } from '../support/lists.ts';
import { oneLine } from '../support/text.ts';
import { Trace } from '../traces/trace.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';
import type { Card } from './card.ts';
import type { CaseForm } from './case-form.ts';
import { formOf } from './case-form.ts';
import { casesFor } from './cases.ts';
import { backingFor, claimedFigures } from './support.ts';
import type { ReviewContext } from './types.ts';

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

/** Each is looked for in the whole answer. */
const MOST_FACTS = 50;

/** The figures in a quotation. Without one, only a reviewer can say which of its words decide the question. */
function keyFacts(quote: string): string[] {
  const figures = measuresIn(quote).sort((a, b) => Number(a.unit === 'date') - Number(b.unit === 'date'));
  return unique(figures.map(({ written }) => written)).slice(0, MOST_FACTS);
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

/**
 * A first draft of the case. It is filled in only from a sentence or row that backs a correction: the correction
 * alone is a claim, and a sentence that search merely finds may decide nothing.
 */
function formForFlag(text: RunText, comments: Card['comments']): CaseForm {
  const backing = backingFor(text, comments);
  if (!backing) return baseForm(text);
  const claim = comments.findLast(({ support }) => support?.found)?.text ?? '';
  const claimed = claimedFigures(claim, text).fresh.map(({ value }) => value);
  const facts = measuresIn(backing.text).filter(({ value }) => claimed.includes(value));
  const isRight = statedIn([backing.passage.text, text.question]);
  const isRival = (figure: Figure) => !isRight(figure) && facts.some(({ unit }) => unit === figure.unit);
  const wrong = measuresIn(withoutMarkers(text.answer.text)).filter(isRival);
  return {
    ...baseForm(text),
    source: backing.passage.document.id,
    mustSay: unique(facts.map(({ written }) => written)).slice(0, 2),
    mustNotSay: wrong.slice(0, 1).map(({ written }) => written),
    correction: backing.text,
  };
}

/** The item's own draft, or a sound case that would have caught the flagged answer, or else a first draft. */
export function caseFormFor(
  context: ReviewContext,
  { candidate, runs: [run], comments }: Card,
  viewer: Viewer,
  reworded?: string,
): CaseForm | undefined {
  const { draft, mends } = candidate;
  if (draft && !draft.answer) return formOf(draft.case, draft.correction);
  if (!run) return undefined;
  const form = formForFlag(run.text, comments);
  const known = casesFor(context, viewer).find((entry) => entry.case.id === mends && !entry.retired && !entry.stale);
  if (known && faultsInAnswer(known.case, run.text.answer).length) return formOf(known.case, form.correction);
  return { ...form, question: reworded ?? form.question };
}
