import type { Outcome } from '../agent/types.ts';
import type { Audiences, Build } from '../runs/runs.ts';
import type { Case } from './cases/schema.ts';
import type { SourceRecord } from './cases/stale.ts';
import type { Tally } from './statistics/rates.ts';

export const BUCKETS = {
  not_retrieved: 'the right document was never retrieved',
  not_cited: 'it was retrieved and not cited',
  wrong_fact: 'a fact is missing or wrong',
  declined: 'it declined',
  capped: 'it was capped',
} as const;
export type Bucket = keyof typeof BUCKETS;

/** What a trial's run did: enough to grade it again without its trace. */
export interface Observation {
  runId?: string;
  outcome: Outcome | 'validation_error';
  stop: 'self' | 'capped';
  text: string;
  cited: string[];
  retrieved: string[];
  audiences: Audiences;
  calls: number;
  steps: number;
  handoffs: number;
  searches: number;
  /** Searches that returned none of the documents that the case must cite. */
  fruitlessSearches: number;
  rejectedDrafts: number;
  tokens: number;
  cost: number;
  ms: number;
}

export interface RubricVerdict {
  judge: string;
  pass: boolean;
  explanation: string;
  cost: number;
}

export interface Grade {
  /** An `error` is not the build's fault, and `skipped` lacks a judge: neither counts. */
  status: 'pass' | 'fail' | 'error' | 'skipped';
  reasons: string[];
  bucket?: Bucket;
  /** A confident wrong answer. Declining is not one, nor is being too long. */
  misleads?: boolean;
}

export interface Trial extends Grade {
  /** From 1. Numbers past the run's trial count are rechecks of a suspected break. */
  number: number;
  seen?: Observation;
  verdict?: RubricVerdict;
}

export interface CaseRun {
  case: Case;
  hash: string;
  /** Only `counted` cases enter the rate and the gate. A promoted case is `new` until it first passes. */
  standing: 'counted' | 'new' | 'stale';
  /** Why it is stale, or bound to fail. */
  note?: string;
  /** Its source changed in a way that makes it stale if it fails. */
  inDoubt?: boolean;
  sources: SourceRecord[];
  audiences: Audiences;
  privateWording: boolean;
  trials: Trial[];
  rechecks: Trial[];
}

export interface EvalRun {
  id: string;
  /** Empty for a run made by hand, else `report <slot>` or `compare <id>`. */
  label: string;
  build: Build;
  grader: { version: number; judge?: string };
  trialsPerCase: number;
  whole: boolean;
  day: string;
  startedAt: number;
  finishedAt?: number;
  /** Why it ended early. */
  stopped?: string;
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
