import { sum, unique } from '../../support/lists.ts';
import { type Block, type Link, UnreadableFile } from './blocks.ts';
import { shorten, textOf } from './plain.ts';
import { CELL_SIZE, type Meter, sizeOfLinks } from './size.ts';

const MAX_COLUMNS = 200;
/** The most text that the copies of one merged cell may add along a row, and down a column. */
const COPIES = { across: 2000, down: 20_000 };
const SHORTEST_COPY = 100;

export interface Cell {
  blocks: Block[];
  columns: number;
  rows: number;
}

export interface Row {
  cells: Cell[];
  isHeader: boolean;
}

/** A merged cell fills every place that it covers, so that each row can be quoted by itself. */
function toGrid(rows: Row[], meter: Meter): (Cell | undefined)[][] {
  const grid = rows.map((): (Cell | undefined)[] => []);
  for (const [top, { cells }] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left]) left++;
      const right = left + cell.columns;
      if (right > MAX_COLUMNS) throw new UnreadableFile(`it has a table of more than ${MAX_COLUMNS} columns`);
      for (const line of grid.slice(top, top + cell.rows)) {
        meter(cell.columns * CELL_SIZE);
        for (let column = left; column < right; column++) line[column] = cell;
      }
      left = right;
    }
  }
  return grid;
}

function cellText(cell: Cell | undefined): string {
  const texts = (cell?.blocks ?? []).map((block, index, { length }) => {
    const text = textOf(block).replaceAll('\n', '; ');
    if (block.kind !== 'item') return text;
    const separator = index < length - 1 && !/[.,;:!?]$/.test(text) ? ';' : '';
    return `${block.marker === '-' ? '' : `${block.marker} `}${text}${separator}`;
  });
  return texts.join(' ');
}

interface Written {
  text: string;
  links: Link[];
}

/**
 * Returns a function that writes out rows, from the top down. A merged cell too long to repeat is written in full where
 * it starts, and shortened once in each later row.
 */
function rowWriter(width: number, meter: Meter): (cells: (Cell | undefined)[]) => { texts: string[]; links: Link[] } {
  const copies = new Map<Cell, Written>();

  function write(cell: Cell): Written {
    const known = copies.get(cell);
    if (known) return known;
    const written = { text: cellText(cell), links: cell.blocks.flatMap((block) => block.links ?? []) };
    const text = shorten(written.text, Math.max(SHORTEST_COPY, Math.floor(COPIES.down / cell.rows)));
    if (cell.rows > 1) copies.set(cell, text === written.text ? written : { text, links: [] });
    return written;
  }

  return (cells) => {
    const inRow = new Map<Cell, Written>();
    const texts = Array.from({ length: width }, (_, column) => {
      const cell = cells[column];
      if (!cell) return '';
      const earlier = inRow.get(cell);
      if (earlier) return earlier.text.length * cell.columns > COPIES.across ? '' : earlier.text;
      const written = write(cell);
      inRow.set(cell, written);
      return written.text;
    });
    const links = [...inRow.values()].flatMap((written) => written.links);
    const gaps = width - cells.filter(Boolean).length;
    meter(sum(texts.map(({ length }) => length)) + sizeOfLinks(links) + gaps * CELL_SIZE);
    return { texts, links };
  };
}

/** A table of terms and their definitions has no header, and its first row must not be repeated as one. */
export const couldBeHeader = (cells: string[]): boolean => cells.every((text) => text.length <= 60);

function headerDepth(rows: { cells: (Cell | undefined)[]; isHeader?: boolean; isBanner: boolean }[]): number {
  const [first] = rows;
  if (!first || (!first.isHeader && !couldBeHeader(unique(first.cells).map(cellText)))) return 0;
  const declared = rows.findIndex(({ isHeader, isBanner }) => !isHeader || isBanner);
  // Under a cell that spans columns, and beside one that spans rows, come the names of those columns.
  const tallest = Math.max(...first.cells.map((cell) => cell?.rows ?? 1));
  const isGrouped = tallest <= 3 && first.cells.some((cell) => cell && cell.columns > 1);
  return Math.max(1, declared, isGrouped ? tallest : 1);
}

/** A table of data becomes one block. One that only arranges the page gives up its contents as they are. */
export function tableBlocks(allRows: Row[], meter: Meter): Block[] {
  const contents = allRows.flatMap(({ cells }) => cells.flatMap(({ blocks }) => blocks));
  const isLayout =
    allRows.every(({ cells }) => cells.length < 2) ||
    (!allRows.some(({ isHeader }) => isHeader) &&
      (allRows.length === 1 ||
        contents.some(({ kind }) => kind === 'table') ||
        allRows.some(({ cells }) => cells.some(({ blocks }) => blocks.length > 1 && blocks[0]?.kind === 'heading'))));
  if (isLayout || !contents.length) return contents;

  const grid = toGrid(allRows, meter);
  const width = grid.reduce((widest, line) => Math.max(widest, line.length), 0);
  const rows = grid
    .map((cells, index) => ({ cells, isHeader: allRows[index]?.isHeader, isBanner: cells[0]?.columns === width }))
    .filter(({ cells }, index) => index === 0 || cells.some((cell) => cell?.blocks.length));
  // A first row that spans the table is its caption, not its header.
  const caption = rows[0]?.isBanner ? (rows.shift()?.cells[0]?.blocks ?? []) : [];
  const writeRow = rowWriter(width, meter);
  const head = rows.splice(0, headerDepth(rows)).map(({ cells }) => writeRow(cells));
  const body = rows.map(({ cells, isBanner }) => writeRow(isBanner ? cells.slice(0, 1) : cells));
  const rowLinks = [head.flatMap(({ links }) => links), ...body.map(({ links }) => links)];
  const links = rowLinks.flat();
  const table: Block = {
    kind: 'table',
    header: Array.from({ length: width }, (_, column) =>
      unique(head.map(({ texts }) => texts[column]))
        .join(' ')
        .trim(),
    ),
    rows: body.map(({ texts }) => texts),
    ...(links.length > 0 && { links, rowLinks }),
  };
  return head.length + body.length ? [...caption, table] : caption;
}
