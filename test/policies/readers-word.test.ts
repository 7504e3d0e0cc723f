import { describe, expect, it } from 'vitest';
import { readContent } from '../../src/policies/readers/read.ts';
import { makeDocx, outline, wordParagraph, wordRun } from './make-files.ts';

const read = async (...file: Parameters<typeof makeDocx>) =>
  outline((await readContent('a.docx', makeDocx(...file))).blocks);
const paragraph = (runs: string, format?: string) => ({ xml: wordParagraph(runs, format) });

describe('Word', () => {
  it('leaves out deleted and hidden text, and keeps insertions', async () => {
    const styles = '<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>';
    const runs = `${wordRun('Cap ')}<w:del><w:r><w:delText>150</w:delText></w:r></w:del><w:moveFrom>${wordRun('1')}</w:moveFrom>
      <w:ins>${wordRun('180', '<w:vanish w:val="0"/>')}</w:ins>${wordRun('2', '<w:vanish/>')}${wordRun('3', '<w:rStyle w:val="Note"/>')}`;
    const hiddenByStyle = paragraph(wordRun('4'), '<w:pStyle w:val="Note"/>');
    expect(await read([paragraph(runs), hiddenByStyle], { styles })).toEqual(['Cap 180']);
  });

  it('counts automatic numbers', async () => {
    const level = (n: number, format: string, text: string) =>
      `<w:lvl w:ilvl="${n}"><w:start w:val="${n ? 1 : 3}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
    const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
    const at = (depth: number) => `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="1"/></w:numPr>`;
    const heading = (text: string) => paragraph(wordRun(text), `<w:pStyle w:val="Heading1"/>${at(0)}`);
    const item = (text: string) => paragraph(wordRun(text), at(1));
    expect(await read([heading('Pay'), item('x'), item('y'), heading('Leave'), item('z')], { numbering })).toEqual([
      '# 3. Pay',
      '  [3(a)] x',
      '  [3(b)] y',
      '# 4. Leave',
      '  [4(a)] z',
    ]);
  });

  it('takes bold lines as headings only in a file without heading styles', async () => {
    const bold = paragraph(wordRun('Hotels', '<w:b/>'));
    expect(await read(['Intro.', bold])).toEqual(['Intro.', '## Hotels']);
    expect(await read([{ heading: 'Travel' }, bold])).toEqual(['# Travel', 'Hotels']);
  });

  it('fills merged cells and skips deleted rows', async () => {
    const cell = (text: string, format = '') =>
      `<w:tc><w:tcPr>${format}</w:tcPr>${wordParagraph(wordRun(text))}</w:tc>`;
    const rows = [
      cell('City') + cell('Cap'),
      cell('Oslo') + cell('180', '<w:vMerge w:val="restart"/>'),
      cell('Bergen') + cell('', '<w:vMerge/>'),
      `<w:trPr><w:del/></w:trPr>${cell('Rome')}${cell('90')}`,
    ];
    const xml = `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`;
    expect(await read([{ xml }])).toEqual(['|City|Cap|', '|Oslo|180|', '|Bergen|180|']);
  });

  it('keeps footnotes and drops the contents list', async () => {
    const footnotes = `<w:footnote w:id="7">${wordParagraph(wordRun('Before tax.'))}</w:footnote>`;
    const parts = [
      paragraph(wordRun('Pay 2'), '<w:pStyle w:val="TOC1"/>'),
      paragraph(`${wordRun('Cap 50')}<w:r><w:footnoteReference w:id="7"/></w:r>`),
    ];
    expect(await read(parts, { footnotes })).toEqual(['Cap 50[1]', '[1] Before tax.']);
  });
});
