import { strToU8 } from 'fflate';
import { describe, expect, test } from 'vitest';
import { toPassages } from '../../src/policies/indexing/passages.ts';
import { UnreadableFile } from '../../src/policies/readers/blocks.ts';
import { readContent } from '../../src/policies/readers/read.ts';
import { makeDocx, wordParagraph, wordRun } from '../policies/make-files.ts';
import { expectLinear, expectLinearOn, repeated } from './repetition.ts';

const passagesOf = async (name: string, file: string | Uint8Array) =>
  toPassages((await readContent(name, typeof file === 'string' ? strToU8(file) : file)).blocks, 'Title');

const readOrRefuse = (name: string, file: string | Uint8Array) =>
  passagesOf(name, file).catch((error) => {
    expect(error).toBeInstanceOf(UnreadableFile);
    return [];
  });

const words = (length: number) => repeated('word ', length);

describe('long, repetitive text takes linear time', () => {
  const PROSE = ' ¦\n¦\t¦a¦A. ¦1.¦№ ¦- ¦|¦.';

  test.each([
    ['a.md', `${PROSE}¦#¦*¦_¦\`¦[¦](¦<¦<a ¦<b>¦>¦{{¦{%¦{#¦:::¦!!! a\n¦[a№](https://a.b) ¦[a]: b\n¦\n|a|b|\n|-|-|`],
    ['a.mdx', ' ¦\n¦import ¦export const ¦"¦a'],
    ['a.txt', `${PROSE}¦<!--¦---\n¦ABC\n¦Contents\n\n¦a  b\n`],
    [
      'a.html',
      `${PROSE}¦<¦&¦<p>¦</p>¦</b>¦<li>a¦<h2>a</h2>¦<table>¦<tr><td>a¦<td>¦<style>¦{¦/*¦<a href=https://a.b>№</a>`,
    ],
  ])('in %s', (name, alphabet) =>
    expectLinearOn(alphabet.split('¦'), (text) => readOrRefuse(name, text), { length: 60_000, mixtures: 15 }),
  );

  test('in a.docx', () =>
    expectLinearOn(
      PROSE.split('¦'),
      (text) =>
        readOrRefuse(
          'a.docx',
          makeDocx([
            { heading: text },
            text,
            {
              table: [
                [text, 'a'],
                ['b', text],
              ],
            },
          ]),
        ),
      { mixtures: 10 },
    ));

  test('in a Word style and list that every paragraph uses', () => {
    const paragraph = wordParagraph(wordRun('a'), '<w:pStyle w:val="S"/><w:numPr><w:numId w:val="1"/></w:numPr>');
    const make = (size: number) =>
      makeDocx([{ xml: repeated(paragraph, size) }], {
        styles: `<w:style w:styleId="S">${repeated('<w:x/>', size)}</w:style>`,
        numbering: `<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num><w:abstractNum w:abstractNumId="1">${repeated('<w:lvl w:ilvl="№"/>', size)}</w:abstractNum>`,
      });
    return expectLinear((size) => readOrRefuse('a.docx', make(size)), 500_000, 'styles');
  });
});

describe('passages stay in proportion to the file', () => {
  const linkedRows = `|Form|Where|\n|-|-|\n${repeated('|Form №|[link](https://example.com/forms/№)|\n', 104_000)}`;
  const mergedCell = `<table><tr><th>A<th colspan=199>B<tr><td>a<td colspan=199 rowspan=1500>${words(15_000)}${'<tr><td>a'.repeat(1499)}</table>`;

  test.each([
    ['a link in each row', 'a.md', linkedRows, 5],
    ['many links in one paragraph', 'a.md', repeated('See [this](https://example.com/№). ', 100_000), 5],
    ['a long header', 'a.md', `|${words(20_000)}|B|\n|-|-|\n${repeated('|a|b|\n', 50_000)}`, 10],
    ['a header as long as a passage', 'a.md', `|${words(500)}|B|\n|-|-|\n${repeated('|a|b|\n', 50_000)}`, 10],
    ['a long heading', 'a.html', `<h2>${words(30_000)}</h2>${repeated(`<h3>A</h3><p>${words(100)}</p>`, 50_000)}`, 10],
    [
      'a long reference',
      'a.md',
      `[a]: https://a.b/${'c'.repeat(1500)} "${words(30_000)}"\n\n<b>A</b> ${'[a] '.repeat(5000)}`,
      5,
    ],
    [
      'short rows in Markdown',
      'a.md',
      `${'|a'.repeat(200)}\n${'|-'.repeat(200)}\n${'a\n'.repeat(300)}\n`.repeat(100),
      10,
    ],
    ['one huge merged cell', 'a.html', mergedCell, 100],
    ['tables nested in captions', 'a.html', `${'<table><caption><div><td>'.repeat(45)}a`, 5],
  ])('with %s', async (_, name, file, times) => {
    expect(JSON.stringify(await passagesOf(name, file)).length).toBeLessThan(times * file.length);
  });

  test('with a Word list item at an absurd depth', async () => {
    const xml = wordParagraph(wordRun('- Item'), '<w:numPr><w:ilvl w:val="999999999"/></w:numPr>');
    expect((await passagesOf('a.docx', makeDocx([{ xml }])))[0]!.text).toMatch(/^ {0,20}- Item$/);
  });

  test('and each row keeps its own link', async () => {
    for (const { text, links } of await passagesOf('a.md', linkedRows)) {
      expect(links.map(({ url }) => url.split('/').at(-1))).toEqual(text.match(/\d+/g));
    }
  });

  test('and each sentence keeps its own link', async () => {
    for (const { text, links } of await passagesOf(
      'a.md',
      repeated('See [this](https://a.b/№) for part №. ', 20_000),
    )) {
      expect(links.map(({ url }) => url.split('/').at(-1))).toEqual(text.match(/\d+/g));
    }
  });

  test.each([
    ['heading', `<p>A</p><h2>${words(3000)}LAST</h2><p>Text</p>`],
    ['header', `<table><tr><th>${words(3000)}LAST<th>B${'<tr><td>a<td>b'.repeat(500)}</table>`],
    ['merged cell', `<table><tr><th>A<th>B<tr><td rowspan=9>${words(3000)}LAST<td>b${'<tr><td>b'.repeat(8)}</table>`],
  ])('and a long %s is still there in full, once', async (_, html) => {
    expect(JSON.stringify(await passagesOf('a.html', html)).match(/LAST/g)).toHaveLength(1);
  });
});

describe('a document that expands too far is refused', () => {
  const tallCells = `<table><tr><th>A<th>B<tr>${`<td rowspan=9999>${words(90)}`.repeat(100)}${'<tr>'.repeat(800)}</table>`;
  const nested = `${`<table><tr><th>A<th>B<tr><td>a<td rowspan=9>`.repeat(9)}a${`${'<tr><td>a'.repeat(8)}</table>`.repeat(9)}`;
  const wordCell = (format: string, text = '') =>
    `<w:tc><w:tcPr>${format}</w:tcPr>${wordParagraph(wordRun(text))}</w:tc>`;
  const wordRows = `<w:tr>${wordCell('<w:gridSpan w:val="199"/>', 'a')}${wordCell('', 'b')}</w:tr>`.repeat(6000);

  test.each([
    ['merged cells, over several tables', 'a.html', tallCells.repeat(3)],
    [
      'short rows under a wide header',
      'a.html',
      `<table><tr>${'<th>a'.repeat(200)}${'<tr><td>a'.repeat(9000)}</table>`,
    ],
    [
      'headings',
      'a.html',
      [2, 3, 4, 5].map((n) => `<h${n}>${words(240)}</h${n}>`).join('') + '<h6>a</h6>'.repeat(30_000),
    ],
    ['merged cells in Word', 'a.docx', makeDocx([{ xml: `<w:tbl>${wordRows}</w:tbl>` }])],
  ])('for %s', async (_, name, file) => {
    await expect(passagesOf(name, file)).rejects.toThrow(/expands to more than the limit of 20,000,000 characters/);
  });

  test('but merged cells inside merged cells do not multiply', async () => {
    expect(JSON.stringify(await passagesOf('a.html', nested)).length).toBeLessThan(500_000);
  });

  test('but a plain one of the largest size is read', async () => {
    const section = `## Annual leave\n\n${repeated('You may carry over five days. ', 2000)}\n\n`;
    expect((await passagesOf('a.md', repeated(section, 10 * 2 ** 20))).length).toBeGreaterThan(20_000);
  });
});
