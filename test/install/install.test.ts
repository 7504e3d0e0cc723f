import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packagePath, readPackageFile, VERSION } from '../../src/support/package.ts';
import { folder } from '../harness.ts';

const GIT_URL = 'git+https://YOUR-GIT-HOST/policybot.git';
const TARBALL = `path/to/policybot-${VERSION}.tgz`;
const TIMEOUT = { timeout: 1_200_000 };

const shell = async (cwd: string, script: string) =>
  (await promisify(execFile)('sh', ['-ec', script], { cwd, env: { ...process.env, ANTHROPIC_API_KEY: '' } })).stdout;

/** The block of commands in the setup guide that holds this line. */
function documented(line: string): string {
  const blocks = readPackageFile('docs/setup.md').split('```sh\n').slice(1);
  const found = blocks.map((block) => block.split('```')[0]).find((block) => block?.split('\n').includes(line));
  if (!found) throw new Error(`docs/setup.md does not say "${line}"`);
  return found;
}

async function expectToRun(dir: string): Promise<void> {
  const policybot = (args: string) => shell(dir, `npx --no policybot ${args}`);
  await policybot('init --sample');
  expect(await policybot('ask "Can I expense a client dinner including wine?"')).toContain('£75');
  expect(JSON.parse(await policybot('eval --json')).cases).toHaveLength(40);
}

test('installs from a tarball as the guide says, and runs there', TIMEOUT, async () => {
  const [packed, dir] = [folder({}), folder({})];
  await shell(packagePath(''), `npm pack --pack-destination "${packed}"`);
  const tarball = join(packed, `policybot-${VERSION}.tgz`);
  await shell(dir, documented(`npm install ${TARBALL}`).replace(TARBALL, `"${tarball}"`));
  await expectToRun(dir);
});

// This installs the last commit, not the working tree.
test('installs from git as the guide says, and runs there', TIMEOUT, async () => {
  const dir = folder({});
  await shell(dir, documented(`npm install ${GIT_URL}`).replace(GIT_URL, `"git+${pathToFileURL(packagePath(''))}"`));
  await expectToRun(dir);
});
