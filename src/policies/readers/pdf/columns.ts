import type { Page, TextRun } from './geometry.ts';

const MIN_COLUMN_LINES = 3;

function extentOf(runs: TextRun[]) {
  const left = runs.reduce((least, run) => Math.min(least, run.left), Number.POSITIVE_INFINITY);
  const right = runs.reduce((most, run) => Math.max(most, run.right), 0);
  const lines = new Set(runs.map((run) => Math.round(run.y))).size;
  const characters = runs.reduce((total, run) => total + run.text.length, 0);
  return { left, right, lines, isProse: characters / lines > 22 };
}

/**
 * Splits a page where its text jumps from the foot of one column of prose to the head of the next, so that
 * the two are not read across as the rows of a table.
 */
export function splitColumns(runs: TextRun[], page: Page): TextRun[][] {
  const stretches: TextRun[][] = [];
  for (const run of runs.filter(({ text }) => text !== ' ')) {
    const last = stretches.at(-1)?.at(-1);
    if (last && last.y - run.y < run.size * (MIN_COLUMN_LINES - 1)) stretches.at(-1)?.push(run);
    else stretches.push([run]);
  }
  const heads = new Set<TextRun | undefined>();
  for (const [index, stretch] of stretches.entries()) {
    const [head] = stretch;
    const beside = stretches[index - 1]?.filter((run) => head && run.y > head.y - head.size) ?? [];
    const foot = beside.at(-1)?.y ?? 0;
    const [left, right] = [extentOf(beside), extentOf(stretch.filter((run) => run.y <= foot))];
    // Short columns could be the cells of one row, unless they halve the page.
    const isHalf =
      left.right - left.left > page.width / 3 && Math.abs(left.right + right.left - page.width) < page.width / 12;
    const isWide = left.right - left.left > page.width / 5 && left.lines >= MIN_COLUMN_LINES * (isHalf ? 1 : 2);
    if (isWide && left.isProse && right.isProse && left.right < right.left) heads.add(head);
  }
  const columns: TextRun[][] = [[]];
  for (const run of runs) {
    if (heads.has(run)) columns.push([]);
    columns.at(-1)?.push(run);
  }
  return columns;
}
