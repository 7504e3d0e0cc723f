import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bytesIn, cli } from '../harness.ts';
import type { Message } from '../servers/slack/index.ts';
import { judge, preview, save } from './reviewing.ts';
import { type Workspace, workspace } from './workspace.ts';

const SABBATICAL = 'Could I take a sabbatical to look after my quokka next spring?';
const REPLY = 'Yes: four weeks, after five years.';

/** Ana has passed a question to #help, where Hal is. He is no reviewer. */
async function asked() {
  const w = await workspace({
    at: '2027-01-07T10:00:00Z',
    settings: { owners: { default: 'CHELP' }, time_zone: 'UTC' },
  });
  const [hal] = w.slack.addPeople('Hal');
  const help = w.slack.addChannel({ id: 'CHELP', name: 'help', members: [hal] });
  const answer = await w.answerTo(() => w.ana.dm(SABBATICAL));
  await w.opens(w.ana, answer, 'Ask a person');
  await w.after(() => w.ana.submit());
  const request = w.slack.botMessages(help)[0]!;
  async function reply(message = REPLY) {
    await w.opens(hal, request, 'Reply');
    return w.after(() => hal.submit({ message }));
  }
  return { w, hal, help, request, reply };
}

const toAna = (w: Workspace, posted: Message[]) => posted.filter(({ channel }) => channel === w.ana.dmChannel.id);
const update = async (w: Workspace) => w.text(await w.answerTo(() => w.ana.dm('any update?')));

test('the owner claims, replies and closes, and the asker sees where it stands and answers back', async () => {
  const { w, hal, help, request, reply } = await asked();
  expect(await update(w)).toContain('Nobody has picked it up yet');
  await w.after(() => hal.click(request, 'Claim'));
  expect(await update(w)).toMatch(/Hal is looking into/);
  expect(await w.after(() => hal.say(help, 'Between us, is she even eligible?', { thread: request }))).toEqual([]);

  const [delivered] = toAna(w, await reply());
  expect(w.text(delivered)).toMatch(/Hal replied[\s\S]*four weeks/);
  await w.opens(w.ana, delivered, 'Answer back');
  await w.after(() => w.ana.submit({ message: 'Is it paid?' }));
  expect(w.text(w.slack.replies(request).at(-1))).toMatch(/Hal[\s\S]*has written again[\s\S]*Is it paid\?/);

  await w.after(() => hal.click(request, 'Close'));
  expect(await w.home(w.ana)).toContain('is closed');
  expect(JSON.stringify(w.slack.botMessages(w.ana.dmChannel))).not.toContain('Between us');
});

test('nobody else can reply, or act for the asker', async () => {
  const { w } = await asked();
  for (const action of ['claim_request', 'reply_to_request', 'close_request', 'answer_back', 'request_status']) {
    expect(await w.after(() => w.ben.forge(action, '1'))).toEqual([]);
    expect(w.text(w.ben.modal)).toMatch(/Only the (people|person)/);
    await w.ben.closeModal();
  }
});

test('a request that has waited two working days gets one reminder', async () => {
  const { w } = await asked();
  const on = (day: string) => w.after(async () => [w.setClock(`2027-01-${day}T11:00:00Z`), await w.chores()]);
  expect(await on('10')).toEqual([]);
  expect(await on('11')).toMatchObject([{ channel: 'CHELP', text: expect.stringContaining('still waiting') }]);
  await w.restart();
  expect(await on('20')).toEqual([]);
});

test('one more tap offers the reply as an approved answer, which reviewers must agree', async () => {
  const { w, hal, request, reply } = await asked();
  await reply(`Hi Ana, ${REPLY}`);
  expect(await w.opens(hal, w.slack.replies(request).at(-1), 'Make it an approved answer')).toContain(`‹${REPLY}›`);
  expect((await hal.submit()).errors).toEqual({ question: expect.stringContaining('asked in private') });
  expect(await save(w, hal, { question: 'Is there a sabbatical?' })).toContain('once reviewers have approved');
  const bens = () => w.asks(w.ben, 'Do we get a sabbatical?');
  await judge(w, w.rita, 'accept');
  expect(await bens()).not.toContain('four weeks');
  await judge(w, w.omar, 'accept');
  expect(await bens()).toContain('four weeks');
  expect(w.slack.botMessages(hal.dmChannel).map(w.text)).toEqual([expect.stringContaining('have approved')]);
});

test('a reply about a restricted document does not become an open answer', async () => {
  const w = await workspace({
    files: { 'policies/merit.md': '---\naudience: managers\n---\n# Merit\nThe merit budget is 3.5% of payroll.' },
    settings: { owners: { default: 'CREVIEW' }, audiences: { managers: 'SMANAGERS' } },
  });
  w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.ana, w.rita] });
  await w.opens(w.ana, await w.answerTo(() => w.ana.dm('What is the merit budget?')), 'Ask a person');
  const request = (await w.after(() => w.ana.submit())).find(({ channel }) => channel === 'CREVIEW')!;
  await w.opens(w.omar, request, 'Reply');
  await w.after(() => w.omar.submit({ message: 'It was cut to 2.5%.' }));
  const receipt = w.slack.replies(request).at(-1);
  expect(await w.opens(w.omar, receipt, 'Make it an approved answer')).toContain('about a restricted document');
  await w.opens(w.rita, receipt, 'Make it an approved answer');
  expect(await preview(w, w.rita, { question: 'How big are rises?' })).toContain('only managers may read it');
});

test('a reply stays text, and erasure takes the whole request', async () => {
  const { w, hal, request, reply } = await asked();
  await reply('<!channel> your quokka is welcome');
  expect(w.slack.pings.filter((ping) => JSON.stringify(ping).includes('!channel'))).toEqual([]);
  await cli(w.dir, ['forget', w.ana.id]);
  expect(bytesIn(join(w.dir, 'data'))).not.toMatch(new RegExp(`quokka|${w.ana.id}`));
  expect(await w.opens(hal, request, 'Reply')).toContain('no longer hold this request');
});
