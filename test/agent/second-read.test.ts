import { expect, test } from 'vitest';
import { cli, folder, HANDBOOK, keyFor, localClaude, mainRequests, open, wellClaude } from '../harness.ts';
import { type Claude, cites, fails, isSecondRead, json, lastUserText, says } from '../servers/claude/index.ts';
import { card, fromHome, judge, save } from '../slack/reviewing.ts';
import { changePolicies, workspace } from '../slack/workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const FIVE_DAYS = [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }];
const OBJECTS = json({ problems: ['It leaves out the deadline.'] });

const drafting = (claims = FIVE_DAYS) => localClaude((request) => cites(request, claims));
const secondReads = (claude: Claude) => claude.requests.filter(isSecondRead);
const ask = async (claude: Claude, question = CARRY_OVER, files = HANDBOOK) =>
  (await open(folder(files), { claude })).ask(question);

test('an ordinary question takes one large call and two small ones, and the read sees the passages in full', async () => {
  const claude = await wellClaude();
  claude.respondWith((request) => cites(request, [{ text: 'Up to 5 days, or 50% more.', quote: 'carry over 5 days' }]));
  expect((await ask(claude)).outcome).toBe('answered');
  expect(claude.requests.map(({ model }) => model.includes('haiku'))).toEqual([true, false, true]);
  const input = JSON.parse(lastUserText(secondReads(claude)[0]!));
  expect(input).toMatchObject({ question: CARRY_OVER, figures_to_check: ['50%'] });
  expect(input.passages[0].text).toContain('Use them by 31 March');
  expect(JSON.stringify(input.passages.slice(1))).toContain('Contractors are not eligible');
});

test('an objection goes back to the model once, and is counted in stats', async () => {
  const claude = await drafting();
  claude.when(isSecondRead).script(OBJECTS, json({ problems: [] }));
  const dir = folder();
  const { outcome } = (await cli(dir, ['ask', CARRY_OVER, '--json'], { env: keyFor(claude) })).json();
  expect([outcome, lastUserText(mainRequests(claude)[1]!)]).toEqual([
    'answered',
    expect.stringContaining('the deadline'),
  ]);
  expect((await cli(dir, ['stats'])).out).toMatch(/check\.meaning.* 0\.0% +100\.0%/);
});

test('a draft that it objects to twice is not shown', async () => {
  const claude = await drafting();
  claude.when(isSecondRead).respondWith(() => OBJECTS);
  const answer = await ask(claude);
  expect([answer.failure, mainRequests(claude).length]).toEqual(['checks', 2]);
  expect(answer.text).not.toContain('Up to 5 days.');
});

test('code and the second read share the one retry', async () => {
  const claude = await localClaude();
  claude.script(
    (request) => cites(request, [{ ...FIVE_DAYS[0]!, text: 'Up to 9 days.' }]),
    (request) => cites(request, FIVE_DAYS),
  );
  claude.when(isSecondRead).respondWith(() => OBJECTS);
  expect([(await ask(claude)).failure, secondReads(claude).length]).toEqual(['checks', 1]);
});

test.each([fails(529), says('Looks fine to me.')])(
  'if the small model fails, the answering one reads it',
  async (reply) => {
    const claude = await drafting();
    claude.when((request) => isSecondRead(request) && request.model.includes('haiku')).respondWith(() => reply);
    expect((await ask(claude)).outcome).toBe('answered');
    expect(secondReads(claude).map(({ model }) => model.includes('haiku'))).toEqual([true, false]);
  },
);

test('a draft that no model has read is not shown', async () => {
  const claude = await drafting();
  claude.when(isSecondRead).respondWith(() => says('Looks fine to me.'));
  expect(await ask(claude)).toMatchObject({ outcome: 'failed', text: expect.not.stringContaining('Up to 5 days.') });
});

test("one city's cap is not given from another's row", async () => {
  const files = { 'policies/hotels.md': '# Hotels\n| City | Cap |\n|---|---|\n| Berlin | €160 |\n| Munich | €190 |' };
  const answer = await ask(await drafting([{ text: 'It is €190.', quote: '€190' }]), 'Hotel cap in Berlin?', files);
  expect(answer.failure).toBe('checks');
});

test.each([
  ['I live in London and am going to Leeds. Hotel cap?', 'For Leeds it is £130.'],
  ['Hotel cap outside London?', "The policy doesn't mention other towns, so £130 applies."],
])('"%s" is answered from the row for other places', async (question, text) => {
  const table = '# Hotels\n| City | Cap |\n|---|---|\n| London | £210 |\n| Elsewhere in the United Kingdom | £130 |';
  const files = { 'policies/hotels.md': table };
  expect((await ask(await drafting([{ text, quote: '£130' }]), question, files)).outcome).toBe('answered');
  expect((await (await open(folder(files))).ask(question.replace('Hotel cap', 'Hotel cap per city'))).text).toContain(
    '£130',
  );
});

test('a section is listed once, however many of its passages are cited', async () => {
  const paragraph = (word: string) => `Leave for ${word} is paid. ${`More on ${word} follows here. `.repeat(16)}`;
  const words = ['jurors', 'voters', 'donors'];
  const files = { 'policies/leave.md': `# Special leave\n${words.map(paragraph).join('\n\n')}` };
  const claims = words.map((word) => ({ text: `So it is for ${word}. `, quote: `Leave for ${word}` }));
  const { citations, text } = await ask(await drafting(claims), 'Is special leave paid?', files);
  expect(citations).toMatchObject([{ quote: expect.stringMatching(/jurors[\s\S]*voters[\s\S]*donors/) }]);
  expect(text.match(/\[\d\]/g)).toEqual(['[1]', '[1]', '[1]']);
});

test.each([
  ["The policy doesn't say whether it can be sold. You may carry over 5 days.", {}],
  ['Dazu steht nichts in der Richtlinie. Du kannst 5 Tage übertragen.', { says_not_covered: true }],
])('"%s" is recorded as a gap', async (text, flags) => {
  const claude = await drafting([{ text, quote: 'carry over 5 days' }]);
  claude.when(isSecondRead).respondWith(() => json({ problems: [], ...flags }));
  const { outcome, run } = await ask(claude, 'Can I sell leave that I carry over?');
  expect([outcome, run.text.topic]).toEqual(['not_covered', expect.any(String)]);
});

async function withDisagreement() {
  const claude = await drafting([
    { text: 'One gives 5 days', quote: 'carry over 5 days' },
    { text: ', and the other 60 days.', quote: 'carry over 60 days' },
  ]);
  claude.when(isSecondRead).respondWith(() => json({ problems: [], disagreeing: [1, 2] }));
  const faq = '---\nowner: Office Team\n---\n# Staff FAQ\nYou may carry over 60 days of leave.';
  const settings = { review: { channel: 'CREVIEW', reviewers: 1 } };
  const w = await workspace({ claude, settings, files: { ...HANDBOOK, 'policies/faq.md': faq } });
  return { w, claude, reply: await w.asks(w.ana, 'How much leave can I carry over for my quokka?') };
}

test('documents that disagree are both given with their owners, and make one item with no private wording', async () => {
  const { w, reply } = await withDisagreement();
  expect(reply).toMatch(/5 days[\s\S]*60 days[\s\S]*disagree.*People Team.*Office Team/);
  await w.asks(w.ben, CARRY_OVER);
  const shown = [await card(w, w.rita), w.text(w.rita.home), (await cli(w.dir, ['feedback', 'list', '--json'])).out];
  expect(shown.join()).toMatch(/These disagree[\s\S]*5 days[\s\S]*60 days[\s\S]*To review \(1\)/);
  expect(shown.join()).not.toMatch(/quokka/);
  await judge(w, w.rita, 'handled');
  await w.asks(w.ben, CARRY_OVER);
  expect(await w.home(w.rita)).toContain('Nothing is waiting for you');
});

test.each(['an edit', 'an approved answer'])('that item goes once %s has mended it', async (how) => {
  const { w, claude } = await withDisagreement();
  claude.respondWith((request) => cites(request, FIVE_DAYS));
  claude.when(isSecondRead).respondWith(() => json({ problems: [] }));
  if (how === 'an edit') await changePolicies(w, { 'policies/faq.md': '# Staff FAQ\nSee the Leave Policy.' });
  else {
    await fromHome(w, w.rita, 'Write an answer');
    await save(w, w.rita, { question: CARRY_OVER, answer: 'Up to 5 days.', replacing: 'carry over 60 days' });
  }
  expect(await w.home(w.rita)).not.toContain('These disagree');
});
