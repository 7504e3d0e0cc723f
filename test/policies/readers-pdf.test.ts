import { describe, expect, it } from 'vitest';
import { readContent } from '../../src/policies/readers/read.ts';
import { makePdf, outline, PAGE_IMAGE, type PdfPart } from './make-files.ts';

const blocksOf = async (pages: PdfPart[][]) => (await readContent('a.pdf', makePdf(pages))).blocks;
const read = async (...pages: PdfPart[][]) => outline(await blocksOf(pages));
const wrapped = (lines: string[], x = 72) => lines.map((text, index) => ({ text, x, y: 300 + 13 * index }));

describe('PDF text', () => {
  it('names the page of every block, and drops what runs through the margins', async () => {
    const facts = ['Hotels cost 180.', 'Meals cost 45.', 'Taxis cost 30.'];
    const pages = facts.map((fact, index) => [
      { text: 'Acme travel policy', y: 40, size: 9 },
      fact,
      { text: `Page ${index + 1} of 3`, y: 760 },
    ]);
    expect(await blocksOf(pages)).toEqual(facts.map((text, index) => ({ kind: 'paragraph', text, page: index + 1 })));
  });

  it('keeps facts at the top of pages that look alike', async () => {
    const page = (n: number) => [
      { text: `Grade ${n} cap: ${n}00`, y: 50 },
      { text: 'Keep receipts.', y: 80 },
    ];
    expect(await read(page(1), page(2))).toEqual([
      'Grade 1 cap: 100',
      'Keep receipts.',
      'Grade 2 cap: 200',
      'Keep receipts.',
    ]);
  });

  it('finds headings by size, weight and number', async () => {
    const page = [
      { text: 'Travel', size: 22 },
      { heading: '1. Hotels' },
      { text: '1.1 Caps', bold: true },
      'The cap depends on the city that you stay in.',
      '• Book early',
      { heading: '2. Meals' },
    ];
    expect(await read(page)).toEqual([
      '# Travel',
      '## 1. Hotels',
      '### 1.1 Caps',
      'The cap depends on the city that you stay in.',
      '[-] Book early',
      '## 2. Meals',
    ]);
  });

  it('rejoins lines, broken words and a sentence that crosses pages', async () => {
    const first = wrapped(['Staff may claim reim-', 'bursement if they are part-', 'time, up to a limit']);
    expect(await blocksOf([first, ['of 50 a day. Ask first.']])).toMatchObject([
      { text: 'Staff may claim reimbursement if they are part-time, up to a limit of 50 a day.', page: 1 },
      { text: 'Ask first.', page: 2 },
    ]);
  });

  it('reads two columns one after the other', async () => {
    const column = (word: string) => Array.from({ length: 7 }, () => `${word} column of running prose goes on`);
    const text = (await read([...wrapped(column('left')), ...wrapped(column('right'), 320)])).join(' ');
    expect(text).toBe([...column('left'), ...column('right')].join(' '));
  });

  it('drops text that nobody can see, but reads the OCR layer of a scan', async () => {
    const page = [
      'Shown.',
      { text: 'Unpainted', state: '3 Tr' },
      { text: 'White', state: '1 g' },
      { text: 'Tiny', size: 0.5 },
      { text: 'Off the page', x: 900 },
      { raw: '0 g 60 380 200 30 re f' },
      { text: 'White on black.', state: '1 g', y: 400 },
    ];
    expect(await read(page)).toEqual(['Shown.', 'White on black.']);
    expect(await read([PAGE_IMAGE, { text: 'Recognised.', state: '3 Tr' }])).toEqual(['Recognised.']);
  });

  it('keeps a row together when its cells are centred on a wrapped one', async () => {
    const row = (y: number, cells: string[]) => cells.map((text, column) => ({ text, y, x: 72 + 130 * column }));
    const page = [
      ...row(200, ['', 'Hotel cap']),
      ...row(208, ['City', '', 'Meals']),
      ...row(216, ['', 'per night']),
      ...row(242, ['New York and']),
      ...row(250, ['', '250', '75']),
      ...row(258, ['Boston']),
      ...row(284, ['Oslo', '180', '45']),
    ];
    expect(await read(page)).toEqual([
      '|City|Hotel cap per night|Meals|',
      '|New York and Boston|250|75|',
      '|Oslo|180|45|',
    ]);
  });

  it('drops a contents list', async () => {
    const contents = [
      { heading: 'Contents' },
      {
        table: [
          ['Pay', '2'],
          ['Leave', '2'],
        ],
      },
    ];
    const body = [{ heading: 'Pay' }, 'It is paid monthly.', { heading: 'Leave' }, 'It is 25 days.'];
    expect(await read(contents, body)).toEqual(['# Pay', 'It is paid monthly.', '# Leave', 'It is 25 days.']);
  });
});

describe.each([true, false])('PDF tables, with borders: %s', (borders) => {
  const header = ['City', 'Hotel', 'Meals'];

  it('keeps blank and wrapped cells in their places', async () => {
    const table = [header, ['Oslo', '180', '45'], ['Rome', '', '40'], ['New York and\nBoston', '250', 'Actual\ncost']];
    expect(await read(['Caps follow.', { table, borders }, 'Ask first.'])).toEqual([
      'Caps follow.',
      '|City|Hotel|Meals|',
      '|Oslo|180|45|',
      '|Rome||40|',
      '|New York and Boston|250|Actual cost|',
      'Ask first.',
    ]);
  });

  it.each([
    [
      [
        ['Rome', '', '40'],
        ['Bern', '', '50'],
      ],
    ],
    [[['Rome', '120', '40']]],
  ])('carries the header to %j on the next page', async (rows) => {
    const blocks = await blocksOf([[{ table: [header, ['Oslo', '180', '45']], borders }], [{ table: rows, borders }]]);
    expect(blocks[1]).toEqual({ kind: 'table', header, rows, page: 2 });
  });
});
