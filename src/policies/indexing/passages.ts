import type { Block, Link } from '../readers/blocks.ts';
import { splitSentences, tableHead, tableRow } from '../sentences.ts';
import type { PassageText } from '../types.ts';

const PASSAGE_CHARS = 500;

type Heading = Block & { kind: 'heading' };

const NUMBERED =
  /^(?:(?:§|section\s|article\s)\s*(\d[\d.]*?)[.:)]?|(\d{1,2}(?:\.\d{1,3})+)\.?|(\d{1,2})[.):])(?:\s+[-–—]?\s*|$)/i;
const BARE_NUMBER = /^(\d{1,2})\s+(?=\p{Lu})/u;

/** "4. Carry-over" becomes "§4 Carry-over". "4 Carry-over" does too, but only next to a 3 or a 5. */
function headingNamer(headings: Heading[]): (text: string) => string {
  const bare = new Set(headings.map(({ text }) => Number(BARE_NUMBER.exec(text)?.[1] ?? Number.NaN)));
  return (text) =>
    text
      .replace(BARE_NUMBER, (whole, n) => (bare.has(n - 1) || bare.has(Number(n) + 1) ? `§${n} ` : whole))
      .replace(NUMBERED, (_, ...numbers) => `§${numbers.find(Boolean)} `)
      .trim();
}

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

interface Line {
  text: string;
  /** What must come first when this line opens a passage or a table. */
  head?: string;
  links: Link[];
}

function linesOf(block: Exclude<Block, Heading>): Line[] {
  const line = (text: string, head?: string): Line => ({
    text,
    head,
    links: (block.links ?? []).filter((link) => text.includes(link.text) || head?.includes(link.text)),
  });
  if (block.kind === 'table') {
    const header = tableRow(block.header);
    return block.rows.length ? block.rows.map((row) => line(tableRow(row), tableHead(header))) : [line(header)];
  }
  const marker =
    block.kind === 'item' ? `${'  '.repeat(block.depth)}${/\w/.test(block.marker) ? block.marker : '-'} ` : '';
  const pieces: string[] = [];
  if (block.text.length < PASSAGE_CHARS) return [line(marker + block.text)];
  const sentences = splitSentences(marker + block.text).flatMap((sentence) =>
    sentence.length > 2 * PASSAGE_CHARS ? (sentence.match(/[\s\S]{1,1000}(?=\s|$)|[\s\S]{1,1000}/gu) ?? []) : sentence,
  );
  for (const sentence of sentences) {
    const fits = pieces.length > 0 && (pieces.at(-1) ?? '').length + sentence.length < PASSAGE_CHARS;
    pieces.push(fits ? `${pieces.pop()} ${sentence.trimStart()}` : sentence);
  }
  return pieces.map((text) => line(text));
}

/** The heading that names the whole document, if it has one. */
export function titleHeading(blocks: Block[]): Heading | undefined {
  const [first, ...rest] = blocks.filter((block) => block.kind === 'heading');
  if (!first || NUMBERED.test(first.text) || blocks.indexOf(first) > 2) return undefined;
  const outranksRest = rest.every(({ level }) => level > first.level);
  return first.level === 1 && (outranksRest || blocks[0] === first) ? first : undefined;
}

/** Packs each section into passages. None spans two sections or two pages, and a split table repeats its header. */
export function toPassages(blocks: Block[], title: string): PassageText[] {
  const nameOf = headingNamer(blocks.filter((block) => block.kind === 'heading'));
  const topHeading = titleHeading(blocks);
  const passages: PassageText[] = [];
  let path: Heading[] = [];
  let open: PassageText | undefined;
  let openHead: string | undefined;

  const add = (line: Line, page?: number) => {
    // A line that introduces a list stays with it.
    const room = PASSAGE_CHARS * (open?.text.endsWith(':') ? 1.5 : 1);
    if (!open || open.page !== page || open.text.length + line.text.length > room) {
      const section = path.map(({ text }) => nameOf(text)).join(' › ') || title;
      const anchor = path.at(-1) && anchorOf(path.at(-1)?.text ?? '');
      open = { section: page ? `${section}, page ${page}` : section, anchor, page, text: '', links: [] };
      openHead = undefined;
      passages.push(open);
    }
    if (open.text) open.text += line.head === openHead ? '\n' : '\n\n';
    if (line.head && line.head !== openHead) open.text += `${line.head}\n`;
    open.text += line.text;
    open.links.push(...line.links);
    openHead = line.head;
  };

  for (const [index, block] of blocks.entries()) {
    if (block.kind !== 'heading') {
      for (const line of linesOf(block)) add(line, block.page);
    } else if (block !== topHeading || blocks.length === 1) {
      path = [...path.filter(({ level }) => level < block.level), block];
      open = undefined;
      const next = blocks[index + 1];
      const standsAlone = !next || (next.kind === 'heading' && next.level <= block.level);
      if (standsAlone) add({ text: block.text, links: block.links ?? [] }, block.page);
    }
  }
  return passages;
}
