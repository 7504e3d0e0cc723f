import { GOOD_FIT } from '../../policies/approved/fit.ts';
import { coversAll, coversRule } from '../../policies/scope.ts';
import { excerptsOf } from '../../policies/sentences.ts';
import type { SearchResult } from '../../policies/shelf.ts';
import type { Hit } from '../../policies/types.ts';
import { ANYONE, type PolicyDocument, type Subject } from '../../policies/types.ts';
import { subjectOf } from '../../understanding/reading.ts';
import { bySection, type Evidence, ownerOf, supportedBy } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Answer } from '../types.ts';
import { closestPassages, showQuotes } from './closest.ts';
import { type Choice, chooseExcerpts, isRuleFor } from './select.ts';

/** Below this, a passage is off topic. */
const MIN_RELEVANCE = 0.4;
/** For passages that are offered only as the closest found. */
export const CLOSE_ENOUGH = 0.05;
const RUNNER_UP_SHARE = 0.8;
const VARIANT_SHARE = 0.65;
const MAX_QUOTES = 3;

/** Two documents are variants when they are for different people and the question does not say which. */
function areVariants(subject: Subject, a: PolicyDocument, b: PolicyDocument): boolean {
  return (['countries', 'workerTypes'] as const).some(
    (key) =>
      subject[key].length !== 1 &&
      a[key].length > 0 &&
      b[key].length > 0 &&
      !a[key].some((value) => b[key].includes(value)),
  );
}

const fitsSurely = ({ isSure }: Partial<Hit>) => !!isSure;

/** The approved answer that fits the question, whole, and any for other people whom it may be about. */
function approvedQuotes({ hits }: SearchResult, subject: Subject): Evidence[] {
  const chosen: Hit[] = [];
  for (const hit of hits.filter(({ fit = 0 }) => fit >= GOOD_FIT)) {
    const isVariant = ({ document }: Hit) =>
      areVariants(subject, document, hit.document) || coversAll(document, subject) !== coversAll(hit.document, subject);
    if (chosen.every(isVariant)) chosen.push(hit);
  }
  return chosen.map((passage) => ({ passage, excerpts: [...excerptsOf(passage.text).keys()] }));
}

/** The quotations that best answer a question, from one search. An approved answer that is surely the asker's is enough. */
export function bestQuotes(
  question: string,
  result: SearchResult,
  subject: Subject,
  minRelevance?: number,
): Evidence[] {
  const approved = approvedQuotes(result, subject);
  const sure = approved.filter(({ passage }) => fitsSurely(passage)).map(({ passage }) => passage.document);
  // Beside a sure answer, a document is only worth quoting for people whom that answer leaves out.
  const isAnswered = ({ passage: { document } }: Evidence) =>
    sure.some((answer) => coversRule(answer, subject, document));
  const written = documentQuotes(question, result, subject, minRelevance).filter((quote) => !isAnswered(quote));
  return [...approved, ...written].slice(0, MAX_QUOTES);
}

function documentQuotes(
  question: string,
  result: SearchResult,
  subject: Subject,
  minRelevance = MIN_RELEVANCE,
): Choice[] {
  const choices = chooseExcerpts(question, result, subject);
  const [best, ...rest] = choices;
  if (!best) return [];
  const chosen = [best];
  const isVariant = (choice: Choice) =>
    chosen.every(({ passage }) => areVariants(subject, passage.document, choice.passage.document));
  for (const choice of rest) {
    if (choice.score >= best.score * VARIANT_SHARE && choice.relevance >= minRelevance && isVariant(choice))
      chosen.push(choice);
  }
  const [runnerUp] = rest;
  if (runnerUp && !chosen.includes(runnerUp) && runnerUp.score >= best.score * RUNNER_UP_SHARE) chosen.push(runnerUp);
  return chosen.some(({ relevance }) => relevance >= minRelevance) ? chosen.slice(0, MAX_QUOTES) : [];
}

/** The asker's own rule first. Where rules guess that the question may be about others, theirs is added after it. */
function quotesFor({ reading, subject, retrieval }: Inquiry, minRelevance?: number): Evidence[] {
  const { question, query, perhapsAbout = ANYONE } = reading;
  const own = bestQuotes(question, retrieval.firstSearch(), subject, minRelevance);
  const differs = (fact: 'countries' | 'workerTypes') =>
    subject[fact].length > 0 && perhapsAbout[fact].some((value) => !subject[fact].includes(value));
  if (!differs('countries') && !differs('workerTypes')) return own;

  const others = subjectOf(perhapsAbout, { country: subject.countries[0], workerType: subject.workerTypes[0] });
  const [theirs] = bestQuotes(question, retrieval.search(query, others), others);
  const isTheirsAlone = theirs && !isRuleFor(subject, theirs);
  return isTheirsAlone ? [...own.slice(0, MAX_QUOTES - 1), theirs] : own;
}

/** The closest passages, one for each section. An approved answer that is surely the asker's needs none beside it. */
export function passagesToShow(inquiry: Inquiry, minRelevance?: number): Evidence[] {
  const quotes = quotesFor(inquiry, minRelevance);
  const hasDocument = quotes.some(({ passage }) => !passage.document.approved);
  const isEnough = !hasDocument || quotes.some(({ passage }) => fitsSurely(passage));
  return bySection(isEnough ? quotes : closestPassages(inquiry, quotes)).evidence;
}

export function notCovered(inquiry: Inquiry, owner = ownerOf(inquiry)): Answer {
  return {
    outcome: 'not_covered',
    text: inquiry.phrases.say('notCovered', { owner }),
    citations: [],
    notes: [],
    owner,
  };
}

/** The agent that needs no key: the policies' own words, shown as the closest found. */
export async function quote(inquiry: Inquiry): Promise<Answer> {
  const end = inquiry.trace.begin('tool', 'quote');
  const quotes = passagesToShow(inquiry);
  end(quotes.length ? 'ok' : 'empty', {
    detail: { note: quotes.map(({ passage }) => `${passage.document.id} ${passage.section}`).join('; ') },
  });
  if (!quotes.length) return notCovered(inquiry);
  const isSure = quotes.some(({ passage }) => fitsSurely(passage)) || undefined;
  return {
    outcome: 'answered',
    text: showQuotes(inquiry, quotes),
    quoted: true,
    isSure,
    ...supportedBy(inquiry, quotes),
  };
}
