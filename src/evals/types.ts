import * as z from 'zod';
import { audiencesSchema, buildSchema } from '../runs/run.ts';
import { CASE_OUTCOMES, storedCaseSchema } from './cases/schema.ts';
import type { Tally } from './statistics/rates.ts';

const bucketSchema = z.enum(['not_retrieved', 'not_cited', 'wrong_fact', 'declined', 'capped']);
export type Bucket = z.output<typeof bucketSchema>;

export const BUCKETS: Record<Bucket, string> = {
  not_retrieved: 'the right document was never retrieved',
  not_cited: 'it was retrieved and not cited',
  wrong_fact: 'a fact is missing or wrong',
  declined: 'it declined',
  capped: 'it was capped',
};

/** What a trial's run did: enough to grade it again without its trace. */
const observationSchema = z.object({
  runId: z.string().optional(),
  outcome: z.enum(CASE_OUTCOMES),
  stop: z.enum(['self', 'capped']),
  text: z.string(),
  cited: z.array(z.string()),
  retrieved: z.array(z.string()),
  audiences: audiencesSchema,
  calls: z.number(),
  steps: z.number(),
  handoffs: z.number(),
  searches: z.number(),
  /** Searches that returned none of the documents that the case must cite. */
  fruitlessSearches: z.number(),
  rejectedDrafts: z.number(),
  tokens: z.number(),
  cost: z.number(),
  ms: z.number(),
});
export type Observation = z.output<typeof observationSchema>;

const rubricVerdictSchema = z.object({
  judge: z.string(),
  pass: z.boolean(),
  explanation: z.string(),
  cost: z.number(),
});
export type RubricVerdict = z.output<typeof rubricVerdictSchema>;

const gradeSchema = z.object({
  /** An `error` is not the build's fault, and `skipped` lacks a judge: neither counts. */
  status: z.enum(['pass', 'fail', 'error', 'skipped']),
  reasons: z.array(z.string()),
  bucket: bucketSchema.optional(),
  /** A confident wrong answer. Declining is not one, nor is being too long. */
  misleads: z.boolean().optional(),
});
export type Grade = z.output<typeof gradeSchema>;

export const trialSchema = z.object({
  /** From 1. Numbers past the run's trial count are rechecks of a suspected break. */
  number: z.int(),
  seen: observationSchema.optional(),
  verdict: rubricVerdictSchema.optional(),
  ...gradeSchema.shape,
});
export type Trial = z.output<typeof trialSchema>;

/** A source as it was when its case was last sound. */
export const sourceRecordSchema = z.object({
  doc: z.string(),
  path: z.string(),
  hash: z.string(),
  /** For each fact in `must_contain`, how many passages held it. */
  facts: z.array(z.int()),
});
export type SourceRecord = z.output<typeof sourceRecordSchema>;

export const caseRunSchema = z.object({
  case: storedCaseSchema,
  hash: z.string(),
  /** Only `counted` cases enter the rate and the gate. A promoted case is `new` until it first passes. */
  standing: z.enum(['counted', 'new', 'stale']),
  /** Why it is stale, or bound to fail. */
  note: z.string().optional(),
  /** Its source changed in a way that makes it stale if it fails. */
  inDoubt: z.boolean().optional(),
  sources: z.array(sourceRecordSchema),
  audiences: audiencesSchema,
  privateWording: z.boolean(),
  rechecks: z.array(trialSchema),
  trials: z.array(trialSchema),
});
export type CaseRun = z.output<typeof caseRunSchema>;

/** An eval run without its cases, which are stored apart. */
export const runSettingsSchema = z.object({
  id: z.string(),
  /** Empty for a run made by hand, else `report <slot>` or `compare <id>`. */
  label: z.string(),
  build: buildSchema,
  grader: z.object({ version: z.int(), judge: z.string().optional() }),
  trialsPerCase: z.int(),
  whole: z.boolean(),
  day: z.string(),
  startedAt: z.number(),
  finishedAt: z.number().optional(),
  /** Why it ended early. */
  stopped: z.string().optional(),
});

export interface EvalRun extends z.output<typeof runSettingsSchema> {
  cases: CaseRun[];
}

export const isGraded = ({ status }: Grade): boolean => status === 'pass' || status === 'fail';

export const tallyOf = (trials: Trial[]): Tally => ({
  passed: trials.filter(({ status }) => status === 'pass').length,
  graded: trials.filter(isGraded).length,
});

export const alwaysPasses = (trials: Trial[]): boolean =>
  trials.some(isGraded) && trials.every(({ status }) => status !== 'fail');
export const alwaysFails = (trials: Trial[]): boolean =>
  trials.some(isGraded) && trials.every(({ status }) => status !== 'pass');

export const describeGrade = ({ status, bucket, reasons }: Grade): string =>
  [status, bucket && BUCKETS[bucket], reasons.join('; ')].filter(Boolean).join(': ');
