import type { Block, Link } from './blocks.ts';
import { childrenOf, type Element, findAll, type Node, textIn } from './markup.ts';
import { linkTo, numeral, tidy, withLinks } from './plain.ts';
import { type Meter, sizeMeter, sizeOfLinks } from './size.ts';
import { type Row, tableBlocks } from './tables.ts';

export const BLOCK_TAGS = new Set(
  `address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
  h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul`.split(
    /\s+/,
  ),
);

/** What the text being gathered will become. An item's marker is spent on its first paragraph. */
interface Context {
  depth: number;
  heading?: number;
  item?: { marker: string; spent: boolean };
}

const span = (value: string | undefined) => Math.max(1, Number.parseInt(value ?? '', 10) || 1);

function rowsOf(parent: Element, meter: Meter): Row[] {
  return childrenOf(parent).flatMap((child) => {
    if (child.name !== 'tr') return child.name === 'caption' ? [] : rowsOf(child, meter);
    const cells = childrenOf(child);
    return {
      isHeader: parent.name === 'thead' || cells.every((cell) => cell.name === 'th' || !cell.children.length),
      cells: cells.map((cell) => ({
        blocks: htmlBlocks(cell, meter),
        columns: span(cell.attributes.colspan),
        rows: span(cell.attributes.rowspan),
      })),
    };
  });
}

/** A list made of nothing but links within the page. */
function isContentsList(list: Element): boolean {
  const jumps = findAll(list, 'a').filter(({ attributes }) => attributes.href?.startsWith('#'));
  const letters = (text: string) => text.replace(/\P{L}+/gu, '');
  return jumps.length > 1 && letters(jumps.map(textIn).join('')) === letters(textIn(list));
}

/** Turns visible HTML into blocks, in reading order. */
export function htmlBlocks(root: Element, meter = sizeMeter()): Block[] {
  const blocks: Block[] = [];
  let pieces: string[] = [];
  let links: Link[] = [];

  function flush({ depth, heading, item }: Context) {
    const text = tidy(pieces.join(''));
    if (text) {
      let block: Block = { kind: 'paragraph', text };
      if (heading) block = { kind: 'heading', level: heading, text };
      else if (item && !item.spent) block = { kind: 'item', marker: item.marker, depth: depth - 1, text };
      if (item) item.spent = true;
      blocks.push(withLinks(block, links));
      links = [];
    }
    pieces = [];
  }

  function visitBlock(element: Element, context: Context) {
    for (const child of element.children) visit(child, context);
    flush(context);
  }

  function visitList(list: Element, context: Context) {
    if (isContentsList(list)) return;
    const depth = context.depth + 1;
    let next = Number.parseInt(list.attributes.start ?? '1', 10) || 0;
    for (const child of list.children) {
      if (typeof child === 'string' || child.name !== 'li') {
        visit(child, { depth });
        continue;
      }
      flush({ depth });
      next = Number.parseInt(child.attributes.value ?? '', 10) || next;
      const marker = list.name === 'ol' ? `${numeral(next++, list.attributes.type)}.` : '-';
      visitBlock(child, { depth, item: { marker, spent: false } });
    }
    flush({ depth });
  }

  function visitTable(table: Element, context: Context) {
    for (const child of childrenOf(table)) if (child.name === 'caption') visitBlock(child, context);
    const rows = table.attributes.role === 'presentation' ? [] : rowsOf(table, meter);
    // Cells in the caption have been read with it. Reading them again would double the work at each level of nesting.
    const body = { ...table, children: childrenOf(table).filter(({ name }) => name !== 'caption') };
    if (!rows.length) visitBlock({ ...table, children: findAll(body, 'td') }, context);
    for (const block of tableBlocks(rows, meter)) blocks.push(block);
  }

  function visitInline(element: Element, context: Context) {
    const { name, attributes, children } = element;
    const start = pieces.length;
    // A footnote mark must not become a digit of the amount before it.
    if (name === 'sup' && /^\d+$/.test(textIn(element))) return void pieces.push(`[${textIn(element)}]`);
    if (name === 'br' || name === 'img') pieces.push(' ');
    for (const child of children) visit(child, context);
    if (name !== 'a') return;
    const link = linkTo(attributes.href, pieces.slice(start).join(''));
    meter(sizeOfLinks(link));
    links.push(...link);
  }

  function visit(node: Node, context: Context) {
    if (typeof node === 'string') return void pieces.push(node);
    const { name } = node;
    if (!BLOCK_TAGS.has(name)) return visitInline(node, context);
    flush(context);
    if (name === 'ul' || name === 'ol') visitList(node, context);
    else if (name === 'table') visitTable(node, context);
    else visitBlock(node, /^h\d$/.test(name) ? { ...context, heading: Number(name[1]) } : context);
  }

  visitBlock(root, { depth: 0 });
  return blocks;
}
