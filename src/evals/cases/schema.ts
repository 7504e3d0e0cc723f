import * as z from 'zod';
import { OUTCOMES } from '../../agent/types.ts';
import { countrySchema } from '../../policies/places.ts';
import { workerTypeSchema } from '../../policies/worker-types.ts';
import { daySchema } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { wordingKey } from '../../support/text.ts';

export const KINDS = ['typical', 'hard', 'adversarial'] as const;

/** An answer's outcomes, and that of a question that is refused before any answer. */
export const CASE_OUTCOMES = [...OUTCOMES, 'validation_error'] as const;

const text = z
  .union([z.string(), z.number().transform(String)], 'expected text')
  .pipe(z.string().trim().min(1, 'is empty'));
const phrase = text.refine((value) => /[\p{L}\p{N}\p{S}]/u.test(value), 'has nothing to look for');
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
const word = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z
    .string()
    .transform((value) => wordingKey(value).replaceAll(' ', '_'))
    .pipe(z.enum(values));

const turn = z.union(
  [
    z.strictObject({ q: text, a: text }).transform(({ q, a }) => ({ question: q, answer: a })),
    z.strictObject({ question: text, answer: text }),
  ],
  'expected {"q": …, "a": …}',
);

export const caseShape = z.strictObject({
  id: text.pipe(z.string().max(120)),
  q: z.string('is missing').trim().default(''),
  kind: word(KINDS).default('typical'),
  country: countrySchema.optional(),
  worker_type: workerTypeSchema.optional(),
  audience: listOf(text.transform((name) => name.toLowerCase())).default([]),
  on: daySchema.optional(),
  history: z.array(turn).default([]),
  must_cite: listOf(text).default([]),
  /** Each fact is a list of phrasings, of which one is enough. */
  must_contain: listOf(listOf(phrase).pipe(z.array(z.string()).min(1))).default([]),
  must_not_contain: listOf(phrase).default([]),
  max_length: z
    .preprocess((value) => Number(String(value).replace(/[,\s]/g, '')), z.int('expected a whole number').positive())
    .optional(),
  outcome: word(CASE_OUTCOMES).optional(),
  /** The short answer, for exact match and F1. */
  answer: text.optional(),
  rubric: text.optional(),
  /** From review in Slack: outside the threshold until it first passes. */
  promoted: z.union([z.boolean(), z.stringbool()]).optional(),
});

export type Case = z.output<typeof caseShape>;

/** A case that was tidied before it was stored. Its asker stays as written, or a later gazetteer could change its hash. */
export const storedCaseSchema = caseShape.extend({
  country: z.string().optional(),
  worker_type: z.string().optional(),
});

export const checksSomething = (item: Case): boolean =>
  item.must_cite.length + item.must_contain.length + item.must_not_contain.length > 0 ||
  [item.max_length, item.outcome, item.answer, item.rubric].some(Boolean);

/** What the case asks and checks. Its kind and origin can change without unpairing it. */
export function caseHash({ kind: _kind, promoted: _promoted, ...item }: Case): string {
  return fingerprint(
    JSON.stringify(
      Object.entries(item)
        .filter(([, value]) => value !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    ),
  );
}

/** Equal for the same question from the same asker. */
export const askingKey = (item: Case): string =>
  JSON.stringify([wordingKey(item.q) || item.q, item.country, item.worker_type, item.audience, item.on, item.history]);
