import { type Block, type Content, UnreadableFile } from '../blocks.ts';
import { withLinks } from '../plain.ts';
import { sizeMeter } from '../size.ts';
import { withAlignedTables } from './aligned-tables.ts';
import { splitColumns } from './columns.ts';
import type { Page } from './geometry.ts';
import { headingLevels, type Paragraph } from './headings.ts';
import { type Join, type Line, lineJoiner, toLines } from './lines.ts';
import { marginLines } from './margins.ts';
import { readPages } from './pages.ts';
import { continues, finishSentence, itemIn, measure } from './paragraphs.ts';
import { type PlacedTable, ruledTables } from './ruled-tables.ts';
import { carryHeader, placedTableBlocks } from './table-blocks.ts';

const isTable = (part: object | undefined): part is PlacedTable => part !== undefined && 'rows' in part;

function layOut(page: Page) {
  const { tables, outside } = ruledTables(page);
  const lines = splitColumns(outside, page).flatMap((runs) => toLines(runs, page.number));
  return { height: page.height, tables, lines };
}

function inReadingOrder(
  lines: Line[],
  tables: PlacedTable[],
  leading: number,
  followsTable: boolean,
): (Line | PlacedTable)[] {
  const parts: (Line | PlacedTable)[] = [];
  let rest = lines;
  for (const table of tables.toSorted((a, b) => a.y - b.y)) {
    const below = rest.findIndex(({ y }) => y > table.y);
    parts.push(...withAlignedTables(below < 0 ? rest : rest.slice(0, below), leading), table);
    rest = below < 0 ? [] : rest.slice(below);
  }
  return [...parts, ...withAlignedTables(rest, leading, followsTable && !tables.length)];
}

function toBlocks(parts: (Paragraph | PlacedTable)[], bodySize: number, join: Join): Block[] {
  const levels = headingLevels(
    parts.filter((part): part is Paragraph => !isTable(part)),
    bodySize,
  );
  const meter = sizeMeter();
  let indents: number[] = [];
  return parts.flatMap((part) => {
    if (isTable(part)) return placedTableBlocks(part, join, meter);
    const { text, first, lines } = part;
    const level = levels.get(part);
    const item = level ? undefined : itemIn({ ...first, text });
    indents = level ? [] : indents.filter((left) => left < first.left - first.size * 0.7);
    let block: Block = level ? { kind: 'heading', level, text } : { kind: 'paragraph', text };
    if (item) block = { kind: 'item', depth: indents.push(first.left) - 1, ...item };
    return {
      ...withLinks(
        block,
        lines.flatMap(({ links }) => links),
      ),
      page: first.page,
    };
  });
}

export async function readPdf(bytes: Uint8Array): Promise<Content> {
  const pages = (await readPages(bytes)).map(layOut);
  const allLines = pages.flatMap(({ lines }) => lines);
  const measures = measure(allLines);
  const margins = marginLines(pages, measures.bodySize);
  const join = lineJoiner(allLines);

  const parts: (Paragraph | PlacedTable)[] = [];
  for (const { lines, tables } of pages) {
    const body = lines.filter((line) => !margins.has(line));
    for (const part of inReadingOrder(body, tables, measures.leading, isTable(parts.at(-1)))) {
      const last = parts.at(-1);
      if (isTable(part)) {
        if (isTable(last)) carryHeader(part, last);
        parts.push(part);
      } else if (last && !isTable(last) && continues(last.lines, part, measures)) last.lines.push(part);
      else parts.push({ text: '', first: part, lines: [part] });
    }
  }
  if (!parts.length) {
    throw new UnreadableFile(
      'it has no text, so it is probably scanned. Run text recognition (OCR) on it, or use the original',
    );
  }
  for (const [index, part] of parts.entries()) {
    if (isTable(part)) continue;
    part.text = join(part.lines.map(({ text }) => text));
    const last = parts[index - 1];
    if (isTable(last) || !last?.text || last.first.page === part.first.page) continue;
    const isSameType = last.first.size === part.first.size && !last.lines.at(-1)?.isBold;
    if (isSameType) [last.text, part.text] = finishSentence(last.text, part.text, join);
  }
  return {
    blocks: toBlocks(
      parts.filter((part) => isTable(part) || part.text),
      measures.bodySize,
      join,
    ),
  };
}
