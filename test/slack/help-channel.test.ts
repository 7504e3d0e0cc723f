import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bytesIn, cli, localClaude, ROUTES, samplePolicies } from '../harness.ts';
import { callsTools, cites, lastUserText, reads } from '../servers/claude/index.ts';
import { ALONE, writeAnswer } from './reviewing.ts';
import { type Setup, workspace } from './workspace.ts';

async function withHelpChannel(setup: Setup = {}) {
  const w = await workspace({ ...setup, settings: { ...ALONE, ...ROUTES, answer_in: ['CASK'] } });
  const help = w.slack.addChannel({ id: 'CASK', name: 'ask-people', members: [w.ana, w.ben] });
  return { w, help, says: (text: string) => w.after(() => w.ana.say(help, text)) };
}

test('without a key it gives approved answers alone, and keeps no other text', async () => {
  const { w, help, says } = await withHelpChannel();
  await writeAnswer(w, { question: 'Is there a sabbatical?', answer: 'Yes: four weeks, after five years.' });
  await w.chores();
  for (const text of ['Quokka meal cap in London?', 'Is quokka insurance covered?', 'Happy quokka day, all!'])
    expect(await says(text)).toEqual([]);
  expect(await w.after(() => w.ana.say(w.general, 'Do we get a sabbatical?'))).toEqual([]);
  expect(await says(`<@${w.ben.id}> do we get a sabbatical?`)).toEqual([]);
  expect(w.slack.calls.filter(({ method }) => method === 'reactions.add')).toEqual([]);
  expect(bytesIn(join(w.dir, 'data'))).not.toMatch(/quokka/i);

  const question = await w.ana.say(help, 'Anyone know if we get a sabbatical');
  await w.idle();
  expect(w.slack.replies(question).map(w.text)).toEqual([expect.stringContaining('four weeks')]);
  expect((await says(`<@${w.slack.botUserId}> Meal cap in London?`)).map(w.text)).toEqual([
    expect.stringContaining('£55'),
  ]);
});

test('a question that is only like an approved one is left to people', async () => {
  const { w, says } = await withHelpChannel({ files: samplePolicies() });
  await writeAnswer(w, { question: 'Can I bring my dog to the office?', answer: 'Yes, on Fridays.' });
  await w.chores();
  for (const text of ['Can I bring my child to the office?', 'Who left their dog in the office?'])
    expect(await says(text)).toEqual([]);
  expect(await says('Are dogs allowed in the office?')).toHaveLength(1);
});

test('with a key it gives a checked answer, and is silent when Claude declines or fails the checks', async () => {
  const claude = await localClaude((request) => {
    const asked = JSON.stringify(request.messages[0]);
    if (asked.includes('insurance')) return callsTools({ name: 'decline', input: {} });
    return cites(request, [{ text: asked.includes('Quokka') ? 'It is £99.' : 'It is £55.', quote: '£55' }]);
  });
  claude
    .when({ model: 'haiku' })
    .respondWith((request) => reads(lastUserText(request).includes('Happy') ? { intent: 'chatter' } : {}));
  const { w, says } = await withHelpChannel({ claude });
  for (const text of ['Is quokka insurance covered?', 'Quokka meal cap in London?', 'Happy quokka day!'])
    expect(await says(text)).toEqual([]);
  expect(bytesIn(join(w.dir, 'data'))).not.toMatch(/quokka/i);
  expect((await says('Meal cap in London?')).map(w.text)).toEqual([expect.stringContaining('It is £55')]);
  expect((await cli(w.dir, ['trace', '--json'])).json().outcome).toBe('answered');
});

test("people's talk under a question that it left alone is not read", async () => {
  const claude = await localClaude(() => callsTools({ name: 'decline', input: {} }));
  const { w, help } = await withHelpChannel({ claude });
  const question = await w.ana.say(help, 'Is pet insurance covered?');
  expect(await w.after(() => w.ben.say(help, 'What is the quokka meal cap?', { thread: question }))).toEqual([]);
  expect(JSON.stringify(claude.requests)).not.toContain('quokka');
});

test('someone in trouble gets help in private', async () => {
  const { w, says } = await withHelpChannel();
  const posted = await says('My manager is harassing me at the quokka site.');
  expect(posted.map((message) => [message.channel, w.text(message)])).toEqual([
    [w.ana.dmChannel.id, expect.stringContaining('Speak Up line')],
  ]);
  expect(bytesIn(join(w.dir, 'data'))).not.toMatch(/quokka/i);
});
