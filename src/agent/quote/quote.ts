import type { SearchResult } from '../../policies/shelf.ts';
import type { PolicyDocument, Subject } from '../../policies/types.ts';
import { describeScope, type Evidence, ownerOf, quoteOf, supportedBy } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Answer } from '../types.ts';
import { type Choice, chooseExcerpts } from './select.ts';

/** Below this, a passage is off topic. */
const MIN_RELEVANCE = 0.85;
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

export function bestQuotes(inquiry: Inquiry, result: SearchResult, minRelevance = MIN_RELEVANCE): Choice[] {
  const choices = chooseExcerpts(inquiry.task.question, result, inquiry.openSubject);
  const [best, ...rest] = choices;
  if (!best) return [];
  const chosen = [best];
  const isVariant = (choice: Choice) =>
    chosen.every(({ passage }) => areVariants(inquiry.subject, passage.document, choice.passage.document));
  for (const choice of rest) {
    if (choice.score >= best.score * VARIANT_SHARE && choice.relevance >= minRelevance && isVariant(choice))
      chosen.push(choice);
  }
  const [runnerUp] = rest;
  if (runnerUp && !chosen.includes(runnerUp) && runnerUp.score >= best.score * RUNNER_UP_SHARE) chosen.push(runnerUp);
  return chosen.some(({ relevance }) => relevance >= minRelevance) ? chosen.slice(0, MAX_QUOTES) : [];
}

/** Quotations as Markdown, each under a label that says whose rule it is when that is still open. */
export function showQuotes({ subject }: Inquiry, quotes: Evidence[]): string {
  return quotes
    .map((evidence, index) => {
      const { countries, workerTypes } = evidence.passage.document;
      const scope = describeScope({
        countries: subject.countries.length === 1 ? [] : countries,
        workerTypes: subject.workerTypes.length === 1 ? [] : workerTypes,
      });
      const label = `${scope ? `For ${scope}, the` : 'The'} policy ${index && !scope ? 'also says' : 'says'} [${index + 1}]:`;
      const body = quoteOf(evidence).replace(/^(?=[^|\n])/gm, '> ');
      return `${label}\n\n${body}`;
    })
    .join('\n\n');
}

export function notCovered(inquiry: Inquiry, owner = ownerOf(inquiry)): Answer {
  const text = `I couldn't find this in the policies, and I don't want to guess. Please ask ${owner}.`;
  return { outcome: 'not_covered', text, citations: [], notes: [], owner };
}

/** The agent that needs no key: the policy's own sentences or table rows, labelled as quotations. */
export async function quote(inquiry: Inquiry): Promise<Answer> {
  const end = inquiry.begin('quote');
  const quotes = bestQuotes(inquiry, inquiry.opening);
  end(quotes.length ? 'ok' : 'empty', {
    detail: { note: quotes.map(({ passage }) => `${passage.document.id} ${passage.section}`).join('; ') },
  });
  if (!quotes.length) return notCovered(inquiry);
  return { outcome: 'answered', text: showQuotes(inquiry, quotes), quoted: true, ...supportedBy(inquiry, quotes) };
}
