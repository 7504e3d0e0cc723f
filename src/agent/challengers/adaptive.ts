import * as z from 'zod';
import { fallBack } from '../fallbacks.ts';
import type { Conclusion, Inquiry } from '../inquiry.ts';
import { decide } from '../turns.ts';
import { asTurns, combine, type Finding, MAX_ROUNDS, research } from './findings.ts';

export const COORDINATE_PROMPT =
  'You direct a search of documents. If the findings are enough to answer the question, set done. Otherwise give the one sub-question to look up next, which must make sense alone.';

const nextStepSchema = z.object({ done: z.boolean(), next_question: z.string() });

/** A coordinator picks each next sub-question from what came back, for at most three rounds. */
export async function adaptive(inquiry: Inquiry): Promise<Conclusion> {
  const { question, history } = inquiry.task;
  const findings: Finding[] = [];
  while (findings.length < MAX_ROUNDS && inquiry.limits.spareTurns > 0) {
    const input = { earlier_turns: history, question, findings: asTurns(findings) };
    const next = await decide(inquiry, 'coordinate', { system: COORDINATE_PROMPT, input, schema: nextStepSchema });
    if (typeof next === 'string') return fallBack(inquiry, next);
    if (next.done || !next.next_question.trim()) return combine(inquiry, findings);
    if (inquiry.limits.spareTurns > 0) findings.push(await research(inquiry, next.next_question));
  }
  inquiry.limits.cap();
  return combine(inquiry, findings);
}
