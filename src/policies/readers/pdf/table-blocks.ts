import type { Block } from '../blocks.ts';
import { splitMarker, withLinks } from '../plain.ts';
import type { Meter } from '../size.ts';
import { couldBeHeader, tableBlocks } from '../tables.ts';
import type { Join, Line } from './lines.ts';
import type { PlacedCell, PlacedTable } from './ruled-tables.ts';

const BLANK: PlacedCell = { lines: [], columns: 1, rows: 1 };

const wording = (row: PlacedCell[]) => row.map(({ lines }) => lines.map(({ text }) => text).join(' '));
const isBold = (row: PlacedCell[]) => row.every(({ lines }) => lines.every((line) => line.isBold));

/** A table at the head of a page carries on the one before if their columns agree and it has no header of its own. */
export function carryHeader(table: PlacedTable, before: PlacedTable): void {
  const places = table.columns.map(([left, right]) =>
    before.columns.findIndex(([from, to]) => left < to - 2 && right > from + 2),
  );
  if (table.page !== before.page + 1 || places.includes(-1) || new Set(places).size < places.length) return;
  if (places.length < before.columns.length) {
    // A column that is blank all down this page left no trace on it.
    table.rows = table.rows.map((row) => before.columns.map((_, column) => row[places.indexOf(column)] ?? BLANK));
  }
  table.columns = before.columns;

  const [header = [], firstRow = []] = [before.rows[0], table.rows[0]];
  const hasOwn = wording(header).join() === wording(firstRow).join() || isBold(firstRow);
  // The rest of a row that the page break split needs the label of that row.
  const [rest, lastRow] = [table.rows[hasOwn ? 1 : 0], before.rows.at(-1)];
  if (rest?.[0]?.lines.length === 0 && lastRow?.[0] && lastRow !== header && lastRow.length === rest.length) {
    rest[0] = { ...rest[0], lines: lastRow[0].lines };
  }
  if (!hasOwn && couldBeHeader(wording(header))) table.rows.unshift(header.map((cell) => ({ ...cell, rows: 1 })));
}

function cellBlocks(lines: Line[], join: Join): Block[] {
  const groups: Line[][] = [];
  for (const line of lines) {
    if (!groups.length || splitMarker(line.text)?.marker === '-') groups.push([]);
    groups.at(-1)?.push(line);
  }
  return groups.map((group) => {
    const text = join(group.map((line) => line.text));
    const item = groups.length > 1 ? splitMarker(text) : undefined;
    const links = group.flatMap((line) => line.links);
    return withLinks(item ? { kind: 'item', depth: 0, ...item } : { kind: 'paragraph', text }, links);
  });
}

export function placedTableBlocks({ rows, page }: PlacedTable, join: Join, meter: Meter): Block[] {
  const read = rows.map((cells, index) => ({
    cells: cells.map(({ lines, ...spans }) => ({ ...spans, blocks: cellBlocks(lines, join) })),
    isHeader: index === 0 && isBold(cells),
  }));
  return tableBlocks(read, meter).map((block) => ({ ...block, page }));
}
