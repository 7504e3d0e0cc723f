import { unique } from '../../support/lists.ts';
import type { Turn } from '../../understanding/reading.ts';
import { fallBack } from '../fallbacks.ts';
import type { Conclusion, Inquiry } from '../inquiry.ts';
import { converse } from '../loop.ts';
import { CLOSING_TOOLS } from '../tools.ts';
import { type Answer, withoutMarkers } from '../types.ts';

export const MAX_ROUNDS = 3;

export interface Finding {
  question: string;
  answer: Answer;
}

export const asTurns = (findings: Finding[]): Turn[] =>
  findings.map(({ question, answer }) => ({
    question,
    answer: answer.outcome === 'answered' ? withoutMarkers(answer.text) : 'Not found.',
  }));

/** One search and one checked answer. A search that was made already is not run again. */
export async function research(inquiry: Inquiry, question: string): Promise<Finding> {
  const passages = inquiry.retrieval.search([{ text: question, weight: 1 }]).hits;
  return {
    question,
    answer: await converse(inquiry, { role: 'model.research', subQuestion: question, passages, tools: CLOSING_TOOLS }),
  };
}

/** Answers the asker's question from the findings and the passages that they cite. */
export async function combine(inquiry: Inquiry, findings: Finding[]): Promise<Conclusion> {
  const failure = findings
    .map(({ answer }) => answer.failure)
    .find((cause) => cause === 'outage' || cause === 'budget');
  if (failure) return fallBack(inquiry, failure);
  const retrieved = inquiry.retrieval.passages;
  const cited = findings.flatMap(({ answer }) =>
    answer.citations.flatMap(({ doc, passage }) =>
      retrieved.filter(({ document, text }) => document.id === doc && passage.includes(text)),
    ),
  );
  return converse(inquiry, {
    role: 'model.combine',
    passages: cited.length ? unique(cited) : inquiry.retrieval.firstSearch().hits,
    notes: `Findings so far: ${JSON.stringify(asTurns(findings))}`,
    tools: CLOSING_TOOLS,
  });
}
