import { cpSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openDatabase } from '../src/store/open.ts';
import { groupBy, quantile } from '../src/support/lists.ts';
import { packagePath } from '../src/support/package.ts';
import { callsTools, fails, startClaude } from '../test/servers/claude/index.ts';
import { faultRun } from '../test/slack/chaos.ts';
import { questionAt } from './corpus.ts';
import { launch, type Running } from './launch.ts';
import { ms, printTable, scratch, timeEach } from './tools.ts';

const ROUNDS = 3;

async function paced({ ask }: Running, events: number): Promise<number[]> {
  const started = performance.now();
  const deliveries = [];
  for (let index = 0; index < events; index++) {
    await setTimeout(started + index * 10 - performance.now());
    deliveries.push(ask());
  }
  return (await Promise.all(deliveries)).map((delivery) => (delivery.acked ? delivery.ms : Number.POSITIVE_INFINITY));
}

/** A report is due at the start, on a suite long enough to outlast the measurement. */
const DURING_EVAL = {
  settings: 'report: { channel: CREPORT }\nevals: { trials: 100 }',
  prepare(dir: string) {
    const cases = Array.from({ length: 400 }, (_, index) =>
      JSON.stringify({ id: `c${index}`, q: `${questionAt(index)} ${index}`, must_contain: ['x'] }),
    );
    cpSync(packagePath('evals/threshold.yml'), join(dir, 'evals/threshold.yml'));
    writeFileSync(join(dir, 'evals/a.jsonl'), cases.join('\n'));
    const db = openDatabase(join(dir, 'data'));
    db.run("INSERT INTO report_slots VALUES ('2000-01-03', 0)");
    db.close();
  },
};

function touchEveryFile({ dir }: Running): void {
  const policies = join(dir, 'policies');
  for (const name of readdirSync(policies, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(policies, name), new Date(), new Date());
}

export async function acks(): Promise<void> {
  const setups = {
    'bare Bolt': () => launch('bare'),
    policybot: () => launch('ours'),
    'policybot, during an eval': () => launch('ours', DURING_EVAL),
    'policybot, during a re-index': () => launch('ours'),
  };
  const results: { name: string; p50: number; p99: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, start] of Object.entries(setups)) {
      const running = await start();
      await paced(running, 300);
      if (name.includes('re-index')) touchEveryFile(running);
      const times = await paced(running, 1000);
      results.push({ name, p50: quantile(times, 0.5), p99: quantile(times, 0.99) });
      await running.stop();
    }
  }
  const byName = [...groupBy(results, ({ name }) => name)];
  const p99Of = (rounds: typeof results) =>
    quantile(
      rounds.map(({ p99 }) => p99),
      0.5,
    );
  const rows = byName.map(([name, rounds]) => [
    name,
    ms(rounds.map(({ p50 }) => p50)),
    ms([p99Of(rounds)]),
    `${(p99Of(rounds) / p99Of(byName[0]![1])).toFixed(1)}×`,
  ]);
  printTable(
    `Ack at 100 questions a second (median of ${ROUNDS} rounds of 1,000)`,
    ['', 'p50', 'p99', 'p99 ratio'],
    rows,
  );
}

export async function answers(): Promise<void> {
  const one = await launch('ours');
  let onPost = () => {};
  one.slack.onCall(({ method }) => method === 'chat.postMessage' && onPost());
  const roundTrip = () => Promise.all([new Promise<void>((resolve) => (onPost = resolve)), one.ask()]);
  const times = await timeEach(Array.from({ length: 500 }), roundTrip);
  await one.stop();

  const claude = await startClaude(
    async ({ model }) =>
      model.includes('haiku') ? fails(529) : setTimeout(2000, callsTools({ name: 'decline', input: {} })),
    { record: false },
  );
  const many = await launch('ours', { env: { ANTHROPIC_API_KEY: claude.apiKey, ANTHROPIC_BASE_URL: claude.url } });
  const started = performance.now();
  const deliveries = await Promise.all(Array.from({ length: 1000 }, many.ask));
  await many.answered();
  const seconds = (performance.now() - started) / 1000;
  await setTimeout(3000);
  const perPerson = [...groupBy(many.slack.botMessages(), ({ channel }) => channel).values()];
  await Promise.all([many.stop(), claude.close()]);
  printTable(
    'Answers',
    ['Measure', ''],
    [
      ['Event to posted answer, keyless: p50, p95', `${ms(times)}, ${ms(times, 0.95)}`],
      ['1,000 at once with a 2 s model: acked in time', deliveries.filter(({ acked }) => acked).length],
      [
        '  slowest ack',
        ms(
          deliveries.map((delivery) => delivery.ms),
          1,
        ),
      ],
      ['  answered exactly once', perPerson.filter(({ length }) => length === 1).length],
      ['  all answered after', `${seconds.toFixed(0)} s`],
    ],
  );
}

export async function memory(): Promise<void> {
  const rows = [];
  for (const bot of ['bare', 'ours'] as const) {
    const running = await launch(bot);
    const readings = [running.megabytes()];
    for (let batch = 1; batch <= 2500; batch++) {
      await Promise.all(Array.from({ length: 20 }, running.ask));
      await running.answered();
      if (batch % 500 === 0) readings.push(running.megabytes());
    }
    rows.push([bot === 'bare' ? 'bare Bolt' : 'policybot', ...readings]);
    await running.stop();
  }
  printTable(
    'Resident memory in MB, after so many questions, 20 at a time',
    ['', '0', '10,000', '20,000', '30,000', '40,000', '50,000'],
    rows,
  );
}

export async function faults(): Promise<void> {
  const result = await faultRun({ dir: scratch(), events: 2000, kills: 50, seed: 1 });
  printTable('2,000 events with faults and 50 kills', Object.keys(result), [Object.values(result)]);
  if (result.unanswered + result.answeredTwice + result.signalsLost) process.exitCode = 1;
}
