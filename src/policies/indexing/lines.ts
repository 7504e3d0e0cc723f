import type { Block, Link } from '../readers/blocks.ts';
import { shorten } from '../readers/plain.ts';
import { splitSentences, tableHead, tableRow } from '../sentences.ts';

export const PASSAGE_CHARS = 500;

const LONGEST_HEADER = 1000;
const DEEPEST_INDENT = 10;
/** The most links that are looked for in one line. */
const NEARBY_LINKS = 20;

/** What passages are packed from: a table row, or up to a few sentences. */
export interface Line {
  text: string;
  /** What must come first when this line opens a passage or a table. */
  head?: { text: string; links: Link[] };
  links: Link[];
}

/** Gives each piece of a paragraph its links. A long list is dealt out in order, rather than searched for each piece. */
function withTheirLinks(pieces: string[], links: Link[]): Line[] {
  if (links.length <= NEARBY_LINKS) {
    return pieces.map((text) => ({ text, links: links.filter((link) => text.includes(link.text)) }));
  }
  let next = 0;
  return pieces.map((text) => {
    const line: Line = { text, links: [] };
    for (let at = next, from = 0; at < next + NEARBY_LINKS; at++) {
      const link = links[at];
      const start = link ? text.indexOf(link.text, from) : -1;
      if (!link || start < 0) continue;
      line.links.push(link);
      from = start + link.text.length;
      next = at + 1;
    }
    return line;
  });
}

function proseLines(text: string, links: Link[] = [], marker = ''): Line[] {
  if (text.length < PASSAGE_CHARS) return withTheirLinks([marker + text], links);
  const pieces: string[] = [];
  const sentences = splitSentences(marker + text).flatMap((sentence) =>
    sentence.length > 2 * PASSAGE_CHARS ? (sentence.match(/[\s\S]{1,1000}(?=\s|$)|[\s\S]{1,1000}/gu) ?? []) : sentence,
  );
  for (const sentence of sentences) {
    const fits = pieces.length > 0 && (pieces.at(-1) ?? '').length + sentence.length < PASSAGE_CHARS;
    pieces.push(fits ? `${pieces.pop()} ${sentence.trimStart()}` : sentence);
  }
  return withTheirLinks(pieces, links);
}

function tableLines({ header, rows, links, rowLinks = [] }: Block & { kind: 'table' }): Line[] {
  const [headerLinks = [], ...bodyLinks] = rowLinks;
  const whole = tableRow(header);
  if (!rows.length) return [{ text: whole, links: links ?? [] }];
  const under = (head: Line['head']) =>
    rows.map((row, at) => ({ text: tableRow(row), head, links: bodyLinks[at] ?? [] }));
  if (whole.length <= LONGEST_HEADER) return under({ text: tableHead(whole), links: headerLinks });
  // Too long to repeat, it is given once in full.
  const names = header.map((name) => shorten(name, Math.max(30, Math.floor(LONGEST_HEADER / header.length))));
  return [...proseLines(header.join('; '), headerLinks), ...under({ text: tableHead(tableRow(names)), links: [] })];
}

export function linesOf(block: Block): Line[] {
  if (block.kind === 'table') return tableLines(block);
  if (block.kind !== 'item') return proseLines(block.text, block.links);
  const indent = '  '.repeat(Math.min(Math.max(block.depth, 0), DEEPEST_INDENT));
  return proseLines(block.text, block.links, `${indent}${/\w/.test(block.marker) ? block.marker : '-'} `);
}
