import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../src/support/dates.ts';
import { cli, HANDBOOK, localClaude, mainRequests } from '../harness.ts';
import { cites } from '../servers/claude/index.ts';
import type { Person } from '../servers/slack/index.ts';
import { ALONE, card, fromHome, judge, preview, save, writeAnswer, wrongAsCase } from './reviewing.ts';
import { changePolicies, edited, type Workspace, workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const EIGHT_DAYS = { question: CARRY_OVER, answer: 'You may carry over 8 days.', replacing: 'carry over 5 days' };
const MONDAY = '2027-01-04T10:00:00Z';

const dm = (w: Workspace, question = CARRY_OVER, who = w.ben) => w.asks(who, question);
const listed = async (w: Workspace) => (await cli(w.dir, ['answers', 'list', '--json'])).json().answers;
const cases = async (w: Workspace) => (await cli(w.dir, ['eval', '--json'])).json().cases;

async function flagged(w: Workspace, question = CARRY_OVER, comment = "that's wrong, it is 8 days now") {
  const answer = await w.answerTo(() => w.ana.mention(w.general, question));
  await w.after(() => w.ana.say(w.general, comment, { thread: answer }));
  return answer;
}

async function livesIn(w: Workspace, person: Person, country: string) {
  await w.home(person);
  await person.select(person.home, 'set_country', country);
  await w.idle();
}

describe('from a flag', () => {
  test('two reviewers agree on the very text, and then everyone gets it, in that thread too', async () => {
    const w = await workspace({ at: MONDAY, settings: { owners: { 'people team': 'CREPORT' } } });
    const wrong = await flagged(w);
    expect(await dm(w)).not.toContain('not mended yet');

    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    expect(await dm(w)).toMatch(/not mended yet[\s\S]*5 days/);
    expect(await dm(w, 'Meal cap in London?')).not.toContain('not mended yet');
    expect(await preview(w, w.rita, EIGHT_DAYS)).toMatch(/The bot will answer[\s\S]*> You may carry over 8 days/);
    await w.rita.submit();
    expect(await dm(w)).not.toContain('8 days');

    expect(await card(w, w.omar)).not.toContain('You may carry over 8 days');
    await w.omar.submit({ verdict: 'wrong' });
    expect(w.text(w.omar.modal)).toMatch(/word for word[\s\S]*You may carry over 8 days\.[\s\S]*Replaces.*5 days/);
    await w.after(() => w.omar.submit());
    expect(w.text(w.slack.replies(wrong).at(-1))).toMatch(/Correction[\s\S]*8 days[\s\S]*Source: Approved by the team/);

    await w.chores();
    const again = await w.answerTo(() => w.ana.say(w.general, CARRY_OVER, { thread: wrong }));
    for (const shown of [w.text(again), await dm(w, 'pto rollover limit?')]) {
      expect(shown).toMatch(/8 days[\s\S]*Approved by the team on 4 January 2027/);
      expect(shown).not.toMatch(/5 days|not mended yet/);
    }
    expect(await dm(w, 'How many days of annual leave do I get a year?')).toContain('25 days');

    await w.chores();
    expect(w.slack.botMessages(w.reports).map(w.text)).toEqual([
      expect.stringMatching(/Please update the document[\s\S]*8 days[\s\S]*5 days/),
    ]);
    expect(await cases(w)).toMatchObject([{ passed: 3 }]);
  });

  test('a text that the second reviewer changes goes back to the first', async () => {
    const w = await workspace();
    await flagged(w);
    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    await save(w, w.rita, EIGHT_DAYS);
    await card(w, w.omar);
    await w.omar.submit({ verdict: 'wrong' });
    await w.opens(w.omar, w.omar.modal, 'Change it');
    await save(w, w.omar, { answer: 'You may carry over 9 days.' });
    expect(await listed(w)).toEqual([]);
    await judge(w, w.rita, 'wrong');
    expect(await dm(w)).toContain('9 days');
  });

  test('a change after the preview is previewed again before it is saved', async () => {
    const w = await workspace({ settings: ALONE });
    await fromHome(w, w.rita, 'Write an answer');
    await preview(w, w.rita, EIGHT_DAYS);
    expect(await preview(w, w.rita, { answer: 'You may carry over 9 days.' })).toContain('> You may carry over 9');
    expect(await listed(w)).toEqual([]);
  });

  test('the warning goes when the bot is found right after all', async () => {
    const w = await workspace();
    await flagged(w);
    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    await judge(w, w.omar, 'right');
    await judge(w, w.rita, 'right', 'disputed');
    expect(await dm(w)).not.toContain('not mended yet');
  });

  test("a private question's own words cannot be published", async () => {
    const w = await workspace({ settings: ALONE });
    const secret = 'Can I carry over leave that I saved for my fertility treatment?';
    const answer = await w.answerTo(() => w.ana.dm(secret));
    const prompt = await w.answerTo(() => w.ana.react(answer, '-1'));
    await w.after(() => w.ana.click(prompt, 'Share'));
    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    expect((await w.rita.submit({ question: secret, answer: 'Yes.' })).errors).toEqual({
      question: expect.stringContaining('asked in private'),
    });
  });

  test('a correction that the cited section bears out is supported, and a case is prefilled with no idle fact', async () => {
    const w = await workspace({ settings: ALONE });
    await flagged(w, 'Can contractors carry over leave?', "that's wrong, Payroll told me contractors are not eligible");
    expect(await card(w, w.rita)).toContain('The policies back this: Contractor Handbook');
    await judge(w, w.rita, 'noise');

    await flagged(w, CARRY_OVER, "that's wrong, unused leave is 8 days now");
    await card(w, w.rita);
    await wrongAsCase(w, w.rita);
    expect(w.rita.modal!.blocks.find(({ block_id }) => block_id === 'mustSay')!.element.initial_value).toBeFalsy();
  });
});

describe('from elsewhere', () => {
  test('a gap is answered, and leaves the list', async () => {
    const w = await workspace({ settings: ALONE });
    await w.answerTo(() => w.ana.mention(w.general, 'Do we get a sabbatical?'));
    expect(await fromHome(w, w.rita, 'Answer it', 'gaps')).toContain('‹Do we get a sabbatical?›');
    await save(w, w.rita, { answer: 'Yes: four weeks, after five years.' });
    expect(await dm(w, 'sabbatical policy')).toContain('four weeks');
    await w.chores();
    expect(await w.tab(w.rita, 'gaps')).not.toContain('sabbatical');
  });

  test('one from nothing waits for a second reviewer, and employees cannot write one', async () => {
    const w = await workspace();
    await writeAnswer(w, EIGHT_DAYS);
    await w.ana.forge('new_answer');
    await w.viewsIdle();
    expect(w.text(w.ana.modal)).toContain('Only members of the review channel');
    expect(await listed(w)).toEqual([]);
    expect(await card(w, w.omar)).toContain('You may carry over 8 days.');
    await judge(w, w.omar, 'accept');
    expect(await dm(w)).toContain('8 days');
  });

  test('any of 150 documents can be found, for an answer and for a case', async () => {
    const pages = Array.from({ length: 150 }, (_, page) => [
      `policies/page${page}.md`,
      `# Page ${page}\nRule${page} holds.`,
    ]);
    const w = await workspace({ settings: ALONE, files: Object.fromEntries(pages) });
    await writeAnswer(w, { question: 'Does rule99 hold?', answer: 'It has ended.', replacing: 'Rule99 holds' });
    expect(await listed(w)).toMatchObject([{ replaces: [{ doc: 'page99' }] }]);
    await fromHome(w, w.rita, 'Write a case');
    const menu = w.rita.modal!.blocks.find(({ block_id }) => block_id === 'source')!.element;
    expect(JSON.stringify(menu).match(/"Page \d+/g)).toHaveLength(150);
  });
});

describe('whom it covers', () => {
  test('others keep the rule of the document', async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, { ...EIGHT_DAYS, countries: ['DE'] });
    await livesIn(w, w.ana, 'DE');
    await livesIn(w, w.ben, 'GB');
    expect(await dm(w, CARRY_OVER, w.ana)).toMatch(/^(?![\s\S]*5 days)[\s\S]*8 days/);
    expect(await dm(w, CARRY_OVER, w.ben)).toMatch(/^(?![\s\S]*8 days)[\s\S]*5 days/);
    expect(await dm(w, CARRY_OVER, w.omar)).toMatch(/Germany[\s\S]*8 days[\s\S]*5 days/);
    expect(await dm(w, 'How much leave can a contractor in Germany carry over?')).not.toContain('8 days');
  });

  test("a replaced row leaves the table's other rows alone", async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, {
      question: 'What is the meal cap in London?',
      answer: 'It is £60.',
      replacing: '£55',
    });
    expect(await dm(w, 'meal cap london')).toMatch(/^(?![\s\S]*£55)[\s\S]*£60/);
    expect(await dm(w, 'What is the meal cap in Berlin?')).toMatch(/^(?![\s\S]*£60)[\s\S]*€48/);
  });

  test("a replaced cell leaves the row's other cells, and only a change to that cell ends it", async () => {
    const limits = (hotel: string, meals: string) => ({
      'policies/travel.md': `# Travel\n| City | ${hotel} | Meal cap |\n|---|---|---|\n| London | £210 | ${meals} |\n| Leeds | £130 | £40 |`,
    });
    const w = await workspace({ settings: ALONE, files: { ...HANDBOOK, ...limits('Hotel cap', '£55') } });
    await flagged(w, 'What is the hotel cap in London?', "that's wrong, it is £250");
    await flagged(w, 'What is the meal cap in London?', "that's wrong");
    expect(await w.home(w.rita)).toContain('To review (2)');
    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    expect(w.text(w.rita.modal).match(/\[x\].*/g)).toEqual([expect.stringMatching(/London · Hotel cap: £210$/)]);
    await save(w, w.rita, { answer: 'The hotel cap in London is £250.' });
    await w.chores();
    expect(await dm(w, 'What is the meal cap in London?')).toMatch(/^(?![\s\S]*£210)[\s\S]*£55/);
    await w.chores();
    expect(await w.home(w.rita)).not.toContain('told the old rule');

    await changePolicies(w, limits('Nightly hotel cap', '£60'));
    expect(await dm(w, 'London hotel cap?', w.omar)).toMatch(/^(?![\s\S]*£210)[\s\S]*£250/);
  });

  test('after its last day the document is used again', async () => {
    const w = await workspace({ settings: { ...ALONE, time_zone: 'UTC' }, at: MONDAY });
    await writeAnswer(w, { ...EIGHT_DAYS, expires: '2027-01-05' });
    w.setClock('2027-01-05T23:00:00Z');
    expect(await dm(w)).toContain('8 days');
    w.setClock('2027-01-06T01:00:00Z');
    expect(await dm(w)).toContain('5 days');
  });

  test('with a key, Claude is given it as approved, and never the text that it replaces', async () => {
    const claude = await localClaude((request) => cites(request, [{ text: 'Up to 8 days.', quote: '8 days' }]));
    const w = await workspace({ settings: ALONE, claude });
    await writeAnswer(w, EIGHT_DAYS);
    expect(await dm(w, 'can I roll unused vacation into next year?')).toMatch(
      /Up to 8 days[\s\S]*Approved by the team/,
    );
    const sent = JSON.stringify(mainRequests(claude).at(-1));
    expect(sent).toContain('Use them by 31 March');
    expect(sent).not.toContain('carry over 5 days');
  });

  test('its words stay text', async () => {
    const w = await workspace({ settings: { ...ALONE, owners: { default: 'CREPORT' } } });
    await writeAnswer(w, { question: 'Who is on call <!here>?', answer: 'Ask <!channel> or <@U000000001> @everyone.' });
    await w.chores();
    expect(w.text(await w.answerTo(() => w.ana.mention(w.general, 'Who is on call here?')))).toContain('Ask');
    expect(w.slack.pings).toEqual([]);
  });
});

describe('afterwards', () => {
  test('it is edited, retired and restored, each with an audit entry', async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, EIGHT_DAYS);
    const click = async (label: string) => {
      await fromHome(w, w.rita, 'Open', 'answers');
      await w.opens(w.rita, w.rita.modal, label);
      await w.chores();
    };
    await click('Edit');
    await save(w, w.rita, { answer: 'You may carry over 9 days.' });
    expect([await dm(w), await cases(w)]).toMatchObject([expect.stringContaining('9 days'), [{ passed: 3 }]]);
    await click('Retire');
    expect(await dm(w)).toContain('5 days');
    await click('Restore');
    expect(await dm(w)).toContain('9 days');
    expect((await cli(w.dir, ['feedback', 'log'])).out).toMatch(
      /restored[\s\S]*retired[\s\S]*edited[\s\S]*(added|published)/,
    );
  });

  test('when its document is updated the document wins, and its case goes on to hold the bot to that', async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, EIGHT_DAYS);
    await changePolicies(w, edited('leave', 'over 5', 'over 8'));
    expect(await dm(w)).toMatch(/^(?![\s\S]*Approved by)[\s\S]*8 days[\s\S]*Leave Policy/);
    expect(await fromHome(w, w.rita, 'Open')).toMatch(/Retire this answer\?[\s\S]*The document now says[\s\S]*8 days/);
    await w.opens(w.rita, w.rita.modal, 'Retire');
    expect(await cases(w)).toMatchObject([{ passed: 3 }]);
  });

  test('tidying the replaced sentence does not bring its figure back, and changing the figure still does', async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, EIGHT_DAYS);
    const tidied = (days: string) =>
      edited('leave', 'may carry over 5 days of unused', `can carry over ${days} days of unused`);
    await dm(w, CARRY_OVER, w.ana);
    await changePolicies(w, tidied('five'));
    expect(await dm(w)).toMatch(/^(?![\s\S]*five days)[\s\S]*8 days/);
    expect(await w.home(w.rita)).toContain('Nothing is waiting for you');
    expect(await listed(w)).toMatchObject([{ status: 'live', replaces: [{ text: expect.stringContaining('five') }] }]);
    await changePolicies(w, tidied('seven'));
    expect(await dm(w)).toMatch(/^(?![\s\S]*8 days)[\s\S]*seven days/);
  });

  test('a later document on the same question is shown beside it until reviewers have looked', async () => {
    const w = await workspace({ settings: ALONE });
    const question = 'Can I bring my dog to work?';
    await writeAnswer(w, { question, answer: 'Yes, on 2 days a week.' });
    await changePolicies(w, { 'policies/pets.md': '# Pets\nYou cannot bring a dog to work.' });
    expect(await dm(w, question)).toMatch(/2 days a week[\s\S]*cannot bring a dog/);
    expect(await fromHome(w, w.rita, 'Open')).toMatch(/new words on this question[\s\S]*cannot bring a dog/);
    await w.opens(w.rita, w.rita.modal, 'It still holds');
    await w.chores();
    expect(await w.home(w.rita)).toContain('Nothing is waiting for you');
  });

  test("once it has ended, the document's rule carries no warning", async () => {
    const w = await workspace({ settings: ALONE, at: MONDAY });
    await flagged(w);
    await card(w, w.rita);
    await w.rita.submit({ verdict: 'wrong' });
    await save(w, w.rita, { ...EIGHT_DAYS, expires: '2027-01-31' });
    expect(w.text(w.slack.botMessages(w.general).at(-1))).toContain('ends on 31 January 2027');
    w.setClock('2027-03-01');
    await w.chores();
    expect(await dm(w)).toMatch(/^(?![\s\S]*not mended)[\s\S]*5 days/);
  });

  test('one that replaced nothing is offered for retiring once a document says the same', async () => {
    const w = await workspace({ settings: ALONE });
    await writeAnswer(w, { question: 'Is there a sabbatical?', answer: 'A sabbatical lasts 4 weeks.' });
    await changePolicies(w, { 'policies/rest.md': '# Rest\nA sabbatical lasts 4 weeks.' });
    expect(await w.home(w.rita)).toContain('A document now says the same');
  });

  test('after six months reviewers are asked whether it holds', async () => {
    const w = await workspace({ settings: ALONE, at: MONDAY });
    await writeAnswer(w, EIGHT_DAYS);
    w.setClock(Date.parse(MONDAY) + 170 * DAY_MS);
    expect(await w.after(w.chores)).toEqual([]);
    w.setClock(Date.parse(MONDAY) + 185 * DAY_MS);
    expect((await w.after(w.chores)).map(w.text)).toEqual([expect.stringContaining('1 approved answer to keep')]);
    await fromHome(w, w.rita, 'Open');
    await w.opens(w.rita, w.rita.modal, 'It still holds');
    expect(await w.home(w.rita)).toContain('Nothing is waiting for you');
  });
});
