import type { Content } from './blocks.ts';
import { splitFrontMatter } from './front-matter.ts';
import { htmlBlocks } from './html-blocks.ts';
import { removeHidden } from './html-hidden.ts';
import { type Element, findAll, parseMarkup, textIn } from './markup.ts';
import { tidy } from './plain.ts';

const FURNITURE_ROLES = new Set(['navigation', 'contentinfo', 'search', 'doc-toc']);

/** Ids and classes that Confluence, Notion and common site generators give to what surrounds a page. */
const FURNITURE_NAME =
  /^(?:breadcrumbs?(?:-section)?|nav(?:bar|igation)?|(?:page-|site-)?footer|site-header|page-metadata|toc(?:-macro)?|table[-_]of[-_]contents|skip-link|headerlink|page-header-icon|expand-control-icon|properties)$/i;

/** Confluence appends these to a page; their heading has the id. */
const isAppendix = (element: Element) =>
  findAll(element, 'h2').some(({ attributes }) => /^(attachments|comments)$/.test(attributes.id ?? ''));

function isFurniture(element: Element): boolean {
  const { name, attributes } = element;
  if (name === 'footer' || FURNITURE_ROLES.has(attributes.role ?? '')) return true;
  // A heading's id is made from its words, and the classes of the body describe the whole page.
  if (/^(h\d|html|body|main)$/.test(name)) return false;
  const names = `${attributes.id ?? ''} ${attributes.class ?? ''}`.split(/\s+/);
  return names.some((one) => FURNITURE_NAME.test(one)) || (names.includes('pageSection') && isAppendix(element));
}

export function readHtml(source: string): Content {
  const { frontMatter, body } = splitFrontMatter(source);
  const root = parseMarkup(body.replace(/<(?=!(?:here|channel|everyone)\b)/g, '&lt;'));
  const [title] = findAll(root, 'title').map((element) => tidy(textIn(element)));
  removeHidden(root, isFurniture);
  return { title: title || undefined, frontMatter, blocks: htmlBlocks(root) };
}
