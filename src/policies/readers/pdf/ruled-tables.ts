import { type Box, holds, type Page, type TextRun } from './geometry.ts';
import { type Line, toLines } from './lines.ts';

const TOLERANCE = 3;
/** More strokes than this are a map or a chart. */
const MAX_RULES = 4000;

export interface PlacedCell {
  lines: Line[];
  columns: number;
  rows: number;
}

export interface PlacedTable {
  page: number;
  y: number;
  /** Left and right edge of each column. */
  columns: [number, number][];
  rows: PlacedCell[][];
}

const touches = (a: Box, b: Box) =>
  a.left <= b.right + TOLERANCE &&
  b.left <= a.right + TOLERANCE &&
  a.top <= b.bottom + TOLERANCE &&
  b.top <= a.bottom + TOLERANCE;

const isVertical = (rule: Box) => rule.bottom - rule.top > rule.right - rule.left;

function connectedGroups(rules: Box[]): Box[][] {
  const remaining = new Set(rules);
  const groups: Box[][] = [];
  for (const first of remaining) {
    const group = [first];
    remaining.delete(first);
    for (const member of group) {
      for (const rule of remaining) if (touches(member, rule) && remaining.delete(rule)) group.push(rule);
    }
    groups.push(group);
  }
  return groups;
}

/** The gaps between distinct positions. */
function intervals(positions: number[]): [number, number][] {
  const edges = positions
    .sort((a, b) => a - b)
    .filter((at, index) => !index || at - (positions[index - 1] ?? 0) > TOLERANCE * 2);
  return edges.slice(1).map((end, index) => [edges[index] ?? 0, end]);
}

function tableIn(rules: Box[], runs: Set<TextRun>, page: number): PlacedTable | undefined {
  const vertical = rules.filter(isVertical);
  const horizontal = rules.filter((rule) => !isVertical(rule));
  const ends = (from: number[]) => [Math.min(...from), Math.max(...from)];
  const columns = intervals([
    ...vertical.map(({ left }) => left),
    ...ends(rules.flatMap((rule) => [rule.left, rule.right])),
  ]);
  const bands = intervals([
    ...horizontal.map(({ top }) => top),
    ...ends(rules.flatMap((rule) => [rule.top, rule.bottom])),
  ]);
  if (columns.length < 2 || !bands.length) return undefined;
  const ruledAt = (among: Box[], x: number, y: number) =>
    among.some((rule) => touches(rule, { left: x, right: x, top: y, bottom: y }));

  const taken = new Set<string>();
  const boxes = bands.map(([top, bottom], row) =>
    columns.flatMap(([left, right], column) => {
      if (taken.has(`${row} ${column}`)) return [];
      // A cell reaches to the first border on its right, and the first below.
      const across = columns.slice(column);
      const down = bands.slice(row);
      const wide = across.findIndex(([, x]) => ruledAt(vertical, x, (top + bottom) / 2)) + 1 || across.length;
      const tall = down.findIndex(([, y]) => ruledAt(horizontal, (left + right) / 2, y)) + 1 || down.length;
      for (let n = 0; n < wide * tall; n++) taken.add(`${row + Math.floor(n / wide)} ${column + (n % wide)}`);
      return {
        left,
        top,
        right: across[wide - 1]?.[1] ?? right,
        bottom: down[tall - 1]?.[1] ?? bottom,
        columns: wide,
        rows: tall,
      };
    }),
  );
  const frame = {
    left: columns[0]?.[0] ?? 0,
    right: columns.at(-1)?.[1] ?? 0,
    top: bands[0]?.[0] ?? 0,
    bottom: bands.at(-1)?.[1] ?? 0,
  };
  const inside = [...runs].filter((run) => holds(frame, run));
  const rows = boxes.map((row) =>
    row.map((box) => ({
      columns: box.columns,
      rows: box.rows,
      lines: toLines(
        inside.filter((run) => holds(box, run)),
        page,
      ),
    })),
  );
  // With no borders between the rows of its body, a table is better read by how its text lines up.
  const isStacked = (row: PlacedCell[]) =>
    row.every(({ lines }) => lines.length > 1) &&
    row.some(({ lines }) => lines.every(({ text }) => !/\p{L}{4}/u.test(text)));
  if (!inside.length || (rows.length <= 2 && rows.some(isStacked))) return undefined;
  for (const run of inside) runs.delete(run);
  return { page, y: frame.top, columns, rows };
}

/** Finds the tables that are drawn with borders, and the text outside them. */
export function ruledTables(page: Page): { tables: PlacedTable[]; outside: TextRun[] } {
  const runs = new Set(page.runs);
  const groups = page.rules.length > MAX_RULES ? [] : connectedGroups(page.rules);
  const tables = groups.flatMap((rules) => tableIn(rules, runs, page.number) ?? []);
  return { tables, outside: [...runs] };
}
