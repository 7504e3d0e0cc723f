import { once } from '../../support/lists.ts';
import type { Block } from './blocks.ts';
import { textOf } from './plain.ts';

const TITLE =
  /^(?:(?:table of |page )?contents?|toc|on this page|in this (?:page|article|document|section|guide)|jump to):?$/i;
const MIN_UNTITLED_ENTRIES = 3;

/** The letters of a line, so that "2.1 Hotels ..... 4" and the heading "Hotels" are equal. */
const keyOf = (text: string) => text.toLowerCase().replace(/\P{L}+/gu, '');

export const hasPageLeader = (text: string): boolean =>
  /(?:[._·] ?|…){4} ?(?:\d{1,3}|[ivx]{1,5})$/.test(text.slice(-20));

/**
 * Drops runs of lines that only repeat later headings. Without a title such as "Contents" they must have page
 * numbers too: "We offer: dental, vision" says something even if each has a section, and so does "Meals .... 45".
 */
export function withoutContentsLists(blocks: Block[]): Block[] {
  const lastSeen = once(() => {
    const short = blocks.map((block) => (block.kind !== 'table' && block.text.length < 160 ? block.text : ''));
    return new Map(short.map((text, index) => [keyOf(text), index]));
  });
  const allLines = blocks.map((block) => (block.kind === 'table' ? textOf(block).split('\n') : [block.text]));
  const linesAt = (index: number) => allLines[index] ?? [];
  const pointsAhead = (line: string, index: number) => keyOf(line) !== '' && (lastSeen().get(keyOf(line)) ?? 0) > index;

  function isEntry(index: number, titled: boolean): boolean {
    const block = blocks[index];
    const lines = linesAt(index);
    const fits = (line: string) =>
      hasPageLeader(line) || ((titled || /\d/.test(line.slice(-1))) && pointsAhead(line, index));
    if (block?.kind === 'table') return lines.filter(fits).length >= Math.max(1, lines.length * 0.7);
    return lines.some(fits) && (block?.kind !== 'heading' || /\d$/.test(block.text));
  }

  const kept: Block[] = [];
  for (let index = 0; index < blocks.length; ) {
    const block = blocks[index];
    const titled = block !== undefined && block.kind !== 'table' && TITLE.test(block.text);
    const first = titled ? index + 1 : index;
    let end = first;
    // One line that fits nothing may be a wrapped entry, or name a heading since reworded.
    const isBridge = () =>
      (titled || end > first) && blocks[end]?.kind !== 'heading' && linesAt(end).join().length < 100;
    while (isEntry(end, titled) || (isBridge() && isEntry(end + 1, titled))) end++;

    let matches = 0;
    for (let at = first; at < end; at++) matches += linesAt(at).filter((line) => pointsAhead(line, at)).length;
    const isLeftOverTitle = titled && (!blocks[first] || blocks[first].kind === 'heading');
    const isContents = titled
      ? end > first || isLeftOverTitle
      : matches >= Math.max(MIN_UNTITLED_ENTRIES, (end - first) / 2);
    end = Math.max(end, index + 1);
    if (!isContents) for (const one of blocks.slice(index, end)) kept.push(one);
    index = end;
  }
  return kept;
}
