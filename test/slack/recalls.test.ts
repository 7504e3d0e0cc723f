import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, HANDBOOK, localClaude, writeFiles } from '../harness.ts';
import { cites, json } from '../servers/claude/index.ts';
import type { Message } from '../servers/slack/index.ts';
import { ALONE, card, fromHome, judge, preview, save, writeAnswer } from './reviewing.ts';
import { changePolicies, edited, type Workspace, workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const THREE_DAYS = edited('leave', 'over 5', 'over 3');
const EIGHT_DAYS = { question: CARRY_OVER, answer: 'You may carry over 8 days.', replacing: 'carry over 5 days' };

const places = (messages: Message[]) => messages.map(({ channel }) => channel).sort();

async function tell(w: Workspace, label: string) {
  await fromHome(w, w.rita, 'See the message');
  return w.after(() => w.opens(w.rita, w.rita.modal, label));
}

test('when a rule changes, one tap tells each person once, where they asked, and names nobody', async () => {
  const w = await workspace();
  const inChannel = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  for (const question of [CARRY_OVER, 'carry over for my xylophone trip?']) await w.answerTo(() => w.ben.dm(question));
  await w.answerTo(() => w.omar.dm('Meal cap in London?'));
  await changePolicies(w, THREE_DAYS);

  const offer = await fromHome(w, w.rita, 'See the message');
  expect(offer).toMatch(/2 people were told the old rule[\s\S]*5 days[\s\S]*3 days/);
  expect(JSON.stringify([w.rita.home, w.rita.modal])).not.toMatch(new RegExp(`xylophone|${w.ben.id}|${w.ana.id}`));
  await fromHome(w, w.omar, 'See the message');

  const told = await w.after(() => w.opens(w.rita, w.rita.modal, 'Tell 2 people'));
  expect(places(told)).toEqual([w.general.id, w.ben.dmChannel.id].sort());
  expect(w.text(w.slack.replies(inChannel).at(-1))).toMatch(/has changed[\s\S]*5 days[\s\S]*3 days/);
  expect(await w.after(() => w.opens(w.omar, w.omar.modal, 'Tell 2 people'))).toEqual([]);
  await w.restart();
  expect(await w.after(w.chores)).toEqual([]);
  expect(await w.home(w.rita)).not.toContain('told the old rule');

  await changePolicies(w, edited('leave', 'over 5', 'over 4'));
  expect((await tell(w, 'Tell 2 people')).map(w.text)).toEqual(
    Array(2).fill(expect.stringMatching(/3 days[\s\S]*4 days/)),
  );
});

test('after a fix, the others who got the wrong answer are told, and the flagged thread is not told twice', async () => {
  const w = await workspace({ settings: ALONE });
  const askers = w.slack.addPeople('Cy', 'Di', 'Ed', 'Flo');
  for (const asker of askers) await w.answerTo(() => asker.dm(CARRY_OVER));
  const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  await w.after(() => w.ana.react(answer, '-1'));
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'wrong' });
  expect(await save(w, w.rita, EIGHT_DAYS)).toContain('4 people were told the old rule');
  const told = await w.after(() => w.rita.click(w.rita.modal, 'Tell 4 people'));
  expect(places(told)).toEqual(askers.map(({ dmChannel }) => dmChannel.id).sort());
  expect(w.text(told[0])).toMatch(/was wrong[\s\S]*8 days[\s\S]*Approved by the team/);
});

test('so are those who got a wrong answer that only a test case mends', async () => {
  const w = await workspace({ settings: ALONE });
  await w.answerTo(() => w.ben.dm('how big is the spoke fund'));
  await w.answerTo(() => w.omar.dm('Do we get a sabbatical?'));
  const answer = await w.answerTo(() => w.ana.mention(w.general, 'How big is the spoke fund?'));
  await w.after(() => w.ana.say(w.general, "that's wrong, the cycle to work scheme lends £900", { thread: answer }));
  await judge(w, w.rita, 'wrong');
  const told = await tell(w, 'Tell 1 person');
  expect([places(told), w.text(told[0])]).toEqual([[w.ben.dmChannel.id], expect.stringContaining('£900')]);
});

test('it skips those whom the change does not cover, who have the new rule, or who erased their data', async () => {
  const w = await workspace({ settings: ALONE });
  const [cy, di] = w.slack.addPeople('Cy', 'Di');
  for (const [person, country] of [
    [w.ana, 'DE'],
    [w.ben, 'GB'],
    [cy, 'DE'],
    [di, 'DE'],
  ] as const) {
    await w.home(person);
    await person.select(person.home, 'set_country', country);
    await w.answerTo(() => person.dm(CARRY_OVER));
  }
  await writeAnswer(w, { ...EIGHT_DAYS, countries: ['DE'] });
  await w.chores();
  await w.answerTo(() => cy.dm(CARRY_OVER));
  await cli(w.dir, ['forget', di.id]);
  expect(places(await tell(w, 'Tell 1 person'))).toEqual([w.ana.dmChannel.id]);
});

test('a changed row concerns only those who were given that row', async () => {
  const w = await workspace();
  await w.answerTo(() => w.ana.dm('Meal cap in London?'));
  await w.answerTo(() => w.ben.dm('Meal cap in Berlin?'));
  await changePolicies(w, edited('travel', '€48', '€52'));
  expect(places(await tell(w, 'Tell 1 person'))).toEqual([w.ben.dmChannel.id]);
});

test('a rule that is now restricted goes only to those who may read it, and not into a channel', async () => {
  const w = await workspace({ settings: { audiences: { managers: 'SMANAGERS' } } });
  w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.rita, w.ana] });
  await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  await w.answerTo(() => w.ben.dm(CARRY_OVER));
  await changePolicies(w, edited('leave', 'worker_types: [employee]', 'audience: managers'));
  const restricted = String(THREE_DAYS['policies/leave.md']).replace('worker_types: [employee]', 'audience: managers');
  await changePolicies(w, { 'policies/leave.md': restricted });
  expect(await w.home(w.omar)).not.toContain('told the old rule');
  expect(places(await tell(w, 'Tell 2 people'))).toEqual([w.ana.dmChannel.id]);
});

test('whoever flagged a restricted answer is told the new one too', async () => {
  const files = { ...HANDBOOK, ...edited('leave', 'worker_types: [employee]', 'audience: managers') };
  const w = await workspace({ files, settings: { ...ALONE, audiences: { managers: 'SMANAGERS' } } });
  w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.rita, w.ana] });
  const answer = await w.answerTo(() => w.ana.dm('unused leave rollover?'));
  const prompt = await w.answerTo(() => w.ana.react(answer, '-1'));
  await w.after(() => w.ana.click(prompt, 'Share'));
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'wrong' });
  expect(await preview(w, w.rita, EIGHT_DAYS)).toContain('only managers may read it');
  await w.after(() => w.rita.submit());
  expect((await tell(w, 'Tell 1 person')).map(w.text)).toEqual([expect.stringContaining('8 days')]);
});

test('a section that is written anew makes one offer, with its new text', async () => {
  const scheme = (text: string) => ({ 'policies/buy.md': `# Buying leave\n${text}` });
  const files = scheme('Staff may buy 3 days. Ask in November. Payroll deducts the cost monthly.');
  const w = await workspace({ files });
  await w.answerTo(() => w.ana.dm('Can I buy leave?'));
  await changePolicies(w, scheme('This has been closed.'));
  expect(await w.home(w.rita)).toContain('To review (1)');
  expect((await tell(w, 'Tell 1 person')).map(w.text)).toEqual([expect.stringMatching(/3 days[\s\S]*has been closed/)]);
});

test('the messages survive a restart', async () => {
  const w = await workspace();
  for (const person of [w.ana, w.ben]) await w.answerTo(() => person.dm(CARRY_OVER));
  await changePolicies(w, THREE_DAYS);
  await fromHome(w, w.rita, 'See the message');
  w.slack.fail('chat.postMessage', { status: 500 }, Infinity);
  await w.opens(w.rita, w.rita.modal, 'Tell 2 people');
  const told = await w.after(() => w.restart(() => w.slack.heal()));
  expect(places(told)).toEqual([w.ana.dmChannel.id, w.ben.dmChannel.id].sort());
});

test('a rewording or a move raises nothing, and a later change is still noticed', async () => {
  const w = await workspace();
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  const reworded = (days: string) => ({
    'policies/time/off.md': String(HANDBOOK['policies/leave.md']).replace(
      'Employees may carry over 5 days of unused leave',
      `You can carry ${days} days of unused leave forward`,
    ),
  });
  await w.restart(() => {
    rmSync(join(w.dir, 'policies/leave.md'));
    writeFiles(w.dir, reworded('five'));
  });
  await w.chores();
  expect(await w.home(w.rita)).toContain('Nothing is waiting for you');
  await changePolicies(w, reworded('three'));
  expect(await w.home(w.rita)).toContain('1 person was told the old rule');
});

test('an offer goes when the edit is undone, or when it is dismissed', async () => {
  const w = await workspace();
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  await changePolicies(w, THREE_DAYS);
  await changePolicies(w, HANDBOOK);
  expect(await w.home(w.rita)).not.toContain('told the old rule');
  await changePolicies(w, THREE_DAYS);
  expect(await tell(w, "Don't tell them")).toEqual([]);
  await w.restart();
  await w.chores();
  expect(await w.home(w.rita)).not.toContain('told the old rule');
});

test('what goes out is what the reviewer saw', async () => {
  const w = await workspace();
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  await changePolicies(w, THREE_DAYS);
  await fromHome(w, w.rita, 'See the message');
  await changePolicies(w, edited('leave', 'over 5', 'over 4'));
  expect(await w.after(() => w.opens(w.rita, w.rita.modal, 'Tell 1 person'))).toEqual([]);
});

test.each([true, false])('with a key, the small model says whether an edit is a change: %s', async (changed) => {
  const claude = await localClaude((request) => cites(request, [{ text: 'It is 5 days.', quote: '5 days' }]));
  claude.when((request) => String(request.system).includes('has been edited')).respondWith(() => json({ changed }));
  const w = await workspace({ claude });
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  await changePolicies(w, edited('leave', 'unused leave', 'purchased leave'));
  expect((await w.home(w.rita)).includes('told the old rule')).toBe(changed);
});
