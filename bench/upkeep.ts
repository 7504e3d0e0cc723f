import { execFile } from 'node:child_process';
import { renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { answerQuestion } from '../src/conversations/answer.ts';
import { saveExchange } from '../src/conversations/threads.ts';
import { saveRun } from '../src/runs/runs.ts';
import { DAY_MS } from '../src/support/dates.ts';
import { handbook, questions } from './corpus.ts';
import { launch, type Running } from './launch.ts';
import { benchProject, MAIN, ms, printTable, scratch } from './tools.ts';

const realNow = Date.now;
const RUNS = 1_100_000;
/** One day more than is kept, so that the bot has text to expire when it starts. */
const DAYS_OF_TEXT = 91;
const EVENT_EVERY_MS = 50;
/** From the bot's start to its nightly scrub. */
const SCRUB_AFTER_MS = 30_000;

/** A data folder after a year of 3,000 questions a day from 1,000 people. */
async function yearOfUse(): Promise<string> {
  const { bot, dataDir } = await benchProject({ policies: handbook });
  const samples = await Promise.all(
    questions.map((question) =>
      answerQuestion(bot, { question, source: 'slack', access: { audiences: [] }, profile: {} }),
    ),
  );
  const now = Date.now();
  function add(index: number): void {
    const age = (1 - index / RUNS) * 365 * DAY_MS;
    const at = Math.round(now - age);
    const id = `${at.toString(36)}${index}`;
    const run = { ...samples[index % samples.length]!, id, at };
    const hasText = age < DAYS_OF_TEXT * DAY_MS;
    saveRun(bot.db, hasText ? run : { ...run, text: undefined });
    if (!hasText) return;
    const asker = `UOLD${index % 1000}`;
    saveExchange(bot.db, { run_id: id, at, asker, channel: `D${asker}`, thread: null, question_ts: id }, []);
  }
  for (let first = 0; first < RUNS; first += 10_000)
    bot.db.write(() => Array.from({ length: 10_000 }, (_, offset) => add(first + offset)));
  bot.db.close();
  bot.library.index.close();
  return dataDir;
}

/** Sets our clock, by which Slack signs, to just before the nearest 03:43. Returns the Node option that sets the bot's. */
function clockBeforeScrub(): string {
  const ahead = (Date.UTC(1970, 0, 1, 3, 43) - SCRUB_AFTER_MS - Date.now()) % DAY_MS;
  const shift = ahead < -DAY_MS / 2 ? ahead + DAY_MS : ahead;
  Date.now = () => realNow() + shift;
  const code = `const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...given) { super(...(given.length ? given : [Real.now() + ${shift}])); }
      static now() { return Real.now() + ${shift}; }
    };`;
  return `--import=data:text/javascript,${encodeURIComponent(code)}`;
}

/** Asks at a steady pace for as long as the work lasts. */
async function acksDuring({ ask }: Running, work: Promise<unknown>) {
  const started = performance.now();
  const deliveries = [];
  const done = work.then(() => 'done');
  do deliveries.push(ask());
  while (!(await Promise.race([done, setTimeout(EVENT_EVERY_MS)])));
  const seconds = (performance.now() - started) / 1000;
  const results = await Promise.all(deliveries);
  if (results.some(({ acked }) => !acked)) throw new Error('An event got no ack.');
  const times = results.map((delivery) => delivery.ms);
  return [`${seconds.toFixed(0)} s`, times.length, ms(times, 0.99), ms(times, 1)];
}

/** Someone asks and deletes their question, once a second, for as long as the work lasts. */
async function deletingDuring({ people }: Running, work: Promise<unknown>): Promise<void> {
  const done = work.then(() => 'done');
  for (let isDone = false; !isDone; ) {
    const message = await people[0]!.dm('What is the hotel cap?');
    isDone = !!(await Promise.race([done, setTimeout(1000)]));
    await people[0]!.remove(message);
  }
}

export async function upkeep(): Promise<void> {
  const dataDir = await yearOfUse();
  const gigabytes = statSync(join(dataDir, 'policybot.db')).size / 1e9;
  const running = await launch('ours', {
    settings: 'time_zone: UTC',
    env: { NODE_OPTIONS: clockBeforeScrub() },
    prepare: (dir) => renameSync(dataDir, join(dir, 'data')),
  });
  const command = (...args: string[]) => promisify(execFile)(process.execPath, [MAIN, ...args], { cwd: running.dir });
  const scrubbed = running.logs('scrub.done');
  const chores = {
    "The start, and expiring a day's text": () => running.logs('text.expired'),
    'Waiting for the nightly scrub, and the scrub': () => scrubbed,
    '`backup`, with a deletion each second': () => deletingDuring(running, command('backup', join(scratch(), 'a.db'))),
    '`forget`': () => command('forget', 'UOLD7'),
    Nothing: () => setTimeout(10_000),
  };
  const rows = [];
  for (const [name, start] of Object.entries(chores)) rows.push([name, ...(await acksDuring(running, start()))]);
  await running.stop();
  Date.now = realNow;
  printTable(`Acks after a year (${gigabytes.toFixed(1)} GB)`, ['During', 'Took', 'Events', 'p99', 'Slowest'], rows);
}
