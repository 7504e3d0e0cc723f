import { expect, test } from 'vitest';
import { cli, folder, HANDBOOK, jsonLines, keyFor, localClaude } from '../harness.ts';
import {
  callsTools,
  cites,
  json,
  lastUserText,
  type Request,
  type Responder,
  searchResults,
} from '../servers/claude/index.ts';

const QUESTION = 'How much leave can I carry over, and what can I borrow for two wheels?';
const FILES = {
  ...HANDBOOK,
  'evals/a.jsonl': jsonLines({
    id: 'both',
    q: QUESTION,
    kind: 'hard',
    must_cite: ['LEAVE', 'TRAVEL'],
    must_contain: ['5 days', '£900'],
    answer: '5 days',
  }),
};

const roleOf = ({ system }: Request) =>
  typeof system !== 'string' ? 'answer' : (/^(Split|You direct|You check)/.exec(system)?.[0] ?? '');

/** States each of two facts that it was given a passage for. */
const reader: Responder = (request) => {
  const known = ['5 days of unused', '£900'].filter((fact) => JSON.stringify(searchResults(request)).includes(fact));
  return known.length
    ? cites(
        request,
        known.map((quote) => ({ text: `${quote.replace(' of unused', '')}. `, quote })),
      )
    : callsTools({ name: 'decline', input: {} });
};

async function run(roles: Record<string, Responder>, ...args: string[]) {
  const claude = await localClaude((request) => (roles[roleOf(request)] ?? reader)(request));
  const dir = folder(FILES);
  const result = await cli(dir, [...args, '--json'], { env: keyFor(claude) });
  return { ...result.json(), dir, claude };
}

const plan = () => json({ sub_questions: ['leave carry over', 'cycle to work scheme'] });

test('pipeline and parallel give the same answer', async () => {
  const answers = [];
  for (const agent of ['pipeline', 'parallel'])
    answers.push(await run({ Split: plan }, 'ask', QUESTION, '--agent', agent));
  expect(answers[0]).toMatchObject({
    outcome: 'answered',
    text: expect.stringMatching(/5 days\. \[1\] £900\. \[2\]/),
    stop: 'self',
  });
  expect([answers[1].text, answers[1].citations]).toEqual([answers[0].text, answers[0].citations]);
});

test('the verifier rejects a draft that falls short, and searches for what was missing', async () => {
  const verdict = (request: Request) =>
    json({ accept: JSON.parse(lastUserText(request)).draft.includes('£900'), missing: 'cycle scheme' });
  const { text, dir, run_id } = await run(
    { 'You check': verdict },
    'ask',
    'How much unused leave carries over, and the other thing?',
    '--agent',
    'verifier',
  );
  expect(text).toContain('£900');
  const { spans } = (await cli(dir, ['trace', run_id, '--json'])).json();
  expect(spans.map(({ tool }: any) => tool).slice(3)).toEqual([
    'model.draft',
    'check.answer',
    'model.second_read',
    'check.meaning',
    'model.verify',
    'search_docs',
    'model.draft',
    'check.answer',
    'model.second_read',
    'check.meaning',
    'model.verify',
  ]);
  expect(spans[8].detail.input).toBe('cycle scheme');
});

test('a model that repeats one search forever still ends every run with an outcome', async () => {
  const roles = {
    answer: () => callsTools({ name: 'search_docs', input: { query: 'leave' } }),
    Split: plan,
    'You direct': () => json({ done: false, next_question: 'leave' }),
    'You check': () => json({ accept: false, missing: 'leave' }),
  };
  const { rows } = await run(roles, 'compare', '--trials', '1');
  expect(rows.map(({ name, passRate, incomplete }: any) => [name, passRate, incomplete])).toEqual(
    ['loop', 'pipeline', 'parallel', 'adaptive', 'verifier'].map((name) => [name, 0, undefined]),
  );
  expect(Math.max(...rows.map(({ steps }: any) => steps))).toBeLessThanOrEqual(9);
  expect(rows[0]).toMatchObject({ stoppedBySelf: 0, steps: 8 });
});

test('one table shows a coordinator that never stops as 100% capped, and names the cheapest design that passes', async () => {
  const next = (request: Request) =>
    json({
      done: false,
      next_question: ['leave carry over', 'cycle to work', 'bicycle loan'][
        JSON.parse(lastUserText(request)).findings.length
      ],
    });
  const { rows, pairings, closing, dir, claude } = await run(
    { Split: plan, 'You direct': next },
    'compare',
    '--agents',
    'loop,pipeline,adaptive',
  );
  expect(rows).toMatchObject([
    { name: 'loop', handoffs: 0, stoppedBySelf: 1 },
    { name: 'pipeline', passRate: 1, steps: 4, handoffs: 2, stoppedBySelf: 1, exactMatch: 0, f1: expect.closeTo(0.8) },
    { name: 'adaptive', passRate: 1, steps: 7, handoffs: 6, stoppedBySelf: 0 },
  ]);
  expect(pairings[0].byKind.map(({ paired }: any) => paired)).toEqual([0, 1, 0]);
  expect(closing).toContain('too small to tell pipeline, adaptive from loop');

  const { out } = await cli(dir, ['compare', '--models', 'claude-opus-5-6,claude-sonnet-5-6', '--filter', 'hard'], {
    env: keyFor(claude),
  });
  expect(out).toMatch(
    /Pass +Exact +F1 +Steps[\s\S]*loop on claude-opus-5-6[\s\S]*(loop on claude-sonnet-5-6 is the cheapest|No design passes)/,
  );
  expect((await cli(dir, ['baseline', 'set'])).err).toContain('no eval run yet');
});
