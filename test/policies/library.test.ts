import { readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toPassages } from '../../src/policies/indexing/passages.ts';
import { ANYONE } from '../../src/policies/types.ts';
import { cli, folder, HANDBOOK, open, writeFiles } from '../harness.ts';
import { makeDocx, makeLockedPdf, makePdf, makeScannedPdf, wordParagraph, wordRun } from './make-files.ts';

const listed = async (dir: string) => (await cli(dir, ['policies', '--json'])).json();
const withFrontMatter = (lines: string, body = 'The gym allowance is £20 a month.') => `---\n${lines}\n---\n${body}`;

describe('search', () => {
  test('no question can break the query', async () => {
    const { ask, bot } = await open(
      folder({
        ...HANDBOOK,
        'policies/us.md': '# US\n## Pension\nThe 401(k) match is 4%.\n## Forms\nT&E reports are due monthly.',
      }),
    );
    for (const question of [
      'NOT',
      'a AND OR NEAR(',
      'part-time',
      "what's the limit?",
      '$75.50',
      '"',
      '*',
      '🙂🙂',
      'heading : x',
      '\u0000',
      '__proto__ constructor',
    ]) {
      expect(['answered', 'not_covered', 'no_question']).toContain((await ask(question)).outcome);
    }
    expect([(await ask('401k match?')).text, (await ask('T&E?')).text]).toEqual([
      expect.stringContaining('4%'),
      expect.stringContaining('monthly'),
    ]);
    const shelf = bot.library.shelf({ audiences: [] }, '2027-01-01');
    fc.assert(
      fc.property(
        fc.string({ unit: 'grapheme' }),
        (text) => shelf.search([{ text: `${text} leave ${text}`, weight: 1 }], ANYONE).hits.length > 0,
      ),
      { seed: 2, numRuns: 300 },
    );
  });

  test.each(['pto rollover', 'can I cary over unsued leave', 'zorp?'])(
    '"%s" finds the carry-over rule',
    async (question) => {
      const { ask } = await open(folder(HANDBOOK, { glossary: ['zorp => carry over'] }));
      expect((await ask(question, { profile: { workerType: 'employee' } })).citations[0]).toMatchObject({
        doc: 'LEAVE',
        section: '§4 Carry-over',
      });
    },
  );

  test('the quote agent declines rather than quote something off topic', async () => {
    expect(await (await open(folder())).ask('Can I bring my dog to work?')).toMatchObject({
      outcome: 'not_covered',
      citations: [],
    });
  });

  test('splitting into passages loses no word, and every piece of a table keeps its header', () => {
    const text = fc
      .array(fc.stringMatching(/^[A-Za-z]{1,9}[.,]?$/), { minLength: 1, maxLength: 400, size: 'max' })
      .map((words) => words.join(' '));
    fc.assert(
      fc.property(text, fc.integer({ min: 1, max: 90 }), (paragraph, rowCount) => {
        const prose = toPassages([{ kind: 'paragraph', text: paragraph }], 'T');
        expect(prose.flatMap((passage) => passage.text.split(/\s+/).filter(Boolean))).toEqual(paragraph.split(' '));
        const rows = Array.from({ length: rowCount }, (_, index) => [`City ${index}`, '100']);
        const pieces = toPassages([{ kind: 'table', header: ['City', 'Cap'], rows }], 'T').map(
          (passage) => passage.text,
        );
        expect(pieces.every((piece) => piece.startsWith('| City | Cap |\n| --- | --- |\n'))).toBe(true);
        expect(pieces.join().match(/City \d/g)).toHaveLength(rowCount);
      }),
      { seed: 3, numRuns: 50 },
    );
  });
});

describe('documents', () => {
  test('a cap that is only in a Word table is quoted with its header, and deleted text never is', async () => {
    const deleted = { xml: wordParagraph(`<w:del>${wordRun('The hotel cap in Oslo is 999.')}</w:del>`) };
    const table = [
      ['City', 'Hotel cap'],
      ['Oslo', '180'],
      ['Rome', '150'],
    ];
    const { ask } = await open(
      folder({
        'policies/hr/travel.docx': makeDocx([{ heading: 'Travel' }, deleted, { table }]),
        'policies/b.md': 'Fares. <!-- Oslo hotel cap 888 -->',
      }),
    );
    const { text, citations } = await ask('hotel cap in Oslo?');
    expect(citations).toMatchObject([
      { doc: 'hr/travel', quote: '| City | Hotel cap |\n| --- | --- |\n| Oslo | 180 |' },
    ]);
    expect(text).not.toMatch(/999|888/);
  });

  test('PDF citations name their page, and values keep their row', async () => {
    const table = [
      ['City', 'Hotel', 'Meals'],
      ['Oslo', '180', '45'],
      ['Lima', '', '30'],
    ];
    const { ask } = await open(
      folder({ 'policies/t.pdf': makePdf([['Welcome to the company.'], ['Mileage is paid at 45p.'], [{ table }]]) }),
    );
    expect((await ask('mileage?')).citations[0]).toMatchObject({ page: 2, section: expect.stringContaining('page 2') });
    expect((await ask('Oslo hotel')).citations[0]).toMatchObject({
      page: 3,
      quote: expect.stringContaining('| Oslo | 180 | 45 |'),
    });
    expect((await ask('Lima meals')).citations[0]?.quote).toContain('| Lima |  | 30 |');
  });

  test('unreadable files are named with the reason, litter is ignored, and the rest serve', async () => {
    const bad = {
      'locked.pdf': makeLockedPdf(),
      'scan.pdf': makeScannedPdf(),
      '~$draft.docx': 'x',
      '.DS_Store': 'x',
      'huge.txt': '',
      'old.doc': 'x',
    };
    const dir = folder({
      'policies/good.md': 'Fine.',
      ...Object.fromEntries(Object.entries(bad).map(([name, content]) => [`policies/${name}`, content])),
    });
    truncateSync(join(dir, 'policies/huge.txt'), 11 * 2 ** 20);
    const { documents, skipped } = await listed(dir);
    expect(documents).toMatchObject([{ id: 'good' }]);
    expect(Object.fromEntries(skipped.map(({ path, reason }: any) => [path, reason]))).toEqual({
      'locked.pdf': expect.stringMatching(/password|locked/),
      'scan.pdf': expect.stringMatching(/scan/),
      'huge.txt': expect.stringContaining('10 MB'),
      'old.doc': expect.stringContaining('.docx'),
    });
  });

  test.each([
    ['audience: [managers', 'not valid YAML'],
    ['audiance: managers', 'Did you mean "audience"'],
    ['audiences: managers', 'Did you mean "audience"'],
    ['audience:managers', 'key: value'],
    ['meta: {audience: managers}', 'top level'],
    ['audience:', 'is empty'],
    ['audience: directors', '"directors" is not named'],
    ['effective: 01/02/2027', 'could be 2027-02-01 or 2027-01-02'],
    ['countries: Narnia', 'not a country'],
  ])('front matter with "%s" withholds the document and names it', async (lines, reason) => {
    const dir = folder({ ...HANDBOOK, 'policies/gym.md': withFrontMatter(lines) }, { audiences: { managers: 'C1' } });
    const { out, err } = await cli(dir, ['ask', 'gym allowance', '--audience', 'managers']);
    expect(out).not.toContain('£20');
    expect(err).toContain('gym.md');
    expect(err).toContain(reason);
  });

  test('metadata as people type it reads like a clean file', async () => {
    const typed = `\uFEFF${withFrontMatter('ID: 007\nCountries: uk; Germany, NO\nWorker-Types: Employees\nEffective: 1st March 2020\nlayout: page').replaceAll('\n', '\r\n')}`;
    expect((await listed(folder({ 'policies/gym.MD': typed }))).documents).toMatchObject([
      { id: '007', countries: ['GB', 'DE', 'NO'], workerTypes: ['employee'], effective: '2020-03-01' },
    ]);
  });

  test('the catalogue describes files and folders, and fails closed', async () => {
    const catalog = 'pay/bands.docx:\n  id: BANDS\n  audience: managers\nde:\n  countries: DE\n';
    const dir = folder(
      {
        'policies/pay/bands.docx': makeDocx(['Band five.']),
        'policies/de/notice.txt': 'Four weeks.',
        'policies/catalog.yml': catalog,
      },
      { audiences: { managers: 'C1' } },
    );
    expect((await listed(dir)).documents).toMatchObject([
      { id: 'de/notice', countries: ['DE'] },
      { id: 'BANDS', audience: ['managers'] },
    ]);
    renameSync(join(dir, 'policies/pay/bands.docx'), join(dir, 'policies/bands-2027.docx'));
    expect((await listed(dir)).documents).toMatchObject([{ id: 'de/notice' }]);
    writeFiles(dir, { 'policies/catalog.yml': 'pay: [' });
    expect((await listed(dir)).documents).toEqual([]);
  });

  test.each<Record<string, string>>([
    { 'policies/hr/catalog.yml': 'pay.txt: {audience: managers}' },
    { 'policies/catalog.yaml': 'hr: {audience: managers}', 'policies/catalog.yml': '' },
    { 'policies/catalog.yml': 'leadership: {audience: managers}' },
  ])('a restriction that cannot be placed withholds the files that it may mean: %j', async (catalogs) => {
    const dir = folder({ 'policies/hr/pay.txt': 'Band five.', ...catalogs }, { audiences: { managers: 'C1' } });
    expect((await listed(dir)).documents).toEqual([]);
  });

  test('the index is a cache: damaged or deleted, it is built again', async () => {
    const dir = folder();
    await listed(dir);
    const index = readdirSync(join(dir, 'data')).find((name) => name.startsWith('index'))!;
    writeFiles(dir, { [`data/${index}`]: 'not a database, but long enough to be taken for a header'.repeat(9) });
    expect((await listed(dir)).documents).toHaveLength(3);
    rmSync(join(dir, 'data', index));
    rmSync(join(dir, 'policies/travel.md'));
    expect((await listed(dir)).documents).toHaveLength(2);
  });
});

describe('the right rule', () => {
  const cap = (amount: number) => `The lunch cap is £${amount}.`;

  test.each(['expires: 2026-12-31', 'owner: Finance'])(
    'a cap changes on its day, and the change is announced (old version has "%s")',
    async (line) => {
      const { ask } = await open(
        folder({
          'policies/old.md': withFrontMatter(`title: Lunch\neffective: 2025-01-01\n${line}`, cap(50)),
          'policies/new.md': withFrontMatter(
            `title: Lunch\neffective: 2027-01-01\n${line.startsWith('owner') ? 'supersedes: old' : ''}`,
            cap(60),
          ),
        }),
      );
      const [before, after] = [
        await ask('lunch cap?', { on: '2026-12-31' }),
        await ask('lunch cap?', { on: '2027-01-01' }),
      ];
      expect([before, after].map(({ citations }) => citations.map(({ quote }) => quote))).toEqual([
        [cap(50)],
        [cap(60)],
      ]);
      expect([before.notes, after.notes]).toEqual([
        ['Lunch: in force since 1 January 2025; changes on 1 January 2027.'],
        ['Lunch: in force since 1 January 2027.'],
      ]);
    },
  );

  test('an old rule does not come back when its successor breaks', async () => {
    const dir = folder({ 'policies/old.md': cap(50), 'policies/new.md': withFrontMatter('supersedes: old', cap(60)) });
    const { ask, refresh } = await open(dir);
    writeFiles(dir, { 'policies/new.md': withFrontMatter('supersedes: [old', cap(60)) });
    await refresh();
    expect((await ask('lunch cap?')).outcome).toBe('not_covered');
  });

  test('a successor that was never readable still retires the old rule', async () => {
    const { ask } = await open(
      folder({
        'policies/old.md': cap(50),
        'policies/new.md': withFrontMatter('supersedes: old.md\neffective: 01/02/2020', cap(60)),
      }),
    );
    expect((await ask('lunch cap?')).outcome).toBe('not_covered');
  });

  test("one country's successor leaves the old rule standing for the others", async () => {
    const { ask } = await open(
      folder({
        'policies/old.md': cap(50),
        'policies/de.md': withFrontMatter('supersedes: old\ncountries: DE', cap(60)),
      }),
    );
    const quotesFor = async (country: string) =>
      (await ask('lunch cap?', { profile: { country } })).citations.map(({ quote }) => quote);
    expect([await quotesFor('GB'), await quotesFor('DE')]).toEqual([[cap(50)], [cap(60)]]);
  });

  test.each([
    ['My manager is in Munich. What notice do I give?', 'GB employee'],
    ["I'm German, what notice do I give?", 'GB employee'],
    ['I have a trip to Berlin next week. What is my notice?', 'GB employee'],
    ['I work with a contractor. How much leave do I get?', 'GB employee'],
    ['I used to be a contractor. Can I carry over leave?', 'GB employee'],
    ['Do I have to invoice like contractors do?', 'GB employee'],
    ["I'm based in Munich. What notice do I give?", 'DE employee'],
    ["I'm a US contractor, do I get leave?", 'US contractor'],
    ['My report is a contractor in Munich. What notice does she give?', 'DE contractor'],
    ['What notice do staff in Germany give?', 'DE employee'],
  ])('from a UK employee, "%s" is about %s', async (question, expected) => {
    const { country, workerType } = (
      await (await open(folder())).ask(question, { profile: { country: 'GB', workerType: 'employee' } })
    ).run.text.profile;
    expect(`${country} ${workerType}`).toBe(expected);
  });

  test('what someone said about themselves holds for the rest of their DM thread', async () => {
    const history = [{ question: "I'm a contractor in the UK. When are invoices paid?", answer: 'Monthly.' }];
    const { text } = await (await open(folder())).ask(
      'How many days of annual leave can I carry over into next year?',
      { history },
    );
    expect(text).not.toContain('5 days');
  });

  test('each variant is given when the country is unknown, and one when it is known', async () => {
    const notice = (country: string, weeks: string) =>
      withFrontMatter(`title: Addendum\ncountries: ${country}`, `## Notice\nNotice during probation is ${weeks}.`);
    const { ask } = await open(
      folder({ ...HANDBOOK, 'policies/de.md': notice('DE', 'two weeks'), 'policies/uk.md': notice('GB', 'one week') }),
    );
    const docsFor = async (question: string, country?: string) =>
      (await ask(question, { profile: { country } })).citations.map(({ doc }) => doc).sort();
    expect((await ask('notice during probation?')).text).toMatch(
      /to people in Germany[\s\S]*to people in the United Kingdom/,
    );
    expect(await docsFor('notice during probation?', 'GB')).toEqual(['uk']);
    expect((await ask('notice during probation in Munich?', { profile: { country: 'GB' } })).text).toMatch(
      /one week[\s\S]*to people in Germany[\s\S]*two weeks/,
    );
    expect(await docsFor('notice during probation in France?')).toEqual([]);
    expect(await docsFor('What notice do I give during probation while learning German?', 'GB')).toEqual(['uk']);
  });

  test('"employee" as part of a name does not override the profile', async () => {
    const { ask } = await open(folder());
    expect(
      (await ask('Is the employee leave carry-over open to me?', { profile: { workerType: 'contractor' } })).text,
    ).not.toContain('5 days');
  });
});
