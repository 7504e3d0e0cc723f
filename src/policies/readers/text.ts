import type { Block, Content } from './blocks.ts';
import { splitFrontMatter } from './front-matter.ts';
import { couldBeHeading, isAllCaps, sectionDepth, splitMarker, tidy } from './plain.ts';

const isRule = (line = '') => /^[=~*_-]{3,}$/.test(line.trim());
const indentOf = (line: string) => line.replaceAll('\t', '    ').search(/\S/);

/** Lines that tabs, bars or wide gaps divide into the same number of cells. */
function tableOf(lines: string[]): Block | undefined {
  const cellsOf = (line: string) =>
    line.includes('|')
      ? line
          .trim()
          .replace(/^\||\|$/g, '')
          .split('|')
      : line.split(line.includes('\t') ? '\t' : / {2,}/);
  const [header = [], ...rows] = lines.filter((line) => /[^\s|:=+-]/.test(line)).map((line) => cellsOf(line).map(tidy));
  const isList = splitMarker(tidy(lines[0] ?? '')) !== undefined;
  const isProse = header.some((cell) => cell.length > 40 || cell.endsWith('.'));
  if (isList || isProse || header.filter(Boolean).length < 2 || !rows.length) return undefined;
  return rows.every((row) => row.length === header.length) ? { kind: 'table', header, rows } : undefined;
}

function headingLevel(lines: string[], index: number): number {
  const text = tidy(lines[index] ?? '');
  const next = lines[index + 1];
  if (isRule(next) && text.length <= 100 && (index === 0 || isRule(lines[index - 1])))
    return next?.includes('=') ? 1 : 2;
  if (index > 0 || !couldBeHeading(text)) return 0;
  // Followed by the next number, or by the rest of its sentence, a numbered line is an item.
  const runsOn = next !== undefined && (/^\p{Ll}/u.test(next.trim()) || text.length > 50);
  if (runsOn) return 0;
  const depth = sectionDepth(text);
  const inList = lines.some((line, at) => at > 0 && sectionDepth(tidy(line)) === depth);
  if (depth && !inList) return depth + 1;
  return isAllCaps(text) && !splitMarker(text) ? 2 : 0;
}

function paragraphBlocks(lines: string[]): Block[] {
  const blocks: Block[] = [];
  const indents: number[] = [];
  for (const [index, line] of lines.entries()) {
    if (isRule(line)) continue;
    const text = tidy(line);
    const level = headingLevel(lines, index);
    const item = splitMarker(text);
    const last = blocks.at(-1);
    if (level) {
      blocks.push({ kind: 'heading', level, text });
      const table = index < 2 && tableOf(lines.slice(index + 1));
      if (table) return [...blocks, table];
    } else if (item) {
      while ((indents.at(-1) ?? -1) >= indentOf(line)) indents.pop();
      blocks.push({ kind: 'item', depth: indents.push(indentOf(line)) - 1, ...item });
    } else if (last?.kind === 'paragraph' || last?.kind === 'item') last.text += ` ${text}`;
    else blocks.push({ kind: 'paragraph', text });
  }
  return blocks;
}

export function readText(source: string): Content {
  const { frontMatter, body } = splitFrontMatter(source);
  const blocks = body
    .replace(/<!--[\s\S]*?(?:-->|$)/g, '')
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.split('\n').filter(tidy))
    .flatMap((lines) => tableOf(lines) ?? paragraphBlocks(lines));
  return { frontMatter, blocks };
}
