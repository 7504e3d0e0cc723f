import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/support/package.ts';
import { folder } from '../harness.ts';

const run = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd, env: { ...process.env, ANTHROPIC_API_KEY: '' } })).stdout;

const SOURCES = {
  'a tarball': async (dir: string) =>
    join(dir, (await run(packagePath(''), 'npm', 'pack', '--silent', '--pack-destination', dir)).trim()),
  // This installs the last commit, not the working tree.
  'a git URL': async () => `git+${pathToFileURL(packagePath(''))}`,
};

test.each(Object.entries(SOURCES))(
  'installs from %s in an empty folder, and runs there',
  { timeout: 1_200_000 },
  async (_, source) => {
    const dir = folder({ 'package.json': '{}' });
    await run(dir, 'npm', 'install', await source(dir));
    const policybot = (...args: string[]) => run(dir, join(dir, 'node_modules/.bin/policybot'), ...args);
    await policybot('init', '--sample');
    expect(await policybot('ask', 'Can I expense a client dinner including wine?')).toContain('£75');
    expect(JSON.parse(await policybot('eval', '--json')).cases).toHaveLength(40);
  },
);
