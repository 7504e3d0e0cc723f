import { unique } from '../../support/lists.ts';
import { type Block, UnreadableFile } from './blocks.ts';
import { textOf, withLinks } from './plain.ts';

const MAX_COLUMNS = 200;
const MAX_CELLS = 1_000_000;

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
function toGrid(rows: Row[]): (Cell | undefined)[][] {
  const grid = rows.map((): (Cell | undefined)[] => []);
  let filled = 0;
  for (const [top, { cells }] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left]) left++;
      const right = left + cell.columns;
      for (const line of grid.slice(top, top + cell.rows)) {
        filled += cell.columns;
        if (right > MAX_COLUMNS || filled > MAX_CELLS) {
          throw new UnreadableFile(`it has a table of more than ${MAX_COLUMNS} columns or a million cells`);
        }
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

/** A table of terms and their definitions has no header, and its first row must not be repeated as one. */
export const couldBeHeader = (cells: string[]): boolean => cells.every((text) => text.length <= 60);

function headerDepth(rows: { cells: (Cell | undefined)[]; isHeader?: boolean; isBanner: boolean }[]): number {
  const [first] = rows;
  if (!first || (!first.isHeader && !couldBeHeader(first.cells.map(cellText)))) return 0;
  const declared = rows.findIndex(({ isHeader, isBanner }) => !isHeader || isBanner);
  // Under a cell that spans columns, and beside one that spans rows, come the names of those columns.
  const tallest = Math.max(...first.cells.map((cell) => cell?.rows ?? 1));
  const isGrouped = tallest <= 3 && first.cells.some((cell) => cell && cell.columns > 1);
  return Math.max(1, declared, isGrouped ? tallest : 1);
}

/** A table of data becomes one block. One that only arranges the page gives up its contents as they are. */
export function tableBlocks(allRows: Row[]): Block[] {
  const contents = allRows.flatMap(({ cells }) => cells.flatMap(({ blocks }) => blocks));
  const isLayout =
    allRows.every(({ cells }) => cells.length < 2) ||
    (!allRows.some(({ isHeader }) => isHeader) &&
      (allRows.length === 1 ||
        contents.some(({ kind }) => kind === 'table') ||
        allRows.some(({ cells }) => cells.some(({ blocks }) => blocks.length > 1 && blocks[0]?.kind === 'heading'))));
  if (isLayout || !contents.length) return contents;

  const grid = toGrid(allRows);
  const width = grid.reduce((widest, line) => Math.max(widest, line.length), 0);
  const rows = grid
    .map((cells, index) => ({ cells, isHeader: allRows[index]?.isHeader, isBanner: cells[0]?.columns === width }))
    .filter(({ cells }, index) => index === 0 || cells.some((cell) => cell?.blocks.length));
  // A first row that spans the table is its caption, not its header.
  const caption = rows[0]?.isBanner ? (rows.shift()?.cells[0]?.blocks ?? []) : [];
  const headerRows = rows.splice(0, headerDepth(rows));
  const columns = Array.from({ length: width }, (_, column) => column);
  const table: Block = {
    kind: 'table',
    header: columns.map((column) =>
      unique(headerRows.map(({ cells }) => cellText(cells[column])))
        .join(' ')
        .trim(),
    ),
    rows: rows.map(({ cells, isBanner }) =>
      columns.map((column) => (isBanner && column ? '' : cellText(cells[column]))),
    ),
  };
  const links = contents.flatMap((block) => block.links ?? []);
  return headerRows.length + rows.length ? [...caption, withLinks(table, links)] : caption;
}
