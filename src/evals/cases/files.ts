import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { problemWithQuestion } from '../../conversations/answer.ts';
import { describeIssues, InputError } from '../../support/errors.ts';
import { didYouMean, keyName } from '../../support/text.ts';
import { type FileRecord, readRecords } from './formats.ts';
import { askingKey, type Case, caseShape, checksSomething } from './schema.ts';

const MAX_FILE_BYTES = 20 * 2 ** 20;
const CASE_FILE = /\.(jsonl|ndjson|json|ya?ml|csv|tsv|xlsx?)$/i;
const NOT_CASES =
  /(^|[\\/])(\.|~\$|threshold\.ya?ml$|baseline[^\\/]*\.json$|approved-answers\.json$|calibration[\\/])/i;

const OTHER_NAMES = new Map([
  ['question', 'q'],
  ['date', 'on'],
  ['turns', 'history'],
  ['expected_outcome', 'outcome'],
  ['input.prompt', 'q'],
  ['expected.contains', 'must_contain'],
  ['expected.not_contains', 'must_not_contain'],
  ['expected.error_type', 'outcome'],
]);
const NOTES = ['name', 'description', 'notes', 'tags'];
const ABOUT_THE_ASKER = ['country', 'worker_type', 'audience', 'on', 'date', 'history'];
const KEYS = Object.keys(caseShape.shape);

const mapping = z.record(z.string(), z.unknown());

/** One flat set of keys, from a line, a row or a task with `input` and `expected`. */
function flatten({ where, fields }: FileRecord): Record<string, unknown> {
  const flat: Record<string, unknown> = {};
  const background: string[] = [];
  const entriesOf = (value: unknown, what: string) => {
    const parsed = mapping.safeParse(value);
    if (!parsed.success) throw new InputError(`${where}: ${what} should be a set of keys and values`);
    return Object.entries(parsed.data).map(([key, field]) => [keyName(key), field] as const);
  };
  const put = (path: string, value: unknown): void => {
    const key = OTHER_NAMES.get(path) ?? path.replace(/^(input|expected)\./, '');
    if (key === 'input' || key === 'expected') {
      for (const [inner, field] of entriesOf(value, key)) put(`${key}.${inner}`, field);
    } else if (key === 'context') {
      const entries = typeof value === 'string' ? [] : entriesOf(value ?? {}, 'context');
      if (typeof value === 'string' && value.trim()) background.push(value.trim());
      for (const [inner, field] of entries) {
        if (ABOUT_THE_ASKER.includes(inner)) put(inner, field);
        else background.push(`${inner}: ${typeof field === 'string' ? field : JSON.stringify(field)}`);
      }
    } else if (!KEYS.includes(key) && !NOTES.includes(key)) {
      throw new InputError(`${where}: unknown key "${path}".${didYouMean(path, [...KEYS, ...OTHER_NAMES.keys()])}`);
    } else if (key in flat) throw new InputError(`${where}: "${key}" is given twice`);
    else if (KEYS.includes(key) && value !== '' && value !== null && value !== undefined) flat[key] = value;
  };
  for (const [key, value] of entriesOf(fields, 'a case')) put(key, value);
  if (typeof flat.q === 'string' && flat.q.trim() && background.length) flat.q = [flat.q, ...background].join('\n');
  return flat;
}

function caseFrom(record: FileRecord): Case {
  const parsed = caseShape.safeParse(flatten(record));
  if (!parsed.success) throw new InputError(`${record.where}: ${describeIssues(parsed.error)}`);
  const item = parsed.data;
  const problem = item.outcome !== 'validation_error' && problemWithQuestion(item.q);
  if (problem)
    throw new InputError(
      `${record.where}: case "${item.id}" has ${item.q ? 'too long a question' : 'no question'}, so it must expect validation_error`,
    );
  if (!checksSomething(item))
    throw new InputError(
      `${record.where}: case "${item.id}" checks nothing. Add must_contain, must_cite or an outcome.`,
    );
  return item;
}

export function caseFilesIn(path: string): string[] {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => CASE_FILE.test(name) && !NOT_CASES.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Every case or none: a rate over the files that happened to parse would mislead. */
export async function readCaseFiles(paths: string[]): Promise<Case[]> {
  const cases: Case[] = [];
  const seen = new Map<string, string>();
  const claim = (key: string, where: string, problem: string) => {
    const first = seen.get(key);
    if (first) throw new InputError(`${where}: ${problem} (first at ${first})`);
    seen.set(key, where);
  };
  for (const path of paths) {
    if (statSync(path).size > MAX_FILE_BYTES)
      throw new InputError(`${path} is larger than the limit of 20 MB for a case file.`);
    for (const record of await readRecords(path)) {
      const item = caseFrom(record);
      claim(`id ${item.id}`, record.where, `duplicate id "${item.id}"`);
      claim(askingKey(item), record.where, `case "${item.id}" is the same question from the same asker, twice`);
      cases.push(item);
    }
  }
  return cases;
}
