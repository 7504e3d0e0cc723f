import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { count, percent } from '../support/text.ts';
import { readYamlFile } from '../support/yaml.ts';
import type { Summary } from './summary.ts';

const shareSchema = z.preprocess(
  (value) => (typeof value === 'string' && value.endsWith('%') ? Number(value.slice(0, -1)) / 100 : value),
  z.number().min(0).max(1, 'write a share such as 0.85, or 85%'),
);

const thresholdSchema = z.strictObject({
  pass_rate: shareSchema.default(0.85),
  adversarial_wrong_answers: z.int().min(0).default(0),
  median_calls_under: z.number().positive().default(5),
});

export type Threshold = z.output<typeof thresholdSchema>;

export const USUAL_THRESHOLD = thresholdSchema.parse({});

export async function readThreshold(evalsDir: string): Promise<Threshold> {
  const path = ['threshold.yml', 'threshold.yaml'].map((name) => join(evalsDir, name)).find(existsSync);
  return path ? readYamlFile(path, thresholdSchema) : USUAL_THRESHOLD;
}

/** Each way in which a run falls short. Empty when the threshold holds. */
export function shortfalls({ passRate, confidentlyWrong, medianCalls }: Summary, threshold: Threshold): string[] {
  return [
    passRate !== null &&
      passRate < threshold.pass_rate - 1e-9 &&
      `the pass rate is under ${percent(threshold.pass_rate)}`,
    confidentlyWrong.length > threshold.adversarial_wrong_answers &&
      `${count(confidentlyWrong.length, 'trick question')} got a confident wrong answer`,
    medianCalls >= threshold.median_calls_under &&
      `a typical question takes ${medianCalls} model calls, not under ${threshold.median_calls_under}`,
  ].filter((shortfall) => typeof shortfall === 'string');
}
