import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { print, styled, table } from '../src/cli/output/terminal.ts';
import { type CommonOptions, openProject } from '../src/cli/project.ts';
import { refreshLibrary } from '../src/policies/indexing/watch.ts';
import { quantile, sum } from '../src/support/lists.ts';
import { packagePath } from '../src/support/package.ts';

const scratchRoot = mkdtempSync(join(tmpdir(), 'policybot-bench-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(scratchRoot, 'run-'));

/** A project with default settings and its own data, whatever the current folder holds. */
export async function benchProject(options: CommonOptions, variables: NodeJS.ProcessEnv = {}, dir = scratch()) {
  const project = await openProject(options, { dir, variables, now: Date.now });
  await refreshLibrary(project.bot.library, project);
  return project;
}

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function timeEach<Item>(items: Item[], work: (item: Item) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (const item of items) times.push(await timed(() => work(item)));
  return times;
}

export const repeat = (times: number, work: () => unknown) => timeEach(Array.from({ length: times }), work);

export const ms = (values: number[], q = 0.5) => `${quantile(values, q).toFixed(quantile(values, q) < 10 ? 2 : 0)} ms`;

export function printTable(title: string, head: string[], rows: (string | number)[][]): void {
  print(`\n${styled('bold', title)}\n${table([head, ...rows.map((row) => row.map(String))])}`);
}

export const MAIN = packagePath('dist/bin/main.js');

/** One command as a whole process: its wall time, and in MB the sum of its own peak memory and its indexer's. */
export function runCommand(dir: string, args: string[]): { ms: number; mb: number } {
  const peaks = join(scratch(), 'peaks');
  const notePeak = `import { appendFileSync } from 'node:fs';
    process.on('exit', () => appendFileSync(${JSON.stringify(peaks)}, ' ' + process.resourceUsage().maxRSS));`;
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [MAIN, ...args], {
    cwd: dir,
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(notePeak)}` },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const ms = performance.now() - started;
  if (status !== 0 && args[0] !== 'doctor') throw new Error(`policybot ${args.join(' ')} exited ${status}: ${stderr}`);
  return { ms, mb: Math.round(sum(readFileSync(peaks, 'utf8').split(' ').map(Number)) / 1024) };
}
