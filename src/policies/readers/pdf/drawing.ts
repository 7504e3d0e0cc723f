import {
  type Box,
  boxOf,
  edgesOf,
  holds,
  IDENTITY,
  type Matrix,
  multiply,
  type TextRun,
  thickness,
} from './geometry.ts';
import { type Font, type Glyph, placeGlyphs } from './glyphs.ts';

const MIN_READABLE_SIZE = 2;
const MAX_RULE_THICKNESS = 3;

export interface Operations {
  fnArray: number[];
  argsArray: (unknown[] | null)[];
}

export interface Canvas {
  toPage: Matrix;
  bounds: Box;
  fontOf: (id: string) => Font;
  operatorName: (code: number) => string;
  isLayerVisible: (layer: unknown) => boolean;
}

export interface Drawing {
  runs: (TextRun & { angle: number })[];
  rules: Box[];
}

const isWhite = (colour: string) => /^#(?:f[a-f]){3}$/.test(colour);

/**
 * Follows a page's drawing operations to find its visible text and its rules. The text that pdf.js extracts by
 * itself includes what is invisible, and tells nothing of weight or borders.
 */
export function followDrawing({ fnArray, argsArray }: Operations, canvas: Canvas): Drawing {
  const text = {
    font: {} as Font,
    fontSize: 0,
    charSpacing: 0,
    wordSpacing: 0,
    horizontalScale: 1,
    rise: 0,
    leading: 0,
  };
  const state = { ...text, toPage: canvas.toPage, fill: '#000000', opacity: 1, renderMode: 0 };
  let lineStart = IDENTITY;
  let pen = IDENTITY;
  const saved: (typeof state)[] = [];
  const marks: { isArtifact: boolean; isVisible: boolean }[] = [];
  const backgrounds: Box[] = [];
  const images: Box[] = [];
  const drawing: Drawing = { runs: [], rules: [] };
  const unpainted: Drawing['runs'] = [];

  const set = (change: Partial<typeof state>) => Object.assign(state, change);
  const save = () => saved.push({ ...state });
  const restore = () => set(saved.pop() ?? state);
  const transform = (matrix: Matrix) => set({ toPage: multiply(state.toPage, matrix) });
  const startLine = (matrix: Matrix) => {
    lineStart = matrix;
    pen = matrix;
  };
  const moveText = (x: number, y: number) => startLine(multiply(lineStart, [1, 0, 0, 1, x, y]));
  const setFont = (id: string, fontSize: number) => set({ font: canvas.fontOf(id), fontSize });
  const paintImage = () => images.push(boxOf(state.toPage, [0, 0, 1, 1]));
  const mark = (tag: string | { name: string }, layer?: unknown) =>
    marks.push({
      isArtifact: (typeof tag === 'string' ? tag : tag?.name) === 'Artifact' || marks.at(-1)?.isArtifact === true,
      isVisible: (tag !== 'OC' || canvas.isLayerVisible(layer)) && marks.at(-1)?.isVisible !== false,
    });

  function showText(glyphs: Glyph[]) {
    const { words, advance } = placeGlyphs(glyphs, state, multiply(state.toPage, pen));
    pen = multiply(pen, [1, 0, 0, 1, advance, 0]);
    const { isArtifact = false, isVisible = true } = marks.at(-1) ?? {};
    for (const word of words) {
      // Filling and also stroking the letters is how a font without a bold face is made bold.
      const run = { ...word, isArtifact, isBold: word.isBold || state.renderMode === 2 };
      const covers = (box: Box) => holds(box, run);
      if (!isVisible || run.size < MIN_READABLE_SIZE || !covers(canvas.bounds)) continue;
      if (state.renderMode % 4 === 3 || state.opacity === 0) {
        if (images.some(covers)) unpainted.push(run);
      } else if (!isWhite(state.fill) || backgrounds.findLast(covers) || images.some(covers)) drawing.runs.push(run);
    }
  }

  function constructPath(paint: number, [path]: (ArrayLike<number> | null)[], extent: Iterable<number> | null) {
    if (!path || !extent) return;
    const operation = canvas.operatorName(paint);
    const box = boxOf(state.toPage, extent);
    const isFilled = /fill/i.test(operation) && !isWhite(state.fill);
    if (isFilled && thickness(box) > MAX_RULE_THICKNESS) backgrounds.push(box);
    if (/stroke/i.test(operation) || (isFilled && thickness(box) <= MAX_RULE_THICKNESS)) {
      for (const edge of edgesOf(path, state.toPage)) drawing.rules.push(edge);
    }
  }

  const operators: Record<string, (...operands: never[]) => unknown> = {
    save,
    restore,
    showText,
    constructPath,
    moveText,
    setFont,
    transform: (...matrix: Matrix) => transform(matrix),
    paintFormXObjectBegin: (matrix: Matrix | null) => save() && transform(matrix ?? IDENTITY),
    paintFormXObjectEnd: restore,
    paintImageXObject: paintImage,
    paintInlineImageXObject: paintImage,
    paintImageMaskXObject: paintImage,
    shadingFill: () => backgrounds.push(canvas.bounds),
    beginMarkedContent: mark,
    beginMarkedContentProps: mark,
    endMarkedContent: () => marks.pop(),
    beginText: () => startLine(IDENTITY),
    setTextMatrix: startLine,
    setLeadingMoveText: (x: number, y: number) => set({ leading: -y }) && moveText(x, y),
    nextLine: () => moveText(0, -state.leading),
    setLeading: (leading: number) => set({ leading }),
    setCharSpacing: (charSpacing: number) => set({ charSpacing }),
    setWordSpacing: (wordSpacing: number) => set({ wordSpacing }),
    setHScale: (percent: number) => set({ horizontalScale: percent / 100 }),
    setTextRise: (rise: number) => set({ rise }),
    setTextRenderingMode: (renderMode: number) => set({ renderMode }),
    setFillRGBColor: (fill: string) => set({ fill }),
    setFillColorN: () => set({ fill: 'pattern' }),
    setGState(settings: [string, unknown][]) {
      for (const [key, value] of settings) {
        if (key === 'ca') set({ opacity: Number(value) });
        if (key === 'Font') setFont(...(value as [string, number]));
      }
    },
  };
  for (const [index, code] of fnArray.entries()) {
    operators[canvas.operatorName(code)]?.(...((argsArray[index] ?? []) as never[]));
  }
  // Unpainted text over a picture, on a page with little else, is what OCR made of a scan.
  return unpainted.length > 5 * drawing.runs.length ? { ...drawing, runs: unpainted } : drawing;
}
