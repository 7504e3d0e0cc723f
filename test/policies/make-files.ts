import { strToU8, zipSync } from 'fflate';
import type { Block } from '../../src/policies/readers/blocks.ts';

const escapeXml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** A run of Word text. `format` is the XML of its properties, such as `<w:b/>`. */
export const wordRun = (text: string, format = '') =>
  `<w:r><w:rPr>${format}</w:rPr><w:t xml:space="preserve">${escapeXml(text)}</w:t></w:r>`;

export const wordParagraph = (runs: string, format = '') => `<w:p><w:pPr>${format}</w:pPr>${runs}</w:p>`;

export type DocxPart = string | { heading: string; level?: number } | { table: string[][] } | { xml: string };

function partXml(part: DocxPart): string {
  if (typeof part === 'string') return wordParagraph(wordRun(part));
  if ('xml' in part) return part.xml;
  if ('heading' in part) return wordParagraph(wordRun(part.heading), `<w:pStyle w:val="Heading${part.level ?? 1}"/>`);
  const row = (cells: string[]) => `<w:tr>${cells.map((cell) => `<w:tc>${partXml(cell)}</w:tc>`).join('')}</w:tr>`;
  return `<w:tbl>${part.table.map(row).join('')}</w:tbl>`;
}

/** `extras` holds the inner XML of further parts. */
export function makeDocx(
  parts: DocxPart[],
  extras: { styles?: string; numbering?: string; footnotes?: string } = {},
): Uint8Array {
  const file = (root: string, xml: string) =>
    strToU8(`<w:${root} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${xml}</w:${root}>`);
  return zipSync({
    'word/document.xml': file('document', `<w:body>${parts.map(partXml).join('')}</w:body>`),
    ...Object.fromEntries(Object.entries(extras).map(([name, xml]) => [`word/${name}.xml`, file(name, xml)])),
  });
}

export interface PdfText {
  text: string;
  /** From the top left of a US Letter page. Without `y`, the text goes below what came before. */
  x?: number;
  y?: number;
  size?: number;
  bold?: boolean;
  /** PDF operators that come first, such as `3 Tr` for invisible text. */
  state?: string;
}

/** A string is a paragraph of one line. In a table, `\n` wraps a cell. `raw` is PDF operators. */
export type PdfPart =
  | string
  | PdfText
  | { heading: string }
  | { table: string[][]; borders?: boolean; columnWidth?: number }
  | { raw: string };

const HEIGHT = 792;

function pageStream(parts: PdfPart[]): string {
  const operators: string[] = [];
  let cursor = 110;
  const draw = ({ text, x = 72, y = cursor, size = 11, bold, state = '' }: PdfText) => {
    const hex = Buffer.from(text.replaceAll('•', '\x95'), 'latin1').toString('hex');
    operators.push(`q BT ${state} /F${bold ? 2 : 1} ${size} Tf ${x} ${HEIGHT - y} Td <${hex}> Tj ET Q`);
  };
  for (const given of parts) {
    const part = typeof given === 'string' ? { text: given } : given;
    if ('raw' in part) operators.push(part.raw);
    else if ('table' in part) {
      const width = part.columnWidth ?? 130;
      for (const row of part.table) {
        const height = 7 + 13 * Math.max(...row.map((cell) => cell.split('\n').length));
        for (const [column, cell] of row.entries()) {
          const x = 72 + column * width;
          for (const [line, text] of cell.split('\n').entries()) draw({ text, x, y: cursor + 13 * line });
          if (part.borders) operators.push(`${x - 4} ${HEIGHT - cursor + 13 - height} ${width} ${height} re S`);
        }
        cursor += height;
      }
      cursor += 24;
    } else {
      draw('heading' in part ? { text: part.heading, size: 16, bold: true } : part);
      if (!('y' in part)) cursor += 28;
    }
  }
  return operators.join('\n');
}

function pdfFile(pages: PdfPart[][], trailer = ''): Uint8Array {
  const font = (name: string) => `<< /Type /Font /Subtype /Type1 /BaseFont /${name} /Encoding /WinAnsiEncoding >>`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    font('Helvetica'),
    font('Helvetica-Bold'),
    ...pages.map(pageStream).flatMap((stream, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 ${HEIGHT}] /Contents ${6 + 2 * index} 0 R
          /Resources << /Font << /F1 3 0 R /F2 4 0 R >> >> >>`,
      `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return strToU8(file + table + end);
}

/** One list of parts for each page. Text is Latin-1, and is not wrapped. */
export const makePdf = (pages: PdfPart[][]): Uint8Array => pdfFile(pages);

/** Declares encryption with a key that the empty password does not open. */
export function makeLockedPdf(): Uint8Array {
  const key = `<${'ab'.repeat(32)}>`;
  return pdfFile(
    [['Locked']],
    `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`,
  );
}

export const PAGE_IMAGE = { raw: `q 612 0 0 ${HEIGHT} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 80ff80ff> EI Q` };

export const makeScannedPdf = (): Uint8Array => makePdf([[PAGE_IMAGE]]);

/** Blocks as one line each, in a form that is quick to read in a test. */
export function outline(blocks: Block[]): string[] {
  return blocks.flatMap((block) => {
    if (block.kind === 'table') return [block.header, ...block.rows].map((row) => `|${row.join('|')}|`);
    if (block.kind === 'heading') return `${'#'.repeat(block.level)} ${block.text}`;
    return block.kind === 'item' ? `${'  '.repeat(block.depth)}[${block.marker}] ${block.text}` : block.text;
  });
}
