import { unique } from '../../support/lists.ts';
import { fallBack } from '../fallbacks.ts';
import type { Inquiry } from '../inquiry.ts';
import { converse } from '../loop.ts';
import { CLOSING_TOOLS } from '../tools.ts';
import { type Answer, type Turn, withoutMarkers } from '../types.ts';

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
  const passages = inquiry.search([{ text: question, weight: 1 }])?.hits ?? [...inquiry.retrieved.values()];
  return {
    question,
    answer: await converse(inquiry, { role: 'model.research', question, passages, tools: CLOSING_TOOLS }),
  };
}

/** Answers the asker's question from the findings and the passages that they cite. */
export async function combine(inquiry: Inquiry, findings: Finding[]): Promise<Answer> {
  const failure = findings
    .map(({ answer }) => answer.failure)
    .find((cause) => cause === 'outage' || cause === 'budget');
  if (failure) return fallBack(inquiry, failure);
  const retrieved = [...inquiry.retrieved.values()];
  const cited = findings.flatMap(({ answer }) =>
    answer.citations.flatMap(({ doc, passage }) =>
      retrieved.filter(({ document, text }) => document.id === doc && text === passage),
    ),
  );
  return converse(inquiry, {
    role: 'model.combine',
    question: inquiry.task.question,
    passages: cited.length ? unique(cited) : inquiry.opening.hits,
    notes: `Findings so far: ${JSON.stringify(asTurns(findings))}`,
    tools: CLOSING_TOOLS,
  });
}
