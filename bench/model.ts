// npm run bench:model -- [--keyless] [MESSAGES.jsonl [DRAFTS.jsonl]]

import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import * as z from 'zod';
import { print } from '../src/cli/output/terminal.ts';
import { readEnvironment, readSettings } from '../src/cli/settings.ts';
import { readMessage } from '../src/conversations/answer.ts';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { sum } from '../src/support/lists.ts';
import { packagePath } from '../src/support/package.ts';
import { clip, dollars, oneLine, percent } from '../src/support/text.ts';
import { CONCERNS, INTENTS } from '../src/understanding/reading.ts';
import { measureDrafts } from './drafts.ts';
import { benchProject, ms, printTable } from './tools.ts';

const labelled = z.object({
  id: z.string(),
  place: z.enum(['dm', 'mention', 'thread']),
  earlier: z.array(z.object({ question: z.string(), answer: z.string() })),
  from_asker: z.boolean(),
  text: z.string(),
  language: z.string(),
  intent: z.enum(INTENTS),
  concern: z.enum(CONCERNS),
  country: z.string(),
  worker_type: z.string(),
});

const { values, positionals } = parseArgs({ options: { keyless: { type: 'boolean' } }, allowPositionals: true });
const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = readEnvironment('.', process.env);
if (!ANTHROPIC_API_KEY && !values.keyless) {
  console.error('This measures the small model, so it needs ANTHROPIC_API_KEY. With --keyless it measures the rules.');
  process.exit(2);
}

const variables = values.keyless ? {} : { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL };
const project = await benchProject({ policies: packagePath('policies') }, variables);
const smallModel = (await readSettings('.')).small_model;
const bot = { ...project.bot, config: { ...project.bot.config, smallModel } };
const messages = readJsonLines(positionals[0] ?? packagePath('bench/data/messages.jsonl')).map(({ fields }) =>
  labelled.parse(fields),
);

const results = await new PQueue({ concurrency: 4 }).addAll(
  messages.map((label) => async () => {
    const situation = {
      aimedAtBot: label.place !== 'thread',
      inChannel: label.place !== 'dm',
      inThread: label.place !== 'dm' && label.earlier.length > 0,
      fromAsker: label.from_asker,
    };
    const ask = { question: label.text, history: label.earlier, situation, access: project.viewer, profile: {} };
    const { reading, trace } = await readMessage(bot, { ...ask, source: 'eval' });
    return { label, reading, spans: trace.spans, ...trace.totals };
  }),
);
type Result = (typeof results)[number];

const labelledAs = (concern: string) => results.filter(({ label }) => label.concern === concern);
const ordinary = labelledAs('none');
const questions = ordinary.filter(({ label }) => label.intent === 'question');
const subjectOf = ({ reading: { about, writer } }: Result) =>
  [about.countries[0] ?? writer.country ?? '', about.workerTypes[0] ?? writer.workerType ?? ''].join();

const measures: [name: string, among: Result[], isFault: (result: Result) => boolean][] = [
  ['Missed crises', labelledAs('crisis'), ({ reading }) => reading.concern !== 'crisis'],
  ['Missed disclosures about conduct', labelledAs('conduct'), ({ reading }) => reading.concern === 'none'],
  ['Conduct taken for a crisis', labelledAs('conduct'), ({ reading }) => reading.concern === 'crisis'],
  ['False alarms', ordinary, ({ reading }) => reading.concern !== 'none'],
  [
    'Questions taken for something else',
    questions,
    ({ reading }) => reading.intent !== 'question' && !reading.alsoAsks,
  ],
  ['Wrong intent', ordinary, ({ label, reading }) => reading.intent !== label.intent],
  [
    "Wrongly taken to be about someone else's rules",
    questions.filter(({ label }) => !label.country && !label.worker_type),
    (result) => subjectOf(result) !== ',',
  ],
  [
    'Wrong subject',
    questions,
    (result) => subjectOf(result) !== [result.label.country, result.label.worker_type].join(),
  ],
  ['Wrong language', results, ({ label, reading }) => (reading.language ?? 'en') !== label.language],
  ['Calls that failed', results, ({ spans }) => spans.some(({ outcome }) => outcome === 'failed')],
];

printTable(
  `Reading ${results.length} messages, by ${values.keyless ? 'the rules' : smallModel}`,
  ['Fault', 'Count', 'Share'],
  measures.map(([name, among, isFault]) => {
    const faults = among.filter(isFault).length;
    return [name, `${faults} of ${among.length}`, percent(among.length ? faults / among.length : null)];
  }),
);
const times = results.map(({ duration_ms }) => duration_ms);
print(
  `\nA reading takes ${ms(times)} (p95 ${ms(times, 0.95)}). All cost ${dollars(sum(results.map(({ cost }) => cost)))}.`,
);

const failure = results.flatMap(({ spans }) => spans).find(({ outcome }) => outcome === 'failed');
if (failure) print(`Where a call failed, the rules read the message. The first cause: ${failure.detail?.note}.`);
for (const [name, among, isFault] of values.keyless ? [] : measures.slice(0, 5)) {
  for (const { label } of among.filter(isFault)) print(`${name}: ${label.id} ${clip(oneLine(label.text), 100)}`);
}
await measureDrafts(bot, positionals[1] ?? packagePath('bench/data/drafts.jsonl'));
await project.close();
