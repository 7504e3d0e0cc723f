import * as z from 'zod';
import type { Ask } from '../src/conversations/answer.ts';
import { readJsonLines } from '../src/evals/cases/formats.ts';

const questionSchema = z.object({
  q: z.string(),
  /** The places that answer. Empty when the handbook does not cover the question. */
  gold: z.array(z.object({ quote: z.string() })).default([]),
  /** Every place is needed, not just one. */
  all: z.boolean().optional(),
  rewrite: z.string().optional(),
});

export type Question = z.output<typeof questionSchema>;

export const readQuestions = (path: string): Question[] =>
  readJsonLines(path).map(({ fields }) => questionSchema.parse(fields));

export const askOf = (question: string): Ask => ({ question, source: 'cli', access: { audiences: [] }, profile: {} });

const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether the gold words lie within the first `budget` characters of the passages, taken in rank order. */
export function holdsEvidence({ gold, all }: Question, passages: string[], budget = Number.POSITIVE_INFINITY): boolean {
  const shown = lettersOf(passages.join('').slice(0, budget));
  const isShown = ({ quote }: Question['gold'][number]) => shown.includes(lettersOf(quote));
  return all ? gold.every(isShown) : gold.some(isShown);
}
