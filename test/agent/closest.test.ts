import { expect, test } from 'vitest';
import { cli, folder, keyFor, localClaude, open, samplePolicies } from '../harness.ts';
import { reads } from '../servers/claude/index.ts';

const askSample = async (question: string, profile = {}) =>
  (await open(folder(samplePolicies()))).ask(question, { profile });

test.each([
  ['i lost my laptop what do i do', 'lost or stolen device'],
  ['can I work from Spain for a month?', '20 working days'],
  ['How much annual leave do I get?', '| United Kingdom | 25 days'],
  ['How many holidays do I get and can I fly business class?', '§2 Entitlement'],
  ['how many vacation days do i get', '| United Kingdom | 25 days'],
])('"%s" is shown the section that answers, as the closest found', async (question, words) => {
  const { text, citations } = await askSample(question, { country: 'GB' });
  expect(text).toMatch(/^These passages are the closest I found/);
  expect(text).toContain(words);
  expect(citations.map(({ quote }) => quote).join('').length).toBeLessThanOrEqual(2000);
});

test("a table is whole, or cut to the asker's rows or the place that they name", async () => {
  const countriesIn = ({ text }: { text: string }) => text.match(/^\| (United \w+|Germany)(?= \| Absence)/gm)?.length;
  expect(countriesIn(await askSample("when do I need a doctor's note"))).toBe(3);
  expect(countriesIn(await askSample("when do I need a doctor's note", { country: 'DE' }))).toBe(1);
  expect((await askSample('hotel cap in Berlin?')).text).toMatch(/^(?![\s\S]*\| London)[\s\S]*\| Berlin/);
});

test('the matching sentence is marked, and no reply quotes over 2,000 characters', async () => {
  const filler = (page: number) => `Parking note ${page} covers the garage and its ramps in some detail. `.repeat(30);
  const pages = Array.from({ length: 9 }, (_, page) => [`policies/${page}.md`, `# Parking ${page}\n${filler(page)}`]);
  const files = {
    ...Object.fromEntries(pages),
    'policies/permits.md': '# Permits\nAsk early. A parking permit costs £30.',
  };
  const { text, citations } = await (await open(folder(files))).ask('How much is a parking permit?');
  expect(text).toContain('> Ask early. **A parking permit costs £30.**');
  expect(citations.map(({ quote }) => quote).join('').length).toBeLessThanOrEqual(2000);
});

test("the marked sentence is the one for the asker's country, and no passage is shown twice", async () => {
  const text = '# Bereavement leave\nIn the United States, bereavement leave is 3 days. In the UK, it is 10 days.';
  const { ask } = await open(folder({ 'policies/loss.md': text, ...samplePolicies() }));
  const profile = { country: 'GB' };
  expect((await ask('How much bereavement leave do I get?', { profile })).text).not.toContain('**In the United States');
  const mileage = await ask("What's the mileage rate for driving in Germany?", { profile });
  expect(mileage.text.match(/Business journeys in a private/g)).toHaveLength(1);
});

const CROWDED = {
  ...Object.fromEntries(
    Array.from({ length: 45 }, (_, page) => [
      `policies/kit${page}.md`,
      `# Keyboard and mouse ${page}\n${`Order keyboard ${page} and a mouse from the equipment desk. `.repeat(8)}`,
    ]),
  ),
  'policies/tools.md': `# Tools\nDesigners sketch in Zorbo. ${'Much else is said of other matters here. '.repeat(9)}`,
  ...Object.fromEntries(Array.from({ length: 200 }, (_, page) => [`policies/x${page}.md`, `# Page\nText ${page}.`])),
};

test('a question in two parts gets passages for each', async () => {
  const question = 'How do I order a keyboard and mouse from the equipment desk, and how do I get Zorbo?';
  const { hits } = (await cli(folder(CROWDED), ['search', question, '--json'])).json();
  expect(hits.slice(0, 3).map(({ doc }: { doc: string }) => doc)).toContain('tools');
});

test("a model's keywords do not push out a passage with the asker's own rare word", async () => {
  const claude = await localClaude();
  claude.when({ model: 'haiku' }).respondWith(() => reads({ keywords: 'order keyboard mouse equipment desk' }));
  const { hits } = (await cli(folder(CROWDED), ['search', 'Zorbo?', '--json'], { env: keyFor(claude) })).json();
  expect(hits.map(({ doc }: { doc: string }) => doc)).toContain('tools');
});
