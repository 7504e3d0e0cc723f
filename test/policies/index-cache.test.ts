import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/support/package.ts';
import { bytesIn, cli, folder, HANDBOOK, open, writeFiles } from '../harness.ts';
import { emptyWorkspace } from '../slack/workspace.ts';

const indexesIn = (dir: string) => readdirSync(join(dir, 'data')).filter((name) => /^index-.*\.db$/.test(name));

/** A copy of policybot in another place, whose code and libraries a test may change. */
function copyOfPolicybot() {
  const root = folder({});
  for (const name of ['src', 'assets', 'build.mjs', 'package.json']) {
    cpSync(packagePath(name), join(root, name), { recursive: true });
  }
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync(packagePath('node_modules'))) {
    symlinkSync(packagePath(`node_modules/${name}`), join(root, 'node_modules', name));
  }
  const main = join(root, 'dist/bin/main.js');
  const build = () => execFileSync(process.execPath, ['build.mjs'], { cwd: root });
  build();
  return {
    main,
    index: (dir: string) => execFileSync(process.execPath, [main, 'policies'], { cwd: dir, env: {} }),
    edit(path: string, before: string, after: string) {
      const text = readFileSync(join(root, path), 'utf8');
      expect(text).toContain(before);
      writeFiles(root, { [path]: text.replace(before, after) });
      build();
    },
    install(library: string, version: string) {
      const path = join(root, 'node_modules', library);
      rmSync(path);
      cpSync(packagePath(`node_modules/${library}`), path, { recursive: true });
      const manifest = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
      writeFiles(path, { 'package.json': JSON.stringify({ ...manifest, version }) });
    },
  };
}

test('a change to the indexer or its libraries replaces the index, and no other change does', async () => {
  const dir = folder();
  const copy = copyOfPolicybot();
  await cli(dir, ['policies']);
  const rebuilds = () => {
    const [before] = indexesIn(dir);
    copy.index(dir);
    expect(indexesIn(dir)).toHaveLength(1);
    return indexesIn(dir)[0] !== before;
  };
  copy.edit('package.json', '"version": "', '"version": "9');
  copy.edit('src/store/migrations.ts', 'CREATE TABLE', 'CREATE  TABLE');
  copy.edit('src/policies/search/rank.ts', 'SATURATION = ', 'SATURATION = 1 + ');
  copy.edit('src/policies/readers/read.ts', 'import', '// A comment.\nimport');
  copy.install('commander', '99.0.0');
  expect(rebuilds()).toBe(false);

  copy.edit('src/policies/readers/pdf/document.ts', 'UnreadableFile(', "UnreadableFile('sorry, ' + ");
  expect(rebuilds()).toBe(true);
  copy.edit('src/policies/indexing/lines.ts', 'PASSAGE_CHARS = ', 'PASSAGE_CHARS = 1 + ');
  expect(rebuilds()).toBe(true);
  copy.edit('src/policies/search/terms.ts', 'a an the', 'a an');
  expect(rebuilds()).toBe(true);
  copy.install('stemmer', '99.0.0');
  expect(rebuilds()).toBe(true);
});

test('a superseded index stays while a process has it open, and then goes with its text', async () => {
  const dir = folder({ ...HANDBOOK, 'policies/old.md': 'Xylophones are banned.' });
  const upgraded = copyOfPolicybot();
  upgraded.install('stemmer', '99.0.0');
  const { library } = (await open(dir)).bot;
  rmSync(join(dir, 'policies/old.md'));
  upgraded.index(dir);
  expect(indexesIn(dir)).toHaveLength(2);
  expect(library.shelf({ audiences: [] }, '2027-01-01').read('old')).toHaveLength(1);

  library.index.close();
  writeFiles(dir, { 'data/index-0123456789ab.db': 'Xylophones, damaged and named as in release 0.1.0. '.repeat(9) });
  upgraded.index(dir);
  expect(indexesIn(dir)).toHaveLength(1);
  expect(bytesIn(join(dir, 'data'))).not.toMatch(/xylophon/i);
});

test("another folder's index is left alone", async () => {
  const dir = folder({ ...HANDBOOK, 'drafts/gym.md': 'The gym is free.' });
  await cli(dir, ['policies']);
  await cli(dir, ['policies', '--policies', 'drafts']);
  expect(indexesIn(dir)).toHaveLength(2);
});

test('a bot whose indexer is upgraded under it logs that it needs a restart', async () => {
  const { slack, dir, env } = await emptyWorkspace();
  const copy = copyOfPolicybot();
  const bot = spawn(process.execPath, [copy.main, 'serve'], { cwd: dir, env });
  onTestFinished(() => void bot.kill('SIGKILL'));
  let log = '';
  bot.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  await slack.until(() => slack.connected, 20_000);
  copy.install('stemmer', '99.0.0');
  appendFileSync(join(dir, 'policies/travel.md'), 'Trains are preferred.');
  await vi.waitUntil(() => log.includes('RestartNeeded'), 20_000);
  expect(indexesIn(dir)).toHaveLength(1);
});

test('an unchanged folder is opened without a parser or a second process', async () => {
  const dir = folder({ ...HANDBOOK, 'policies/catalog.yml': 'travel.md: {countries: GB}' });
  const used = async () => {
    const { err } = await cli(dir, ['policies'], { env: { NODE_DEBUG: 'esm,child_process' } });
    return ['/node_modules/yaml/', '/node_modules/markdown-it/', 'bin/worker.js'].filter((part) => err.includes(part));
  };
  expect(await used()).toEqual(['bin/worker.js']);
  expect(await used()).toEqual([]);
});
