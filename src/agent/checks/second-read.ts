// Code cannot tell a flipped yes or a dropped condition. So a model reads every draft again before it is shown.

import * as z from 'zod';
import type { Passage } from '../../policies/types.ts';
import { spellDay } from '../../support/dates.ts';
import { clip } from '../../support/text.ts';
import type { Inquiry } from '../inquiry.ts';
import { describeScope } from '../languages/phrasebook.ts';
import { questionFor } from '../prompt.ts';
import { type DraftAnswer, nameOf } from '../sources.ts';
import { FAILURE_OF } from '../turns.ts';
import type { Failure } from '../types.ts';
import type { Findings } from './answer.ts';

const SMALL_MODEL_TIMEOUT_MS = 10_000;
/** A draft that came at the very end of the time allowed is still worth reading. */
const LEAST_TIME_MS = 10_000;
const OTHER_PASSAGES = 4;
const MOST_PROBLEMS = 6;

export const SECOND_READ_PROMPT = `You check a draft answer to an employee's policy question before it is shown. Judge it only by the passages, in whatever language it is written. [1] in the draft cites passage 1. Fill in:

problems: one short sentence for each fault that would mislead this asker, saying what the passages say instead. Look for:
- a claim that the passages do not support or that they contradict: a yes for a no, an invented source, step, approver or benefit, a wrong figure
- a condition or exception that is left out and changes the outcome for this asker
- a figure from the row or rule for another place, grade or kind of worker
- something wrong that the question assumes and the draft accepts
- a sum or date worked out from the wrong numbers
- two passages for the same people that disagree on the point asked, where the draft gives only one
Check each of figures_to_check, which could not be found as written: a right conversion, translation or sum is fine. Style, brevity and a missing detail that changes nothing are no faults. An approved answer outranks a document, and a rule for some people outranks the general one. Leave the list empty if the draft may be shown.

says_not_covered: the draft's answer to the main question is that the policies do not say.
disagreeing: the numbers of two cited passages that the draft says disagree with each other, or else empty.`;

/** Only `problems` decides whether a draft is shown, so a slip in another field does not waste the read. */
export const secondReadSchema = z.object({
  problems: z.array(z.string()),
  says_not_covered: z.boolean().catch(false),
  disagreeing: z.array(z.number()).catch([]),
});

export type SecondRead = z.output<typeof secondReadSchema>;

function inputFor(inquiry: Inquiry, draft: DraftAnswer, { subject, unfound }: Findings) {
  const { task, retrieval } = inquiry;
  const cited = draft.evidence.map(({ passage }) => passage);
  const isCited = (other: Passage) =>
    cited.some(({ document, text }) => document === other.document && text.includes(other.text));
  // The rest of a cited section is where a dropped condition is likeliest to be.
  const isNear = (other: Passage) =>
    cited.some(({ document, section }) => document === other.document && section === other.section);
  const uncited = retrieval.passages.filter(
    (other) => !isCited(other) && task.shelf.appliesTo(subject, other.document),
  );
  const others = [
    ...uncited.filter(isNear).slice(0, OTHER_PASSAGES),
    ...uncited.filter((other) => !isNear(other)).slice(0, OTHER_PASSAGES),
  ];
  return {
    today: spellDay(task.shelf.day),
    asked_about: describeScope(subject) || undefined,
    earlier_turns: task.history,
    question: questionFor(inquiry),
    passages: [...cited, ...others].map((passage, index) => ({
      number: index + 1,
      source: nameOf(passage),
      applies_to: describeScope(passage.document) || undefined,
      text: passage.text,
    })),
    draft: draft.text,
    figures_to_check: unfound,
  };
}

/** By the small model or, if that fails, the answering one. A failure means that no model has read the draft. */
export async function readAgain(
  inquiry: Inquiry,
  draft: DraftAnswer,
  findings: Findings,
): Promise<SecondRead | Failure> {
  const { config, trace, limits } = inquiry;
  const { claude } = config;
  if (!claude) throw new Error('The second read needs a connection to Claude.');
  const prompt = { system: SECOND_READ_PROMPT, input: inputFor(inquiry, draft, findings), schema: secondReadSchema };
  const call = { claude, kind: 'task', tool: 'model.second_read' } as const;

  const small = { model: config.smallModel, timeoutMs: SMALL_MODEL_TIMEOUT_MS, retries: 0 };
  let result = await trace.fillIn({ ...call, ...small }, prompt);
  if (!result.ok && result.failure !== 'budget') {
    const large = { model: config.model, timeoutMs: Math.max(limits.msLeft, LEAST_TIME_MS), attempt: 2 };
    result = await trace.fillIn({ ...call, ...large }, prompt);
  }
  if (!result.ok) return result.failure === 'unusable' ? 'checks' : FAILURE_OF[result.failure];
  const problems = result.value.problems.map((problem) => clip(problem.trim(), 400)).filter(Boolean);
  const uncited = result.value.disagreeing.flatMap((number) =>
    number > draft.evidence.length ? (prompt.input.passages[number - 1] ?? []) : [],
  );
  const oneSided = uncited.map(({ source }) => `"${source}" disagrees with what you cited. Give both.`);
  return { ...result.value, problems: [...problems, ...oneSided].slice(0, MOST_PROBLEMS) };
}
