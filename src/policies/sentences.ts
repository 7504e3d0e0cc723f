import { clip } from '../support/text.ts';

/** The smallest piece of a passage that can be quoted: a sentence, a list item or a table row. */
export interface Excerpt {
  text: string;
  /** For a table row: the header row that gives it meaning. */
  header?: string;
  /** Which line of the passage it is on. */
  line: number;
}

const SENTENCE_END = /(?<=[.!?]["”’)]?)\s+(?=["“(]?[\p{Lu}\d£$€])/u;
const NOT_AN_END = /(^\s*\w{1,3}|\b(e\.g|i\.e|etc|vs|no|mr|mrs|ms|dr|inc|ltd|approx|art|sec|\p{L}))\.$/iu;
const TABLE_RULE = /^\|( --- \|)+$/;

export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  let open = false;
  for (const piece of text.split(SENTENCE_END)) {
    sentences.push(open ? `${sentences.pop()} ${piece}` : piece);
    open = NOT_AN_END.test(piece.slice(-12));
  }
  return sentences;
}

export const tableRow = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '∣').replace(/\s+/g, ' ')).join(' | ')} |`;

export const cellsInRow = (row: string): string[] =>
  row
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim());

export const tableHead = (headerRow: string): string =>
  `${headerRow}\n|${' --- |'.repeat(headerRow.split('|').length - 2)}`;

/** A table row's first cell, which usually says whom or what the row is for. */
export const rowLabel = ({ header, text }: Omit<Excerpt, 'line'>): string => (header && text.split('|')[1]) || '';

export const isListItem = (text: string): boolean => /^\s*(-|\(?\w{1,3}[.)]) /.test(text);

export function excerptsOf(passageText: string): Excerpt[] {
  const lines = passageText.split('\n');
  let header: string | undefined;
  return lines.flatMap((text, line): Excerpt[] => {
    if (TABLE_RULE.test(text)) return [];
    if (TABLE_RULE.test(lines[line + 1] ?? '')) {
      header = text;
      return [];
    }
    if (header && text.startsWith('|')) return [{ text, header, line }];
    header = undefined;
    return text.trim() ? splitSentences(text).map((sentence) => ({ text: sentence.trim(), line })) : [];
  });
}

/** Excerpts in the order given, as Markdown: rows under their header, and an ellipsis over anything left out. */
export function joinExcerpts(all: Excerpt[], chosen: number[]): string {
  let joined = '';
  let previous: Excerpt | undefined;
  for (const [position, index] of chosen.entries()) {
    const excerpt = all[index];
    if (!excerpt) continue;
    const gap = index - (chosen[position - 1] ?? index) > 1;
    if (previous?.line === excerpt.line) joined += gap ? ' … ' : ' ';
    else if (previous) joined += previous.header === excerpt.header ? '\n' : '\n\n';
    if (excerpt.header && excerpt.header !== previous?.header) joined += `${tableHead(excerpt.header)}\n`;
    joined += excerpt.text;
    previous = excerpt;
  }
  return joined;
}

/** A column's title is repeated in every row. */
const LONGEST_TITLE = 200;

/** Each table row as "header: cell" pairs, for places that cannot draw a table. */
export function withoutTables(text: string): string {
  return text.replace(/^(\|.*)\n\|(?: --- \|)+\n((?:\|.*(?:\n|$))+)/gm, (_, header: string, rows: string) => {
    const titles = cellsInRow(header).map((title) => clip(title, LONGEST_TITLE));
    const spell = (row: string) =>
      cellsInRow(row)
        .flatMap((cell, column) => (cell ? [titles[column] ? `${titles[column]}: ${cell}` : cell] : []))
        .join(' · ');
    return rows.replace(/^.+$/gm, spell);
  });
}
