import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, folder, HANDBOOK, writeFiles } from '../harness.ts';
import { workspace } from '../slack/workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const EIGHT_DAYS = ['--question', CARRY_OVER, '--answer', 'Up to 8 days.', '--replaces', 'carry over 5 days'];

const add = (dir: string, ...args: string[]) => cli(dir, ['answers', 'add', '--json', ...args]);
const ask = async (dir: string, question = CARRY_OVER, ...args: string[]) =>
  (await cli(dir, ['ask', question, '--json', ...args])).json();

test('the operator adds, lists, retires and restores an answer', async () => {
  const dir = folder();
  const { id } = (await add(dir, ...EIGHT_DAYS, '--wording', 'What is the squirrel stash?')).json();
  for (const question of ['vacation rollover cap', 'how big can my squirrel stash be'])
    expect((await ask(dir, question)).citations[0]).toMatchObject({ doc: id, quote: 'Up to 8 days.' });
  expect((await cli(dir, ['search', 'carry over', '--json'])).out).not.toContain('carry over 5 days');

  await cli(dir, ['answers', 'retire', id]);
  expect((await cli(dir, ['answers', 'list', '--json'])).json()).toMatchObject({
    answers: [{ id, question: CARRY_OVER, answer: 'Up to 8 days.', status: 'retired' }],
  });
  expect((await ask(dir)).text).toContain('5 days');
  await cli(dir, ['answers', 'restore', id]);
  expect((await ask(dir)).text).toContain('8 days');
});

test.each([
  [['--replaces', 'carry over 7 days'], 'No sentence or row'],
  [['--replaces', 'annual leave'], '2 sentences or rows'],
  [['--expires', '2020-01-01'], 'has passed'],
  [['--country', 'Atlantis'], 'Atlantis'],
  [['--worker-type', 'wizard'], 'wizard'],
  [['--answer', ' '], 'Write the answer'],
  [['--answer', 'x'.repeat(1501)], 'the limit is 1,500'],
])('%j is refused with its cause, and nothing is stored', async (args, cause) => {
  const dir = folder();
  expect(await add(dir, '--question', 'Why?', '--answer', 'Because.', ...args)).toMatchObject({
    code: 2,
    err: expect.stringContaining(cause),
  });
  expect((await cli(dir, ['answers', 'list', '--json'])).json()).toEqual({ answers: [] });
});

test('a second answer for the same text and people is refused', async () => {
  const dir = folder();
  await add(dir, ...EIGHT_DAYS);
  expect((await add(dir, ...EIGHT_DAYS)).err).toContain('Edit that one');
  expect((await add(dir, ...EIGHT_DAYS, '--country', 'DE')).code).toBe(0);
});

test('an export gives CI the same knowledge, without what is restricted', async () => {
  const dir = folder(HANDBOOK, { audiences: { managers: 'SMANAGERS' } });
  await add(dir, ...EIGHT_DAYS);
  await add(dir, '--question', 'What is the bonus pool?', '--answer', 'It is quokka money.', '--audience', 'managers');
  expect((await ask(dir, 'What is the bonus pool?')).text).not.toContain('quokka');
  expect((await cli(dir, ['answers', 'export'])).err).toContain('restricted');

  const checkout = folder();
  cpSync(join(dir, 'evals'), join(checkout, 'evals'), { recursive: true });
  expect((await cli(checkout, ['eval', '--json'])).json().cases).toMatchObject([{ passed: 3 }]);
  const exported = readFileSync(join(dir, 'evals/approved-answers.json'), 'utf8');
  expect(exported).not.toContain('quokka');

  const w = await workspace({ files: { ...HANDBOOK, 'evals/approved-answers.json': exported } });
  expect(w.text(await w.answerTo(() => w.ana.dm(CARRY_OVER)))).toContain('5 days');

  writeFiles(checkout, { 'evals/approved-answers.json': exported.slice(0, 50) });
  expect(await cli(checkout, ['eval'])).toMatchObject({ code: 2, err: expect.stringContaining('Export it again') });
});

test('a backup holds them, and a serving bot gives one that the operator adds', async () => {
  const w = await workspace();
  const { id } = (await add(w.dir, ...EIGHT_DAYS)).json();
  expect(await w.asks(w.ana, CARRY_OVER)).toContain('8 days');
  const restored = folder();
  await cli(w.dir, ['backup', join(restored, 'data/policybot.db')]);
  expect((await ask(restored)).citations[0].doc).toBe(id);
});
