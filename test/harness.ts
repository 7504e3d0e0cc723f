import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { openProject } from '../src/cli/project.ts';
import { type Ask, answerQuestion } from '../src/conversations/answer.ts';
import { documentSources } from '../src/policies/sources/all.ts';
import { packagePath, readPackageFile } from '../src/support/package.ts';
import { indexHere } from './index-here.ts';
import { type Claude, fails, json, type Responder, reads, says, startClaude } from './servers/claude/index.ts';

export type Files = Record<string, string | Uint8Array>;

/** A small handbook whose every figure is different. */
export const HANDBOOK: Files = {
  'policies/leave.md': `---
id: LEAVE
title: Leave Policy
url: https://example.com/leave
owner: People Team (people@example.com)
worker_types: [employee]
---
## 1. Entitlement
Employees get 25 days of annual leave a year, pro rata for part-time work.
## 4. Carry-over
Employees may carry over 5 days of unused leave. Use them by 31 March. Request it on [the portal](https://portal.example.com/leave).
`,
  'policies/contractors.md': `---
id: CONTRACTORS
title: Contractor Handbook
worker_types: [contractor]
---
## 2. Leave
Contractors are not eligible for annual leave or carry-over.
`,
  'policies/travel.md': `---
id: TRAVEL
title: Travel Policy
owner: Finance
---
## Meal cap
| City | Meal cap |
|---|---|
| London | £55 |
| Berlin | €48 |

## Cycling
The cycle to work scheme lends up to £900 for a bicycle.
`,
};

export const ROUTES = { confidential_route: 'the Speak Up line', crisis_route: 'the Night Line' };

/** The fictional company's policies that ship. */
export const samplePolicies = (): Files =>
  Object.fromEntries(
    readdirSync(packagePath('policies')).map((name) => [`policies/${name}`, readPackageFile(`policies/${name}`)]),
  );

export function writeFiles(dir: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

export function folder(files: Files = HANDBOOK, settings?: object): string {
  const dir = mkdtempSync(join(tmpdir(), 'policybot-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeFiles(dir, { ...files, ...(settings && { 'policybot.yml': stringify(settings) }) });
  return dir;
}

export const jsonLines = (...items: object[]) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

/** Every byte under a folder. Another process reads it, since closing a database file here would drop our locks on it. */
export const bytesIn = (dir: string) =>
  execFileSync('find', [dir, '-type', 'f', '-exec', 'cat', '{}', '+'], { encoding: 'latin1', maxBuffer: 2 ** 28 });

export function startCommand(dir: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [packagePath('dist/bin/main.js'), ...args], { cwd: dir, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { out: '', err: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.err += text));
  const done = once(child, 'close').then(([code]) => ({ code, ...output, json: (): any => JSON.parse(output.out) }));
  return { child, output, done };
}

/** Runs the built command, as a user would. */
export function cli(dir: string, args: string[], { env, input }: { env?: NodeJS.ProcessEnv; input?: string } = {}) {
  const { child, done } = startCommand(dir, args, env);
  child.stdin.end(input);
  return done;
}

/** The small model is down unless a test scripts it, and any request that the real API would refuse fails the test. */
export async function localClaude(responder?: Responder) {
  const claude = await startClaude(responder);
  claude.when({ model: 'haiku' }).respondWith(() => fails(529));
  onTestFinished(async () => {
    await claude.close();
    expect(claude.refusals.map(({ message }) => message)).toEqual([]);
  });
  return claude;
}

/** Gives a fitting reply to a reading, a question and a request to judge. */
export async function wellClaude() {
  const claude = await localClaude(({ tools }) =>
    tools ? says('At 9:00.') : json({ explanation: '', verdict: 'pass' }),
  );
  claude.when({ model: 'haiku' }).respondWith(() => reads());
  return claude;
}

export const keyFor = (claude?: Claude) =>
  claude ? { ANTHROPIC_API_KEY: claude.apiKey, ANTHROPIC_BASE_URL: claude.url } : {};

export const mainRequests = (claude: Claude) => claude.requests.filter(({ model }) => !model.includes('haiku'));

/** A project in this process, on real files and real SQLite. */
export async function open(dir: string, { claude, audience }: { claude?: Claude; audience?: string[] } = {}) {
  const project = await openProject({ audience }, { dir, variables: keyFor(claude), now: Date.now });
  onTestFinished(() => project.close());
  const refresh = () => indexHere(project.bot.library.index, documentSources(project));
  await refresh();
  const ask = async (question: string, more: Partial<Ask> = {}) => {
    const run = await answerQuestion(project.bot, {
      question,
      source: 'cli',
      access: project.viewer,
      profile: {},
      ...more,
    });
    return { ...run.text.answer, run, steps: run.spans.map(({ tool, outcome }) => `${tool} ${outcome}`) };
  };
  return { ...project, ask, refresh };
}
