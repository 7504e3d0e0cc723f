import { uniqueBy } from '../../support/lists.ts';
import type { Block } from '../readers/blocks.ts';
import { shorten } from '../readers/plain.ts';
import { sizeMeter, sizeOfLinks } from '../readers/size.ts';
import type { PassageText } from '../types.ts';
import { type Line, linesOf, PASSAGE_CHARS } from './lines.ts';

/** Each passage repeats the headings above it, so a longer one is shortened there and given once in full, as text. */
const LONGEST_HEADING = 250;
const LONG_HEADER = 350;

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

/** The heading that names the whole document, if it has one. */
export function titleHeading(blocks: Block[]): Heading | undefined {
  const [first, ...rest] = blocks.filter((block) => block.kind === 'heading');
  if (!first || NUMBERED.test(first.text) || blocks.indexOf(first) > 2) return undefined;
  const outranksRest = rest.every(({ level }) => level > first.level);
  return first.level === 1 && (outranksRest || blocks[0] === first) ? first : undefined;
}

/** A header is repeated in each passage, so a long one gets at least its own length in rows beneath it. */
function roomFor(open: PassageText, { head }: Line): number {
  // A line that introduces a list stays with it.
  const usual = PASSAGE_CHARS * (open.text.endsWith(':') ? 1.5 : 1);
  return head && head.text.length > LONG_HEADER ? Math.max(usual, 2 * head.text.length) : usual;
}

/** Packs each section into passages. None spans two sections or two pages, and a split table repeats its header. */
export function toPassages(blocks: Block[], title: string): PassageText[] {
  const nameOf = headingNamer(blocks.filter((block) => block.kind === 'heading'));
  const topHeading = titleHeading(blocks);
  const meter = sizeMeter();
  const passages: PassageText[] = [];
  let path: { level: number; name: string; anchor: string }[] = [];
  let open: PassageText | undefined;
  let openHead: string | undefined;

  const add = (line: Line, page?: number) => {
    if (!open || open.page !== page || open.text.length + line.text.length > roomFor(open, line)) {
      const section = path.map(({ name }) => name).join(' › ') || title;
      const anchor = path.at(-1)?.anchor;
      open = { section: page ? `${section}, page ${page}` : section, anchor, page, text: '', links: [] };
      openHead = undefined;
      meter(title.length + section.length + (anchor?.length ?? 0));
      passages.push(open);
    }
    if (open.text) open.text += line.head?.text === openHead ? '\n' : '\n\n';
    const head = line.head?.text === openHead ? undefined : line.head;
    const text = head ? `${head.text}\n${line.text}` : line.text;
    const links = [...(head?.links ?? []), ...line.links];
    meter(text.length + sizeOfLinks(links));
    open.text += text;
    for (const link of links) open.links.push(link);
    openHead = line.head?.text;
  };

  for (const [index, block] of blocks.entries()) {
    if (block.kind !== 'heading') {
      for (const line of linesOf(block)) add(line, block.page);
    } else if (block !== topHeading || blocks.length === 1) {
      const text = shorten(block.text, LONGEST_HEADING);
      const step = { level: block.level, name: nameOf(text), anchor: anchorOf(text) };
      path = [...path.filter(({ level }) => level < block.level), step];
      open = undefined;
      const next = blocks[index + 1];
      const standsAlone = !next || (next.kind === 'heading' && next.level <= block.level);
      if (standsAlone || text !== block.text) for (const line of linesOf(block)) add(line, block.page);
    }
  }
  return passages.map((passage) => ({
    ...passage,
    links: uniqueBy(passage.links, ({ text, url }) => `${url} ${text}`),
  }));
}
