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
function toRows(lines: Line[], columns: Column[], wrapGap: number): PlacedCell[][] {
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
    const figures = cells.map((cell) => cell.some(({ text }) => /\d/.test(text) && !/\p{L}{2}/u.test(text)));
    const hasRoom = figures.every((isFigure, column) => !isFigure || !rows.at(-1)?.[column]?.lines.length);
    const isClose = gap <= wrapGap;
    const isTight = isClose && (gap < rowGap * 0.85 || gap < widestGap * 0.75);
    const readsOn = cells.some((cell) => !cell.length) && line.segments.every(({ text }) => /^[\p{Ll}(]/u.test(text));
    const looksWrapped = isClose && !figures.includes(true) && (readsOn || !cells[0]?.length);
    const isWrapped = gap < line.size * 0.9 || (isTight && hasRoom) || looksWrapped;
    if (!index || !isWrapped) rows.push(columns.map(() => ({ lines: [], columns: 1, rows: 1 })));
    for (const [column, segments] of cells.entries()) {
      for (const segment of segments) rows.at(-1)?.[column]?.lines.push({ ...line, ...segment, segments: [segment] });
    }
  }
  return rows;
}

/** A line of one cell belongs to the table if it is part of a row, or if the table carries on in step below it. */
function isLoneCell(line: Line, before: Line, next: Line | undefined, wrapGap: number): boolean {
  const gap = line.y - before.y;
  if (gap <= wrapGap) return !/^\p{Lu}.*[.:]$/u.test(line.text) || line.left > before.left + 2;
  if (!next || next.y < line.y) return false;
  const isWrapped =
    next.y - line.y <= wrapGap && (next.segments.length > 1 || next.left > line.right || line.left > next.right);
  return isWrapped || (next.segments.length > 1 && !line.isBold && Math.abs(next.y - line.y - gap) < 2);
}

function tableAt(lines: Line[], start: number, { minRows, leading }: { minRows: number; leading: number }) {
  const [first, second] = lines.slice(start, start + 2);
  if (!first) return undefined;
  // A wrapped cell starts half a line above its neighbours when they are centred on it.
  const isRaised = second && Math.abs(second.y - first.y) < first.size * 0.9 && opensTable(second);
  if (!opensTable(first) && !isRaised) return undefined;
  const wrapGap = first.size * Math.max(1.5, leading * 1.08);
  let columns: Column[] = [];
  const taken: Line[] = [];
  for (const line of lines.slice(start)) {
    const before = taken.at(-1);
    const gap = (line.y - (before ?? line).y) / line.size;
    const widened = widen(columns, line);
    if (!widened || gap < 0 || gap > 3.5 || line.size > first.size * 1.15) break;
    if (before && splitMarker(line.text)?.marker === '-' && line.segments.length <= 2) break;
    if (before && line.segments.length === 1 && !isLoneCell(line, before, lines[start + taken.length + 1], wrapGap))
      break;
    columns = widened;
    taken.push(line);
  }
  const split = taken.filter(({ segments }) => segments.length > 1);
  // The wide spaces of justified prose line up now and then, but never leave a clear channel.
  const hasChannels = columns.every(
    ([left], index) => !index || left - (columns[index - 1]?.[1] ?? 0) > first.size * 0.5,
  );
  // A page break may leave a header by itself.
  const isHeaderOnly =
    columns.length > 2 && start + taken.length === lines.length && taken.every(({ isBold }) => isBold);
  if ((split.length < minRows && !isHeaderOnly) || !hasChannels) return undefined;
  const table: PlacedTable = { page: first.page, y: first.y, columns, rows: toRows(taken, columns, wrapGap) };
  return { table, length: taken.length };
}

/** Replaces each stretch of lines whose wide gaps line up with a table. One row is enough to finish a table. */
export function withAlignedTables(lines: Line[], leading: number, followsTable = false): (Line | PlacedTable)[] {
  const parts: (Line | PlacedTable)[] = [];
  for (let index = 0; index < lines.length; ) {
    const found = tableAt(lines, index, { leading, minRows: followsTable && index === 0 ? 1 : 2 });
    parts.push(...(found ? [found.table] : lines.slice(index, index + 1)));
    index += found?.length ?? 1;
  }
  return parts;
}
