import { type Matrix, multiply, type TextRun } from './geometry.ts';

export interface Font {
  name?: string;
  bold?: boolean;
  black?: boolean;
  fontMatrix?: number[];
}

/** A number moves the pen back, in thousandths of the font size. */
export type Glyph = number | { unicode: string; width: number; isSpace: boolean };

export interface TextState {
  font: Font;
  fontSize: number;
  charSpacing: number;
  wordSpacing: number;
  horizontalScale: number;
  rise: number;
}

type Word = Omit<TextRun, 'isArtifact'> & { angle: number };

const BOLD_NAME = /bold|black|heavy|demi|-medi$|(?:cm|sf)bx/i;

/** Places a string of glyphs on the page, a word at a time, and says how far the pen moved. */
export function placeGlyphs(glyphs: Glyph[], state: TextState, toPage: Matrix): { words: Word[]; advance: number } {
  const { font, fontSize, horizontalScale } = state;
  const [a, b, c, d, x, y] = multiply(toPage, [1, 0, 0, 1, 0, state.rise]);
  const size = Math.abs(fontSize) * Math.hypot(c, d);
  const isBold = Boolean(font.bold || font.black) || BOLD_NAME.test(font.name ?? '');
  const angle = (Math.round((Math.atan2(b, a) * 180) / Math.PI) + 360) % 360;
  const words: Word[] = [];
  let advance = 0;
  let word: Word | undefined;

  for (const glyph of glyphs) {
    if (typeof glyph === 'number') {
      advance -= (glyph / 1000) * fontSize * horizontalScale;
      continue;
    }
    const left = x + a * advance;
    const baseline = y + b * advance;
    const width = glyph.width * (font.fontMatrix?.[0] ?? 0.001) * fontSize * horizontalScale;
    advance += width + (state.charSpacing + (glyph.isSpace ? state.wordSpacing : 0)) * horizontalScale;
    // Letter spacing counts as part of the letter, unless it is so wide that it is being used to jump columns.
    const spacing = Math.abs(state.charSpacing) < fontSize * 0.3 ? state.charSpacing * horizontalScale : 0;
    const right = left + a * (width + spacing);
    if (!glyph.unicode.trim()) {
      if (word) word.text += ' ';
      else words.push({ text: ' ', left, right: left, y: baseline, size, isBold, angle });
      word = undefined;
    } else if (word && Math.abs(left - word.right) < size * 0.12) {
      word.text += glyph.unicode;
      word.right = right;
    } else {
      word = { text: glyph.unicode, left, right, y: baseline, size, isBold, angle };
      words.push(word);
    }
  }
  return { words, advance };
}
