import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSuite } from '../src/evals/cases/suite.ts';
import { runEval } from '../src/evals/runner.ts';
import { packagePath } from '../src/support/package.ts';
import { percent } from '../src/support/text.ts';
import { simulate } from '../test/evals/simulation.ts';
import { benchProject, ms, printTable, runCommand, scratch } from './tools.ts';

/** With a one-line handbook the agent costs next to nothing, and what it does cost is counted against us. */
async function cpuPerTrial(cases: number): Promise<string> {
  const dir = scratch();
  for (const name of ['policies', 'evals']) mkdirSync(join(dir, name));
  writeFileSync(join(dir, 'policies/a.md'), 'Nothing.');
  const lines = Array.from({ length: cases }, (_, index) =>
    JSON.stringify({ id: `c${index}`, q: `q${index}`, must_contain: ['find'], must_not_contain: ['5 days'] }),
  );
  writeFileSync(join(dir, 'evals/a.jsonl'), lines.join('\n'));
  const { bot, evalsDir, evalOptions } = await benchProject({}, {}, dir);
  const before = process.cpuUsage();
  await runEval(bot, await loadSuite(bot, { evalsDir }), evalOptions);
  const { user, system } = process.cpuUsage(before);
  return `${((user + system) / 1000 / (cases * 3)).toFixed(2)} ms`;
}

export async function evals(): Promise<void> {
  const dir = scratch();
  const shipped = () =>
    runCommand(dir, ['eval', '--policies', packagePath('policies'), '--evals', packagePath('evals')]).ms;
  const [first = 0, ...later] = Array.from({ length: 8 }, shipped);
  printTable(
    'Evals',
    ['Measure', ''],
    [
      ['The shipped suite, keyless, 40 × 3 (whole command)', ms(later)],
      ['The same, building the index first', ms([first])],
      ['CPU per stored trial, 2,000 × 3', await cpuPerTrial(2000)],
      ['CPU per stored trial, 20,000 × 3', await cpuPerTrial(20_000)],
      ...[40, 200, 500].map((cases) => [
        `False alarms at ${cases} cases, 4,000 rounds`,
        percent(simulate({ cases, broken: 0, rounds: 4000 }), 1),
      ]),
      ['Two broken cases of 40 caught', percent(simulate({ cases: 40, broken: 2, rounds: 4000 }), 1)],
    ],
  );
}
