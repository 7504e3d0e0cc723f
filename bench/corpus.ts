import { cpSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { isDocument } from '../src/policies/readers/read.ts';
import { packagePath } from '../src/support/package.ts';
import { scratch } from './tools.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    policies: { type: 'string', default: packagePath('policies') },
    questions: { type: 'string', default: packagePath('evals/cases.jsonl') },
  },
});

export const partsWanted = positionals;
export const handbook = resolve(values.policies);
export const documentCount = readdirSync(handbook, { recursive: true, encoding: 'utf8' }).filter(isDocument).length;
export const questions: string[] = readJsonLines(values.questions).map(({ fields }: any) => fields.q);
export const questionAt = (index: number) => questions[index % questions.length]!;

/** The handbook so many times over. Every word is then that much commoner, which is the worst case for search. */
export function copiesOfHandbook(times: number): string {
  const dir = scratch();
  for (let copy = 0; copy < times; copy++) cpSync(handbook, join(dir, `copy-${copy}`), { recursive: true });
  return dir;
}
