import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { schemaPage, TABLES } from '../scripts/schema-page.ts';
import { packagePath, readPackageFile } from '../src/support/package.ts';

const sources = readdirSync(packagePath('src'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts') && !path.endsWith('migrations.ts'))
  .map((path) => ({ path, folder: path.split('/')[0], code: readPackageFile(`src/${path}`) }));

const filesMatching = (pattern: RegExp) => sources.filter(({ code }) => pattern.test(code));

test('the schema page is true', () => expect(schemaPage()).toMatchFileSnapshot('../docs/schema.md'));

test('each table is written by its own folder alone', () => {
  for (const [table, [owner]] of Object.entries(TABLES)) {
    const writers = filesMatching(new RegExp(`(INTO|UPDATE|DELETE FROM) ${table}\\b`)).map(({ folder }) => folder);
    expect([table, ...new Set(writers)]).toEqual([table, owner]);
  }
});

test('runs are read in SQL by their own folder alone', () => {
  const readers = filesMatching(/(FROM|JOIN) (runs|spans|run_questions|run_texts)\b/);
  expect([...new Set(readers.map(({ folder }) => folder))]).toEqual(['runs']);
});

test('only a trace calls a model', () => {
  const callers = filesMatching(/claude\??\.call\(/).filter(({ folder }) => folder !== 'claude');
  expect(callers.map(({ path }) => path)).toEqual(['traces/trace.ts']);
});
