import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bytesIn, cli, HANDBOOK, jsonLines, localClaude, mainRequests, writeFiles } from '../harness.ts';
import { makeDocx } from '../policies/make-files.ts';
import { callsTools, cites } from '../servers/claude/index.ts';
import { wrongAsCase } from './reviewing.ts';
import { type Setup, workspace } from './workspace.ts';

const RESTRICTED = {
  'policies/bands.md':
    '---\nid: BANDS\ntitle: Quokka salary bands\naudience: managers\n---\nThe top salary band is quokkagrade, at £91,000.',
};
const BANDS = 'What is the top salary band?';

async function withManagers(setup: Setup = {}) {
  const w = await workspace({
    files: { ...HANDBOOK, ...RESTRICTED },
    ...setup,
    settings: { audiences: { managers: 'SMANAGERS' }, ...setup.settings },
  });
  return { w, managers: w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.ana, w.rita] }) };
}

test('a restricted document serves its audience in a DM, and nobody in a channel', async () => {
  const { w } = await withManagers();
  expect(w.text(await w.answerTo(() => w.ana.dm(BANDS)))).toContain('quokkagrade');
  for (const act of [() => w.ben.dm(BANDS), () => w.ana.mention(w.general, BANDS)]) {
    expect(w.text(await w.answerTo(act))).not.toMatch(/quokka/i);
  }
});

test('its words never reach the model for someone outside it: not by search, read_doc, catalogue or spelling', async () => {
  const claude = await localClaude();
  claude.script(
    callsTools(
      { name: 'search_docs', input: { query: 'top salary band grade' } },
      { name: 'read_doc', input: { doc: 'BANDS' } },
    ),
    callsTools({ name: 'decline', input: { nearest_doc: 'BANDS' } }),
  );
  const { w } = await withManagers({ claude });
  await w.answerTo(() => w.ben.dm('What is the top salary band, quokagrade?'));
  expect(mainRequests(claude)).toHaveLength(2);
  expect(JSON.stringify([claude.requests, w.slack.calls])).not.toMatch(/quokka|91,000/i);
});

test('a look-up that is rate limited is waited for', async () => {
  const { w } = await withManagers();
  w.slack.fail('usergroups.list', { status: 429, retryAfter: 0 });
  expect(w.text(await w.answerTo(() => w.ana.dm(BANDS)))).toContain('quokkagrade');
});

test('a failed look-up denies, and earlier restricted turns are not replayed', async () => {
  const claude = await localClaude();
  claude.script(
    (request) => cites(request, [{ text: 'It is quokkagrade.', quote: 'quokkagrade' }]),
    callsTools({ name: 'decline', input: {} }),
  );
  const { w } = await withManagers({ claude });
  await w.answerTo(() => w.ana.dm(BANDS));
  await w.restart();
  w.slack.fail('usergroups.list', { status: 500 }, 99);
  const seen = claude.requests.length;
  await w.answerTo(() => w.ana.dm('and the band below it?'));
  expect(JSON.stringify(claude.requests.slice(seen))).not.toMatch(/quokka/i);
});

test('a candidate, its case, the report, exports and the baseline all keep to the audience', async () => {
  const files = {
    ...HANDBOOK,
    ...RESTRICTED,
    'evals/a.jsonl': jsonLines({ id: 'meal', q: 'Meal cap in London?', must_contain: ['£55'] }),
  };
  const { w } = await withManagers({
    files,
    settings: { review: { channel: 'CREVIEW', reviewers: 1 }, report: { channel: 'CREPORT' } },
  });
  const answer = await w.answerTo(() => w.ana.dm('Is quokkagrade the top salary band?'));
  const prompt = await w.answerTo(() => w.ana.react(answer, '-1'));
  await w.after(() => w.ana.click(prompt, 'Share'));
  const outsiders = [await w.home(w.omar), (await cli(w.dir, ['feedback', 'list'])).out];
  await w.omar.forge('open_card', '1');
  await w.viewsIdle();
  outsiders.push(w.text(await w.slack.until(() => w.omar.modal)));

  await w.home(w.rita);
  expect(await w.opens(w.rita, w.rita.home, 'Review')).toContain('quokkagrade');
  await wrongAsCase(w, w.rita);
  await w.rita.submit({
    question: 'What does quokkagrade pay?',
    source: 'BANDS',
    mustSay: 'quokkagrade',
    mustNotSay: 'the closest',
  });
  expect(w.text(w.rita.modal)).toContain('in the suite');

  outsiders.push(await w.tab(w.omar, 'cases'), await w.tab(w.omar, 'activity'));
  // Asked from outside the audience, the case retrieves nothing restricted, but its question is restricted all the same.
  w.project.bot.db.run("UPDATE cases SET content = json_set(content, '$.audience', json('[]'))");
  const { cases } = (await cli(w.dir, ['eval', '--json'])).json();
  outsiders.push((await cli(w.dir, ['trace', cases[1].trials[0].run_id])).out);
  for (const command of [
    'eval',
    'eval --json',
    'baseline set',
    'baseline export',
    'feedback export',
    'feedback list --all',
    'report --post',
    'trace',
  ]) {
    const { out, err, code } = await cli(w.dir, command.split(' '), { env: w.env });
    expect(code, err).toBe(0);
    outsiders.push(out, err);
  }
  expect(
    JSON.stringify([
      outsiders,
      bytesIn(join(w.dir, 'evals')),
      w.slack.botMessages(w.reports),
      w.slack.botMessages(w.review),
      w.logs,
    ]),
  ).not.toMatch(/quokka/i);
  expect((await cli(w.dir, ['trace', '--audience', 'managers'])).out).toContain('quokkagrade');
});

test('other organisations get nothing, and nothing is answered in a channel shared with them', async () => {
  const w = await workspace();
  const stranger = w.slack.addPerson({ name: 'Sam', external: true });
  const shared = w.slack.addChannel({ name: 'partners', shared: true, members: [w.ana, stranger] });
  const posted = await w.after(async () => {
    await stranger.dm('Meal cap?');
    await stranger.mention(shared, 'Meal cap?');
    await w.ana.mention(shared, 'Meal cap?');
  });
  expect([posted, stranger.ephemerals]).toEqual([[], []]);
  expect(w.ana.ephemerals.map(w.text)).toEqual([expect.stringContaining('direct message')]);
});

test('guests read only what the settings list', async () => {
  const closed = await workspace();
  expect(
    closed.text(await closed.answerTo(() => closed.slack.addPerson({ name: 'Gus', guest: true }).dm('Meal cap?'))),
  ).toContain('guest accounts');
  const w = await workspace({ settings: { guests: { documents: ['CONTRACTORS'] } } });
  const guest = w.slack.addPerson({ name: 'Gus', guest: true });
  expect(w.text(await w.answerTo(() => guest.dm('Is carry-over of annual leave allowed?')))).toContain('not eligible');
  expect(w.text(await w.answerTo(() => guest.dm('What is the meal cap in London?')))).not.toContain('£55');
});

test('the question comes before the profile, which comes from Home, a profile field or a group', async () => {
  const people = { country: { profile_field: 'XfCOUNTRY' }, worker_type: { groups: { contractor: 'CCONTRACT' } } };
  const w = await workspace({ settings: { people } });
  w.slack.addChannel({ id: 'CCONTRACT', name: 'contractors', members: [w.ben] });
  w.ben.account.profileFields = { XfCOUNTRY: 'Germany' };
  const ask = async (text: string) => w.text(await w.answerTo(() => w.ben.dm(text)));

  expect(await ask('How much annual leave can I carry over?')).toMatch(
    /not eligible[\s\S]*I assumed: contractor, Germany/,
  );
  expect(await ask('How much annual leave can an employee carry over?')).toContain('5 days');
  expect(await ask('What is the meal cap for the day?')).not.toContain('£55');

  const inChannel = w.text(await w.answerTo(() => w.ben.mention(w.general, 'What is the cycle to work limit?')));
  expect(inChannel).not.toMatch(/contractor|Germany/i);

  await w.home(w.ben);
  await w.ben.select(w.ben.home, 'set_worker_type', 'employee');
  expect(await ask('How much unused annual leave can I carry over?')).toMatch(
    /5 days[\s\S]*I assumed: employee, Germany/,
  );
});

test('changed files are picked up; a broken one keeps its last version, then is withheld and reviewers are told', async () => {
  const gym = (amount: string) => makeDocx([{ heading: 'Gym' }, `The gym allowance is ${amount} a month.`]);
  const w = await workspace({
    files: { ...HANDBOOK, 'policies/gym.docx': gym('£20') },
  });
  const says = async (words: string) =>
    (await w.after(() => w.ana.dm('What is the monthly gym allowance?'))).map(w.text).join().includes(words);
  const { version } = w.project.bot.library;
  writeFiles(w.dir, { 'policies/gym.docx': gym('£35') });
  await w.slack.until(() => w.project.bot.library.version !== version);
  w.grace.brokenMs = 3_600_000;
  writeFiles(w.dir, { 'policies/gym.docx': gym('£60').slice(0, 200) });
  expect(await says('£35')).toBe(true);
  w.grace.brokenMs = 0;
  await w.slack.until(
    () => w.slack.botMessages(w.review).some(({ text }) => text.includes('1 policy file cannot be used')),
    20_000,
  );
  expect(await says("couldn't find")).toBe(true);
  await w.home(w.rita);
  expect(await w.tab(w.rita, 'files')).toContain('gym.docx');
  rmSync(join(w.dir, 'policies/gym.docx'));
  await w.slack.until(() => !w.project.bot.library.skipped.length, 20_000);
});
