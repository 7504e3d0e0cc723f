import type { Link } from '../blocks.ts';
import { childrenOf, type Element, textIn } from '../markup.ts';
import { linkTo, tidy } from '../plain.ts';
import { child, isOn, setting } from './archive.ts';
import { inherited, propertiesOf } from './styles.ts';

/** Deleted under tracked changes, or a second copy for older versions of Word. */
export const SKIPPED = new Set(['w:del', 'w:moveFrom', 'mc:Fallback']);

const HIDING = ['w:vanish', 'w:strike', 'w:dstrike'];
const CHARACTERS: Record<string, string> = {
  'w:tab': ' ',
  'w:ptab': ' ',
  'w:br': ' ',
  'w:cr': ' ',
  'w:sym': ' ',
  'w:noBreakHyphen': '-',
};

export interface RunSources {
  styleChain: (id: string | undefined) => Element[];
  urlOf: (relationshipId: string | undefined) => string | undefined;
  noteOf: (reference: Element) => { mark: string; note: Element } | undefined;
}

export interface ParagraphText {
  text: string;
  links: Link[];
  isBold: boolean;
  /** Text boxes and notes, which are read after the paragraph. */
  asides: { mark?: string; note: Element }[];
}

/** What a paragraph shows once all tracked changes are accepted. */
export function readRuns(paragraph: Element, styles: Element[], sources: RunSources): ParagraphText {
  const result: ParagraphText = { text: '', links: [], isBold: true, asides: [] };
  const pieces: string[] = [];
  let field = { code: '', start: 0 };

  function visitRun(run: Element) {
    const characterStyles = sources.styleChain(setting(child(run, 'w:rPr'), 'w:rStyle'));
    const format = propertiesOf([run, ...characterStyles, ...styles], 'w:rPr');
    if (HIDING.some((name) => isOn(inherited(format, name)))) return;
    const start = pieces.length;
    visit(run);
    const text = pieces.splice(start).join('');
    // A raised digit must not become part of the amount before it.
    pieces.push(/^\d+$/.test(text) && inherited(format, 'w:vertAlign') === 'superscript' ? `[${text}]` : text);
    if (/\p{L}/u.test(text) && !isOn(inherited(format, 'w:b'))) result.isBold = false;
  }

  function visitFieldMark({ attributes }: Element) {
    if (attributes['w:fldCharType'] === 'begin') field = { code: '', start: pieces.length };
    if (attributes['w:fldCharType'] !== 'end') return;
    result.links.push(...linkTo(/HYPERLINK "([^"]+)"/.exec(field.code)?.[1], pieces.slice(field.start).join('')));
    field = { code: '', start: pieces.length };
  }

  function visit(parent: Element) {
    for (const element of childrenOf(parent)) {
      const { name, attributes } = element;
      const start = pieces.length;
      if (SKIPPED.has(name) || name.endsWith('Pr')) continue;
      if (name === 'w:r') visitRun(element);
      else if (name === 'w:t') pieces.push(textIn(element));
      else if (name in CHARACTERS) pieces.push(CHARACTERS[name] ?? '');
      else if (name === 'w:instrText') field.code += textIn(element);
      else if (name === 'w:fldChar') visitFieldMark(element);
      else if (name === 'w:txbxContent') result.asides.push({ note: element });
      else if (name.endsWith('noteReference')) {
        const aside = sources.noteOf(element);
        if (aside) result.asides.push(aside);
        pieces.push(aside?.mark ?? '');
      } else visit(element);
      if (name === 'w:hyperlink')
        result.links.push(...linkTo(sources.urlOf(attributes['r:id']), pieces.slice(start).join('')));
    }
  }

  visit(paragraph);
  return { ...result, text: tidy(pieces.join('')) };
}
