import PQueue from 'p-queue';
import * as z from 'zod';
import { fallBack } from '../fallbacks.ts';
import type { Conclusion, Inquiry } from '../inquiry.ts';
import { decide } from '../turns.ts';
import { combine, research } from './findings.ts';

export const PLAN_PROMPT =
  'Split the question into the fewest sub-questions, at most four, that a search of documents can each answer alone. Each must make sense without the others.';

const planSchema = z.object({ sub_questions: z.array(z.string()) });

/** Writes all sub-questions at once, answers them, then combines. */
async function planAndCombine(inquiry: Inquiry, concurrency: number): Promise<Conclusion> {
  const { question, history } = inquiry.task;
  const plan = await decide(inquiry, 'plan', {
    system: PLAN_PROMPT,
    input: { earlier_turns: history, question },
    schema: planSchema,
  });
  if (typeof plan === 'string') return fallBack(inquiry, plan);

  // Settled before any of them starts, so that the order of work cannot change what gets done.
  const stepsLeft = inquiry.limits.spareTurns;
  const subQuestions = plan.sub_questions.filter((text) => text.trim());
  const tasks = subQuestions.slice(0, stepsLeft).map((subQuestion) => () => research(inquiry, subQuestion));
  const findings = await new PQueue({ concurrency }).addAll(tasks);
  if (subQuestions.length > stepsLeft) inquiry.limits.cap();
  return combine(inquiry, findings);
}

export const pipeline = (inquiry: Inquiry): Promise<Conclusion> => planAndCombine(inquiry, 1);

export const parallel = (inquiry: Inquiry): Promise<Conclusion> => planAndCombine(inquiry, Number.POSITIVE_INFINITY);
