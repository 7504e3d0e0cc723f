import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/support/package.ts';
import { cli, type Files, folder, HANDBOOK, jsonLines } from '../harness.ts';

/** The built package, with a better-sqlite3 whose install script has not run. */
function unbuiltInstall(files: Files): string {
  const dir = realpathSync(folder({ ...HANDBOOK, ...files }));
  const sqlite = 'node_modules/better-sqlite3';
  mkdirSync(join(dir, sqlite), { recursive: true });
  for (const path of ['package.json', 'dist', 'assets', `${sqlite}/package.json`, `${sqlite}/lib`])
    cpSync(packagePath(path), join(dir, path), { recursive: true });
  for (const name of readdirSync(packagePath('node_modules')).filter((name) => name !== 'better-sqlite3'))
    symlinkSync(packagePath(`node_modules/${name}`), join(dir, 'node_modules', name));
  return dir;
}

test.each<[string, Files]>([
  ['is missing', {}],
  ['was not built for this Node', { 'node_modules/better-sqlite3/build/Release/better_sqlite3.node': 'foreign' }],
])('a SQLite binary that %s gets its remedy', (fault, files) => {
  const cwd = unbuiltInstall(files);
  for (const command of [['ask', 'meal cap'], ['doctor']]) {
    const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/bin/main.js', ...command], { cwd, env: {} });
    const said = `${stdout}${stderr}`;
    expect(status).toBe(2);
    for (const part of [fault, `cd "${cwd}"`, 'npm rebuild better-sqlite3']) expect(said).toContain(part);
    expect(said.split('\n').length).toBeLessThan(9);
  }
});

test('a user whom the system has no name for can set a baseline', async () => {
  const dir = folder({
    ...HANDBOOK,
    'evals/cases.jsonl': jsonLines({ id: 'cap', question: 'Meal cap in London?', must_contain: ['£55'] }),
    'nameless.cjs': `require('node:os').userInfo = () => { throw new Error('uv_os_get_passwd returned ENOENT'); };`,
  });
  await cli(dir, ['eval']);
  const set = await cli(dir, ['baseline', 'set', '--json'], { env: { NODE_OPTIONS: '--require ./nameless.cjs' } });
  expect(set.json().set_by).toBe(`uid ${process.getuid?.()}`);
});
