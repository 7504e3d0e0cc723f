import { hasPageLeader } from '../contents-lists.ts';
import { splitMarker } from '../plain.ts';
import type { Line, Segment } from './lines.ts';
import type { PlacedCell, PlacedTable } from './ruled-tables.ts';

type Column = [number, number];

const overlaps = ([left, right]: Column, segment: Segment) => segment.left < right && segment.right > left;

/** The columns once this line is added, or nothing if it runs across a gap between them. */
function widen(columns: Column[], line: Line): Column[] | undefined {
  const widened = columns.map((column): Column => [...column]);
  for (const segment of line.segments) {
    const [column, second] = widened.filter((one) => overlaps(one, segment));
    if (second) return undefined;
    if (column) column.splice(0, 2, Math.min(column[0], segment.left), Math.max(column[1], segment.right));
    else widened.push([segment.left, segment.right]);
  }
  return widened.sort((a, b) => a[0] - b[0]);
}

/** A gap after a bullet or a section number is only a tab. */
function opensTable({ segments, text }: Line): boolean {
  const label = segments[0]?.text ?? '';
  const isLabel = splitMarker(`${label} x`)?.text === 'x' || /^(?:o|(?:§ ?)?\d+(?:\.\d+)+\.?)$/.test(label);
  return segments.length > (isLabel ? 2 : 1) && !hasPageLeader(text);
}

/** Short of a border, only spacing and the look of the text tell a wrapped cell from a row with blank cells. */
function toRows(lines: Line[], columns: Column[]): PlacedCell[][] {
  const gaps = lines.map((line, index) => line.y - (lines[index - 1]?.y ?? line.y));
  const rowGap = Math.min(
    ...gaps.filter((_, index) => index > 1 && lines[index]?.segments.length === columns.length),
    Math.max(...gaps),
  );
  const widestGap = Math.max(...gaps.slice(2));
  const rows: PlacedCell[][] = [];
  for (const [index, line] of lines.entries()) {
    const cells = columns.map((column) => line.segments.filter((segment) => overlaps(column, segment)));
    const gap = gaps[index] ?? 0;
    const hasFigure = line.segments.some(({ text }) => /\d/.test(text) && !/\p{L}{2}/u.test(text));
    const isClose = gap < line.size * 1.5;
    const isTight = gap < rowGap * 0.85 || (isClose && gap < widestGap * 0.75);
    const readsOn = cells.some((cell) => !cell.length) && line.segments.every(({ text }) => /^[\p{Ll}(]/u.test(text));
    const isWrapped = gap < line.size * 0.9 || (!hasFigure && (isTight || (isClose && (readsOn || !cells[0]?.length))));
    if (!index || !isWrapped) rows.push(columns.map(() => ({ lines: [], columns: 1, rows: 1 })));
    for (const [column, segments] of cells.entries()) {
      for (const segment of segments) rows.at(-1)?.[column]?.lines.push({ ...line, ...segment, segments: [segment] });
    }
  }
  return rows;
}

function tableAt(lines: Line[], start: number, minRows: number): { table: PlacedTable; length: number } | undefined {
  const first = lines[start];
  if (!first || !opensTable(first)) return undefined;
  let columns: Column[] = [];
  const taken: Line[] = [];
  for (const line of lines.slice(start)) {
    const gap = (line.y - (taken.at(-1) ?? line).y) / line.size;
    const isSplit = line.segments.length > 1;
    const widened = widen(columns, line);
    if (!widened || gap < 0 || gap > 3.5 || line.size > first.size * 1.15) break;
    if (taken.length && splitMarker(line.text)?.marker === '-' && line.segments.length <= 2) break;
    if (!isSplit && gap > 1.5) {
      // A lone cell is a row only if the table carries on in step below it.
      const next = lines[start + taken.length + 1];
      const carriesOn = next && next.segments.length > 1 && Math.abs(next.y - line.y - gap * line.size) < 2;
      if (!carriesOn || line.isBold || widened.length > columns.length) break;
    }
    if (
      !isSplit &&
      widened.length === columns.length &&
      /[.:]$/.test(line.text) &&
      line.left < first.left + 2 &&
      /^\p{Lu}/u.test(line.text)
    )
      break;
    columns = widened;
    taken.push(line);
  }
  const split = taken.filter(({ segments }) => segments.length > 1);
  // The wide spaces of justified prose line up now and then, but never leave a clear channel.
  const hasChannels = columns.every(
    ([left], index) => !index || left - (columns[index - 1]?.[1] ?? 0) > first.size * 0.6,
  );
  if (split.length < minRows || !hasChannels) return undefined;
  return { table: { page: first.page, y: first.y, columns, rows: toRows(taken, columns) }, length: taken.length };
}

/** Replaces each stretch of lines whose wide gaps line up with a table. One row is enough to finish a table. */
export function withAlignedTables(lines: Line[], followsTable = false): (Line | PlacedTable)[] {
  const parts: (Line | PlacedTable)[] = [];
  for (let index = 0; index < lines.length; ) {
    const found = tableAt(lines, index, followsTable && index === 0 ? 1 : 2);
    parts.push(...(found ? [found.table] : lines.slice(index, index + 1)));
    index += found?.length ?? 1;
  }
  return parts;
}
