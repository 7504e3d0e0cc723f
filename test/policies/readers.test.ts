import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { UnreadableFile } from '../../src/policies/readers/blocks.ts';
import { isDocument, readContent } from '../../src/policies/readers/read.ts';
import { makeDocx, makeLockedPdf, makePdf, makeScannedPdf } from './make-files.ts';

const onlyUnreadable = (error: unknown) => void expect(error).toBeInstanceOf(UnreadableFile);

it('knows a document by its extension', () => {
  expect(['a.MD', 'b/c.Docx', 'd.htm', 'e.pdf', 'f.txt'].every(isDocument)).toBe(true);
  expect(['.DS_Store', 'a.doc', 'md', 'a.pdf.tmp'].some(isDocument)).toBe(false);
});

it.each<[string, RegExp, () => Uint8Array]>([
  ['locked.pdf', /password/, makeLockedPdf],
  ['scanned.pdf', /scanned/, makeScannedPdf],
  ['cut.pdf', /damaged/, () => makePdf([['Text']]).slice(0, -200)],
  ['cut.docx', /damaged/, () => makeDocx(['Text']).slice(0, -30)],
  ['half.docx', /damaged/, () => zipSync({ 'word/document.xml': strToU8('<w:document><w:p>') })],
  ['locked.docx', /password/, () => Buffer.from('d0cf11e0a1b11ae1', 'hex')],
  ['huge.docx', /50 MB/, () => zipSync({ 'word/document.xml': new Uint8Array(51 * 2 ** 20) }, { level: 0 })],
  ['empty.docx', /no text/, () => makeDocx([''])],
  ['latin.txt', /UTF-8/, () => Buffer.from('café', 'latin1')],
  ['wide.md', /UTF-8/, () => Buffer.from('Text', 'utf16le')],
  ['empty.md', /no text/, () => strToU8('---\ntitle: A\n---\n<!-- later -->')],
  ['deep.html', /nested/, () => strToU8('<div>'.repeat(5000))],
  ['deep.md', /nested/, () => strToU8(`${'>'.repeat(5000)} a`)],
  ['span.html', /columns/, () => strToU8('<table><tr><th colspan=99999999>a<th>b</table>')],
])('says why %s is unreadable', async (name, cause, make) => {
  const error = await readContent(name, make()).catch((thrown) => thrown);
  onlyUnreadable(error);
  expect(error.message).toMatch(cause);
});

describe('on any input', () => {
  it('reads the same table from every format', async () => {
    const cell = fc.oneof(fc.nat(9999).map(String), fc.constant(''));
    const row = fc.tuple(fc.constantFrom('Oslo', 'New York', 'Zürich'), fc.nat(999).map(String), cell, cell);
    const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 6 }), async (rows) => {
      const header = ['City', 'Hotel', 'Meals', 'Taxi'];
      const table = [header, ...rows];
      const files = {
        'a.md': strToU8([header, header.map(() => '-'), ...rows].map((cells) => `|${cells.join('|')}|`).join('\n')),
        'a.html': strToU8(`<table>${table.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`),
        'a.docx': makeDocx([{ table }]),
        'ruled.pdf': makePdf([[{ table, borders: true }]]),
        'plain.pdf': makePdf([[{ table }]]),
      };
      for (const [name, bytes] of Object.entries(files)) {
        expect((await readContent(name, bytes)).blocks, name).toMatchObject([{ kind: 'table', header, rows }]);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  const PIECES = [
    '\n',
    '\n\n',
    ' ',
    'a',
    '#A',
    '- ',
    '1. ',
    '|',
    '*',
    '[',
    '](',
    '<',
    '<b>',
    '<td>',
    '<table>',
    '{{',
    '{%',
    '---',
  ];

  it('never shows a comment, and fails only as unreadable', async () => {
    const noise = fc.array(fc.constantFrom(...PIECES), { maxLength: 15 }).map((pieces) => pieces.join(''));
    const property = fc.asyncProperty(fc.constantFrom('a.md', 'a.txt'), noise, noise, async (name, before, inside) => {
      const read = await readContent(name, strToU8(`${before}\n<!-- ${inside} MARKER -->`)).catch(onlyUnreadable);
      expect(JSON.stringify(read?.blocks ?? [])).not.toContain('MARKER');
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([' ', '{{\n\n', '{% ', '<a ', '. ', '#A-', '!!! a\n', 'a:\n- '])(
    'stays quick on a long run of %j',
    async (piece) => {
      const start = performance.now();
      for (const name of ['a.md', 'a.txt', 'a.html']) {
        await readContent(name, strToU8(`a${piece.repeat(100_000 / piece.length)}}}`)).catch(onlyUnreadable);
      }
      expect(performance.now() - start).toBeLessThan(4000);
    },
  );
});
