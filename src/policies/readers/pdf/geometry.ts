/** In points from the top left of the page as it is shown. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A word, or as much of one as was drawn in one go. `y` is its baseline. */
export interface TextRun {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  isBold: boolean;
  /** The file itself marks it as no part of the content. */
  isArtifact: boolean;
  url?: string;
}

export interface Page {
  number: number;
  width: number;
  height: number;
  /** The visible text, in the order in which it was drawn. */
  runs: TextRun[];
  /** Horizontal and vertical strokes, which may be the borders of tables. */
  rules: Box[];
}

export type Matrix = [number, number, number, number, number, number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export const multiply = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + c * h,
  b * g + d * h,
  a * i + c * j,
  b * i + d * j,
  a * k + c * l + e,
  b * k + d * l + f,
];

export function boxOf([a, b, c, d, e, f]: Matrix, [x0 = 0, y0 = 0, x1 = 0, y1 = 0]: Iterable<number>): Box {
  const xs = [a * x0 + c * y0 + e, a * x1 + c * y1 + e];
  const ys = [b * x0 + d * y0 + f, b * x1 + d * y1 + f];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export const holds = (box: Box, { left, right, y, size }: TextRun): boolean =>
  (left + right) / 2 >= box.left &&
  (left + right) / 2 <= box.right &&
  y - size / 3 >= box.top &&
  y - size / 3 <= box.bottom;

/** The value that carries the most weight. */
export function commonest<T>(items: T[], pick: (item: T) => number, weightOf = (_: T) => 1): number {
  const weights = new Map<number, number>();
  for (const item of items) weights.set(pick(item), (weights.get(pick(item)) ?? 0) + weightOf(item));
  return [...weights].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0] ?? 0;
}

/** How many numbers follow each command in a path from pdf.js: move, line, two kinds of curve, and close. */
const PATH_ARGUMENTS = [2, 2, 6, 4, 0];

/** The straight stretches of a path. A thin filled rectangle, as Word draws borders, gives its two long sides. */
export function edgesOf(path: ArrayLike<number>, toPage: Matrix): Box[] {
  const edges: Box[] = [];
  let start = [0, 0];
  let pen = start;
  for (let at = 0; at < path.length; at++) {
    const command = path[at] ?? 0;
    at += PATH_ARGUMENTS[command] ?? 0;
    const next = command === 4 ? start : [path[at - 1] ?? 0, path[at] ?? 0];
    if (command === 0) start = next;
    if (command === 1 || command === 4) edges.push(boxOf(toPage, [...pen, ...next]));
    pen = next;
  }
  return edges.filter((edge) => thickness(edge) < 1 && edge.right - edge.left + edge.bottom - edge.top > 4);
}

export const thickness = (box: Box) => Math.min(box.right - box.left, box.bottom - box.top);
