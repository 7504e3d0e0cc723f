import { expect, test } from 'vitest';
import { listCandidates } from '../../src/feedback/candidates.ts';
import { cli } from '../harness.ts';
import { ALONE, card, judge, save } from './reviewing.ts';
import { type Workspace, workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const EIGHT_DAYS = { answer: 'You may carry over 8 days.', replacing: 'carry over 5 days' };
const THURSDAY = { at: '2027-01-07T10:00:00Z', settings: { time_zone: 'UTC' } };

const queue = (w: Workspace) => listCandidates(w.project.bot.db, w.project.viewer);

async function flagged(w: Workspace, question: string, who = w.ana) {
  const answer = await w.answerTo(() => who.mention(w.general, question));
  await w.after(() => who.react(answer, '-1'));
  return answer;
}

test('flags about one problem make one item, and the channel gets one digest a day', async () => {
  const w = await workspace(THURSDAY);
  const problems = [
    [
      CARRY_OVER,
      'how much unused pto rolls over?',
      'Can employees carry over unused leave?',
      'days of unused leave I can carry over',
    ],
    ['Meal cap in London?', 'How much can I spend on a meal in London?', 'london meal cap'],
    ['Do we get a sabbatical?', 'sabbatical policy?'],
    ['Meal cap in Berlin?'],
  ];
  const askers = [w.ana, w.ben, w.rita, w.omar];
  for (const questions of problems)
    for (const [index, question] of questions.entries()) await flagged(w, question, askers[index]);
  expect(queue(w).map(({ flags }) => flags)).toEqual([4, 3, 2, 1]);
  await w.restart();
  await w.chores();
  expect(w.slack.botMessages(w.review)).toHaveLength(1);
  w.setClock('2027-01-08T10:00:00Z');
  expect((await w.after(w.chores)).map(w.text)).toEqual([expect.stringContaining('4 items to review')]);

  await card(w, w.rita);
  await w.opens(w.rita, w.rita.modal, 'Another problem');
  expect(queue(w).map(({ flags }) => flags)).toEqual([3, 3, 2, 1, 1]);
});

test('one reviewer closes what is not feedback, and merges a duplicate, whose thread gets the correction', async () => {
  const w = await workspace();
  await flagged(w, 'Is there a parrot allowance?');
  await judge(w, w.rita, 'noise');
  const threads = [await flagged(w, 'Can I bank spare days?'), await flagged(w, CARRY_OVER, w.ben)];
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'duplicate' });
  await w.rita.submit({ target: '3' });
  expect(queue(w)).toMatchObject([{ id: 3, flags: 2 }]);

  await card(w, w.rita);
  await w.rita.submit({ verdict: 'wrong' });
  await save(w, w.rita, EIGHT_DAYS);
  await judge(w, w.omar, 'wrong');
  for (const thread of threads) expect(w.text(w.slack.replies(thread).at(-1))).toMatch(/Correction[\s\S]*8 days/);
});

test('a duplicate of an item that is mended already gets its correction at once', async () => {
  const w = await workspace({ settings: ALONE });
  await flagged(w, CARRY_OVER);
  const late = await w.answerTo(() => w.ben.mention(w.general, 'pto rollover limit?'));
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'wrong' });
  await save(w, w.rita, EIGHT_DAYS);
  await w.after(() => w.ben.react(late, '-1'));
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'duplicate' });
  await w.after(() => w.rita.submit({ target: '1' }));
  expect([queue(w), w.text(w.slack.replies(late).at(-1))]).toEqual([[], expect.stringContaining('8 days')]);
});

test('after three working days the first reviewer may settle alone, which is marked and labels nothing', async () => {
  const w = await workspace(THURSDAY);
  await flagged(w, CARRY_OVER);
  await card(w, w.rita);
  await w.rita.submit({ verdict: 'wrong' });
  await save(w, w.rita, EIGHT_DAYS);
  w.setClock('2027-01-11T11:00:00Z');
  await w.after(() => w.rita.forge('settle_alone', '1'));
  expect(queue(w)).toHaveLength(1);

  w.setClock('2027-01-12T11:00:00Z');
  await card(w, w.rita);
  await w.opens(w.rita, w.rita.modal, 'Settle it alone');
  await w.idle();
  expect(await w.asks(w.ben, CARRY_OVER)).toContain('8 days');
  expect(await w.tab(w.rita, 'activity')).toContain('alone');
  expect((await cli(w.dir, ['feedback', 'log'])).out).toContain('alone');
  expect(w.project.bot.db.all('SELECT * FROM labels')).toEqual([]);
});

test('a 👎 with a reason in a DM leaves one Share prompt', async () => {
  const w = await workspace();
  const answer = await w.answerTo(() => w.ana.dm(CARRY_OVER));
  const prompt = await w.answerTo(() => w.ana.click(answer, 'Not right'));
  await w.opens(w.ana, prompt, 'Add a reason');
  await w.after(() => w.ana.submit({ reason: 'outdated', comment: 'It went up' }));
  await w.after(() => w.ana.dm("that's wrong, it is 8 days"));
  const prompts = w.slack
    .botMessages(w.ana.dmChannel)
    .map(w.text)
    .filter((text) => text.includes('[Share]'));
  expect(prompts).toEqual([expect.stringMatching(/It went up[\s\S]*8 days/)]);
});
