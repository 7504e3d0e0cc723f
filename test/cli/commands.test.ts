import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createProgram } from '../../src/cli/program.ts';
import { settingsSchema } from '../../src/cli/settings.ts';
import { packagePath, readPackageFile } from '../../src/support/package.ts';
import { bytesIn, cli, type Files, folder, HANDBOOK, keyFor, localClaude } from '../harness.ts';
import { cites } from '../servers/claude/index.ts';
import { listen, sendJson } from '../servers/http.ts';

test('init --sample gives a folder that answers without a key, and never overwrites', async () => {
  const dir = folder({ 'policybot.yml': 'contact: Pat' });
  const { slack_app_link } = (await cli(dir, ['init', '--sample', '--json'])).json();
  expect(JSON.parse(new URL(slack_app_link).searchParams.get('manifest_json')!)).toEqual(
    parse(readPackageFile('manifest.yml')),
  );
  expect(readFileSync(join(dir, 'policybot.yml'), 'utf8')).toBe('contact: Pat');

  const answer = (
    await cli(dir, ['ask', 'How many days of carryover leave can a UK contractor take?', '--json'])
  ).json();
  expect(answer).toMatchObject({
    outcome: 'answered',
    calls: 0,
  });
  expect(answer.citations[0]).toMatchObject({ doc: 'CONTRACTOR-HB', section: expect.stringContaining('§2') });
  expect(answer.text).toContain('not eligible');
  expect(answer.text).not.toContain('5 days');
  const { spans } = (await cli(dir, ['trace', answer.run_id, '--json'])).json();
  expect(spans[0]).toMatchObject({
    run_id: answer.run_id,
    step: 1,
    tool: 'rules.read',
    tokens_in: 0,
    tokens_out: 0,
    outcome: 'ok',
  });
  expect((await cli(dir, ['trace', answer.run_id])).out.trim().split('\n').length).toBeLessThanOrEqual(10);
  expect((await cli(folder(), ['init', '--sample'])).code).toBe(2);
});

test('plain init adds no fictional policy, and every commented setting is a real one', async () => {
  const dir = folder({});
  await cli(dir, ['init']);
  expect([bytesIn(join(dir, 'policies')), existsSync(join(dir, 'evals/cases.jsonl'))]).toEqual(['', false]);
  const uncommented = readFileSync(join(dir, 'policybot.yml'), 'utf8')
    .split('\n')
    .slice(2)
    .join('\n')
    .replace(/^# /gm, '');
  expect(Object.keys(parse(uncommented)).sort()).toEqual(Object.keys(settingsSchema.shape).sort());
  expect(settingsSchema.parse(parse(uncommented))).toMatchObject({
    limits: settingsSchema.parse({}).limits,
    evals: settingsSchema.parse({}).evals,
  });
});

test('- reads a question a line and prints a JSON line for each', async () => {
  const { out } = await cli(folder(), ['search', '-', '--limit', '1', '--worker-type', 'Contractors'], {
    input: '\uFEFFcarry over\r\n\r\nmeal cap\r\n',
  });
  expect(
    out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { hits: [{ doc: 'CONTRACTORS', section: '§2 Leave' }] },
    { hits: [{ doc: 'TRAVEL', score: expect.any(Number) }] },
  ]);
});

test.each<[string[], Files, string]>([
  [['ask', ' '], HANDBOOK, 'The question is empty'],
  [['ask', 'x'.repeat(4001)], HANDBOOK, 'the limit is 4,000'],
  [['ask', 'x'], { 'policies/.keep': '' }, 'the folder is empty'],
  [['ask', 'x'], {}, 'no policy folder'],
  [['ask', 'x', '--on', '31 Feb 2027'], HANDBOOK, 'is not a date'],
  [['ask', 'x', '--worker-type', 'contracter'], HANDBOOK, 'Did you mean "contractor"'],
  [['ask', 'x'], { ...HANDBOOK, 'policybot.yml': 'modle: x' }, 'modle'],
  [['ask', 'x'], { ...HANDBOOK, 'policybot.yml': 'limits:\n  steps: many' }, 'limits.steps'],
  [['ask', 'x'], { ...HANDBOOK, 'policybot.yml': 'review:\n  channel: "#hr"' }, "channel's id"],
  [['ask', 'x'], { ...HANDBOOK, 'policybot.yml': 'time_zone: Mars' }, 'Europe/London'],
  [['ask', 'x'], { ...HANDBOOK, 'policybot.yml': 'a: [' }, 'not valid YAML'],
  [['ask', 'x'], { ...HANDBOOK, '.env': 'PORT=eighty' }, 'PORT'],
  [
    ['ask', 'x'],
    { ...HANDBOOK, 'data/policybot.db': 'not a database at all, but long enough to hold a header'.repeat(9) },
    'not a database',
  ],
  [['serve'], HANDBOOK, 'SLACK_BOT_TOKEN'],
  [['trace', 'nope'], HANDBOOK, 'No run has that id'],
  [['forget', 'ana'], { 'data/policybot.db': '' }, 'not a Slack member id'],
  [['frobnicate'], HANDBOOK, 'unknown command'],
])('bad input %# gets a clear message and no stack trace', async (args, files, message) => {
  const { code, out, err } = await cli(folder(files), args);
  expect([code, out]).toEqual([2, '']);
  expect(err).toContain(message);
  expect(err).not.toMatch(/^\s+at /m);
});

test('a document cannot send escape sequences to the terminal', async () => {
  expect(
    (await cli(folder({ 'policies/a.md': 'Parking is free &#27;[2J \u009b2J.' }), ['ask', 'parking'])).out,
  ).not.toMatch(/(?!\n)\p{Cc}/u);
});

test('every command and option explains itself', () => {
  const all = createProgram().commands.flatMap((command) => [command, ...command.commands]);
  expect(
    all.filter((command) => !command.description() || command.options.some(({ description }) => !description)),
  ).toEqual([]);
  expect(all.every((command) => command.helpInformation().includes('--policies'))).toBe(true);
});

test('two processes open a new database together, and each writes 150 spans', async () => {
  const dir = folder();
  const results = await Promise.all([1, 2].map(() => cli(dir, ['ask', '-'], { input: 'meal cap\n'.repeat(50) })));
  expect(results.map(({ code, err }) => [code, err])).toEqual([
    [0, ''],
    [0, ''],
  ]);
  const db = new Sqlite(join(dir, 'data/policybot.db'));
  onTestFinished(() => void db.close());
  expect(db.prepare('SELECT count(*) FROM spans').pluck().get()).toBe(300);
});

test('a database from a newer release is refused untouched', async () => {
  const dir = folder();
  await cli(dir, ['ask', 'meal cap']);
  const path = join(dir, 'data/policybot.db');
  new Sqlite(path).exec("INSERT INTO migrations VALUES ('999-future', 0)").close();
  const before = readFileSync(path);
  expect(await cli(dir, ['ask', 'meal cap'])).toMatchObject({ code: 2, err: expect.stringContaining('newer release') });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a database written by release 0.1.0 opens whole', async () => {
  const dir = folder({});
  cpSync(packagePath('test/fixtures/0.1.0/policybot.db'), join(dir, 'data/policybot.db'));
  const read = async (...args: string[]) =>
    (await cli(dir, [...args, '--json', '--policies', packagePath('policies')])).json();
  const { candidates } = await read('feedback', 'list', '--all');
  expect(candidates).toMatchObject([{ question: 'How big is the Lark pot in the UK?', status: 'promoted', flags: 2 }]);
  expect(await read('trace', candidates[0].run_ids[0])).toMatchObject({
    outcome: 'not_covered',
    spans: [{ tool: 'search_docs', kind: 'tool', model: null }, { tool: 'quote' }],
  });
  expect((await read('baseline', 'show')).current).toMatchObject({ set_by: 'demo', pass_rate: expect.any(Number) });
  expect((await read('feedback', 'log')).entries.map(({ type, action }: any) => `${type}: ${action}`)).toEqual([
    'settled: settled as "wrong"',
    'case_added: added the case',
    'verdict_given: gave the verdict "wrong"',
    'case_written: wrote the case',
    'verdict_given: gave the verdict "wrong"',
    'word_added: added a word to',
  ]);
  expect((await read('eval')).cases).toMatchObject([{ id: candidates[0].case_id, passed: 3, standing: 'counted' }]);
});

test('spans go to an OTLP collector under the GenAI conventions, without message text', async () => {
  const bodies: string[] = [];
  const collector = await listen(async (_, body, response) => {
    bodies.push(String(body));
    sendJson(response, 200, {});
  });
  onTestFinished(collector.close);
  const claude = await localClaude((request) =>
    cites(request, [{ text: 'Xylophone: 5 days.', quote: 'carry over 5' }]),
  );
  await cli(folder(), ['ask', 'Can I carry over xylophone leave?'], {
    env: { ...keyFor(claude), OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
  });
  const { spans } = JSON.parse(bodies[0]!).resourceSpans[0].scopeSpans[0];
  expect(spans.map(({ name }: any) => name)).toEqual([
    'chat claude-haiku-5-5',
    'rules.read',
    'execute_tool search_docs',
    'chat claude-sonnet-5-6',
    'check.answer',
    'chat claude-haiku-5-5',
    'check.meaning',
    'invoke_agent loop',
  ]);
  expect(spans[3]).toMatchObject({
    parentSpanId: spans[7].spanId,
    attributes: expect.arrayContaining([expect.objectContaining({ key: 'gen_ai.usage.input_tokens' })]),
  });
  expect(bodies.join()).not.toMatch(/xyloph|carry/i);
});

test('the demo runs the whole loop', () => {
  const transcript = execFileSync(
    process.execPath,
    ['--import', 'tsx', packagePath('demo/main.ts'), join(folder({}), 'data')],
    { encoding: 'utf8' },
  );
  expect(transcript).toMatch(
    /not eligible.*€160.*£1,000.*👎.*Correction.*Cara in.*£1,500.*Ben.s DM.*was wrong.*£1,500.*baseline.*is fixed.*Connect Slack/s,
  );
});
