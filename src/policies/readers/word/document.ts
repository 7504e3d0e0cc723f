import type { Block, Content } from '../blocks.ts';
import { checkNesting, childrenOf, type Element, findAll } from '../markup.ts';
import { couldBeHeading, sectionDepth, splitMarker, textOf, withLinks } from '../plain.ts';
import { sizeMeter, sizeOfLinks } from '../size.ts';
import { child, indexBy, openArchive, setting } from './archive.ts';
import { numberer } from './numbering.ts';
import { type RunSources, readRuns, SKIPPED } from './runs.ts';
import { inherited, propertiesOf, styleChains } from './styles.ts';
import { readTable } from './table.ts';

const TITLE_LEVEL = 0;

function sourcesOf(parts: Map<string, Element | undefined>): RunSources {
  const relationships = indexBy(parts.get('document.rels'), 'Relationship', 'Id');
  const footnotes = indexBy(parts.get('footnotes'), 'w:footnote', 'w:id');
  const endnotes = indexBy(parts.get('endnotes'), 'w:endnote', 'w:id');
  let noteCount = 0;
  return {
    styleChain: styleChains(parts.get('styles')),
    urlOf: (id) => relationships.get(id)?.attributes.Target,
    noteOf({ name, attributes }) {
      const notes = name === 'w:footnoteReference' ? footnotes : endnotes;
      const note = notes.get(attributes['w:id']);
      // Each is read once, even if it refers to itself.
      notes.delete(attributes['w:id']);
      return note && { mark: `[${++noteCount}]`, note };
    },
  };
}

function headingLevel(styleName: string, outlineLevel: string | undefined): number | undefined {
  if (/^title$/i.test(styleName)) return TITLE_LEVEL;
  const level = Number(/^heading ?(\d)$/i.exec(styleName)?.[1] ?? Number(outlineLevel) + 1);
  // Outline level 10 is Word's name for body text.
  return level < 10 ? level : undefined;
}

const isContentsControl = (element: Element) =>
  findAll(child(element, 'w:sdtPr'), 'w:docPartGallery').some(
    ({ attributes }) => attributes['w:val'] === 'Table of Contents',
  );

/** The title goes above every heading. In a file with no heading styles, lines set in bold stand for them. */
function settleHeadings(blocks: Block[], boldLines: Map<Block, string>): Block[] {
  const levels = blocks.flatMap((block) => (block.kind === 'heading' ? block.level : []));
  const shift = levels.includes(TITLE_LEVEL) ? 1 : 0;
  const hasStyles = levels.some((level) => level !== TITLE_LEVEL);
  return blocks.map((block, index) => {
    if (block.kind === 'heading') return { ...block, level: block.level + shift };
    const text = boldLines.get(block);
    if (hasStyles || !text) return block;
    const depth = sectionDepth(text);
    return withLinks({ kind: 'heading', level: index + depth === 0 ? 1 : 1 + (depth || 1), text }, block.links ?? []);
  });
}

/** Reads the XML itself, because converters to HTML show hidden text and leave out automatic numbers. */
export function readWord(bytes: Uint8Array): Content {
  const parts = openArchive(bytes);
  const sources = sourcesOf(parts);
  const nextLabel = numberer(parts.get('numbering'));
  const boldLines = new Map<Block, string>();
  const meter = sizeMeter();
  let noteDepth = 0;

  function readParagraph(paragraph: Element): Block[] {
    const styleId = setting(child(paragraph, 'w:pPr'), 'w:pStyle');
    const styles = sources.styleChain(styleId);
    const styleName = setting(styles[0], 'w:name') ?? styleId ?? '';
    if (/^(toc ?(\d|heading)|table of figures)$/i.test(styleName)) return [];
    const format = propertiesOf([paragraph, ...styles], 'w:pPr');
    const { text, links, isBold, asides } = readRuns(paragraph, styles, sources);
    // An empty paragraph takes a number too, unless it was itself deleted or hidden.
    const markFormat = child(format[0], 'w:rPr');
    if (!text && ['w:del', 'w:moveFrom', 'w:vanish'].some((name) => child(markFormat, name))) return [];

    const numbering = propertiesOf(format, 'w:numPr');
    const depth = Number(inherited(numbering, 'w:ilvl') ?? 0);
    const marker = nextLabel(inherited(numbering, 'w:numId'), depth);
    const labelled = marker && marker !== '-' ? `${marker} ${text}` : text;
    const level = headingLevel(styleName, inherited(format, 'w:outlineLvl'));
    const item = marker ? { marker, text } : splitMarker(text);

    let block: Block = item ? { kind: 'item', depth, ...item } : { kind: 'paragraph', text };
    // Whole clauses are often set in a heading style for the sake of its numbering.
    const isClause = text.length > 200 || (text.length > 80 && text.endsWith('.'));
    if (level !== undefined && !isClause) block = { kind: 'heading', level, text: labelled };
    meter(labelled.length + sizeOfLinks(links));
    block = withLinks(block, links);
    if (isBold && item?.marker !== '-' && couldBeHeading(text)) boldLines.set(block, labelled);

    const following = asides.flatMap(({ mark, note }): Block[] => {
      // A note may refer to another, which nests them more deeply than the XML shows.
      checkNesting(++noteDepth);
      const blocks = blocksIn(note);
      noteDepth--;
      if (!mark) return blocks;
      const noteText = [mark, ...blocks.map(textOf)].join(' ');
      meter(noteText.length);
      return [{ kind: 'paragraph', text: noteText }];
    });
    return text ? [block, ...following] : following;
  }

  function blocksIn(parent: Element | undefined): Block[] {
    return childrenOf(parent).flatMap((element) => {
      if (element.name === 'w:p') return readParagraph(element);
      if (element.name === 'w:tbl') return readTable(element, blocksIn, meter);
      return SKIPPED.has(element.name) || isContentsControl(element) ? [] : blocksIn(element);
    });
  }

  const blocks = blocksIn(parts.get('document'));
  const title = blocks.find((block) => block.kind === 'heading' && block.level === TITLE_LEVEL);
  return { title: title && textOf(title), blocks: settleHeadings(blocks, boldLines) };
}
