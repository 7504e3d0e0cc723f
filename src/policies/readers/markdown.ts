import MarkdownIt, { type Token } from 'markdown-it';
import type { Block, Content } from './blocks.ts';
import { splitFrontMatter } from './front-matter.ts';
import { BLOCK_TAGS, htmlBlocks } from './html-blocks.ts';
import { removeHidden } from './html-hidden.ts';
import { checkNesting, type Element, MAX_NESTING, parseMarkup } from './markup.ts';
import { withoutTemplates } from './templates.ts';

const parser = new MarkdownIt({ html: true, maxNesting: MAX_NESTING });
// The HTML is never shown, and a refused target would leave the link's brackets in the text.
parser.validateLink = () => true;
parser.normalizeLink = (url) => url.replaceAll(' ', '%20');

/** Stands in for a `<` that opens no tag while the parser runs. Unlike an entity, it also works inside code. */
const LITERAL_BRACKET = '\uFDD0';

const OFTEN_UNCLOSED = /^(?:a|b|i|u|em|strong|span|font|br|wbr|img|col|input|source|link|meta|script|style|del)$/;

/** `<!here>` and `<your name>` are text. `<kbd>` and `<Callout>` are tags, because something closes them. */
function protectText(source: string): string {
  const closed = new Set(Array.from(source.matchAll(/<\/([\w-]+)/g), (match) => match[1]?.toLowerCase()));
  return source
    .replace(/<(?=\?|!(?!--|doctype))/gi, LITERAL_BRACKET)
    .replace(/<([a-z][\w-]*)(\s[^<>]*)?>/gi, (tag, written: string, attributes = '') => {
      const name = written.toLowerCase();
      const isTag = closed.has(name) || BLOCK_TAGS.has(name) || OFTEN_UNCLOSED.test(name) || /=|\/$/.test(attributes);
      return isTag ? tag : LITERAL_BRACKET + tag.slice(1);
    })
    .replaceAll(`](${LITERAL_BRACKET}`, '](<');
}

/** Rewrites what other dialects add to Markdown as the plain Markdown that reads the same. */
function standardise(source: string): string {
  return (
    source
      // "#Leave" is a heading; "#help-desk" and "#1 priority" are not.
      .replace(
        /^(#{2,6}(?=[\p{L}\p{N}*_[])|#(?=\p{Lu}(?![\p{L}\p{N}]*[-_]\S*(?: \p{Ll}|$)).{0,80}$(?<![.,])))/gmu,
        '$1 ',
      )
      .replace(/^[ \t]*(?:!!!|\?\?\?\+?) +[\w-]+(?: +"(.*)")?[ \t]*$/gm, '\n$1\n\n\uFDD1')
      .replace(/\uFDD1((?:\n(?: {4}.*|\t.*|(?=\n))){0,500})/g, (_, body: string) => body.replace(/^(?: {4}|\t)/gm, ''))
      .replace(/^[ \t]*:{3,} *(?:\{.*\}|[\w-]+)?(?:\[(.*)\]|(.*))$/gm, '\n$1$2\n')
      .replace(/^(> ?)\[![A-Za-z]+\][+-]?/gm, '$1')
      .replace(/\{(?:: ?[.#a-z][^{}\n]{0,200}|#[\w-]{1,100})\}/g, '')
      .replace(/^(?:\[TOC\]|\[\[_?TOC_?\]\])$/gim, '')
      // As a link definition, a footnote of one word would vanish.
      .replace(/\[\^([\w-]{1,30})\](:?)/g, '\\[$1\\]$2')
  );
}

const textOf = ({ content }: Token) => content.replaceAll(LITERAL_BRACKET, '<');

const hasHtml = ({ type, children }: Token): boolean => type.startsWith('html_') || (children?.some(hasHtml) ?? false);

/** The tree that rendering the tokens and parsing the result would give, in a fraction of the time. */
function appendTokens(parent: Element, tokens: Token[], depth = 0): Element {
  const open = [parent];
  for (const token of tokens) {
    const current = open.at(-1) ?? parent;

    if (token.type === 'inline') appendTokens(current, token.children ?? [], open.length);
    else if (token.nesting < 0) open.pop();
    else if (token.nesting > 0) {
      const attributes: Element['attributes'] = {};
      for (const [key, value] of token.attrs ?? []) attributes[key] = String(value);
      const element = { name: token.tag, attributes, children: [] };
      current.children.push(element);
      checkNesting(depth + open.push(element));
    } else if (token.block) current.children.push({ name: 'pre', attributes: {}, children: [textOf(token)] });
    else current.children.push(token.type === 'image' || token.tag === 'br' ? ' ' : textOf(token));
  }
  return parent;
}

function readBody(body: string): Block[] {
  const tokens = parser.parse(protectText(standardise(withoutTemplates(body))), {});
  // Past its limit the parser drops text without a word.
  for (const { level } of tokens) checkNesting(level + 2);
  const root = tokens.some(hasHtml)
    ? parseMarkup(parser.renderer.render(tokens, parser.options, {}).replaceAll(LITERAL_BRACKET, '&lt;'))
    : appendTokens({ name: '', attributes: {}, children: [] }, tokens);
  removeHidden(root);
  return htmlBlocks(root);
}

export function readMarkdown(source: string): Content {
  const { frontMatter, body } = splitFrontMatter(source);
  return { frontMatter, blocks: readBody(body) };
}

export function readMdx(source: string): Content {
  const { frontMatter, body } = splitFrontMatter(source);
  const script = /^(?:import .*['"];?$|export (?:const|default|function) .*(?:\n.+){0,200})/gm;
  return { frontMatter, blocks: readBody(body.replace(script, '')) };
}
