import { type Element, findAll, textIn } from './markup.ts';

const UNSEEN_TAGS = new Set(
  'title script style template noscript iframe object svg canvas video audio select textarea nav del s strike'.split(
    ' ',
  ),
);

const HIDING_STYLE =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?![.\d])|text-decoration(?:-line)?\s*:\s*line-through)/i;

/** Classes that hide an element by convention, in a style sheet that an export links to or leaves out. */
const HIDING_CLASSES = ['.hidden', '.d-none', '.sr-only', '.visually-hidden'];

/** The plain selectors (`.draft`, `p.draft`, `#notes`) that the page's own style sheets hide on every screen. */
function hidingSelectors(root: Element): Set<string> {
  const selectors = new Set(HIDING_CLASSES);
  const css = findAll(root, 'style')
    .filter(({ attributes }) => attributes.media !== 'print')
    .map(textIn)
    .join('')
    .replace(/\/\*[\s\S]*?(?:\*\/|$)/g, '');
  const open: string[] = [];
  for (const [, text = '', brace] of css.matchAll(/([^{}]*)([{}]|$)/g)) {
    if (brace === '{') {
      open.push(text.slice(text.lastIndexOf(';') + 1));
      continue;
    }
    const rule = open.pop();
    if (rule && !open.length && HIDING_STYLE.test(text)) for (const one of rule.split(',')) selectors.add(one.trim());
  }
  return selectors;
}

/** Removes what a reader of the page would not see or would see struck out, and whatever else `isNoise` picks. */
export function removeHidden(root: Element, isNoise: (element: Element) => boolean = () => false): void {
  const selectors = hidingSelectors(root);

  function isHidden({ name, attributes }: Element): boolean {
    const { id, style, hidden, class: classes } = attributes;
    if (UNSEEN_TAGS.has(name) || hidden !== undefined || attributes['aria-hidden'] === 'true') return true;
    if (style && HIDING_STYLE.test(style)) return true;
    if (!id && !classes) return false;
    const own = [`#${id}`, ...(classes ?? '').split(/\s+/).map((one) => `.${one}`)];
    return own.some((selector) => selectors.has(selector) || selectors.has(name + selector));
  }

  function prune(element: Element) {
    element.children = element.children.filter((child) => {
      if (typeof child === 'string') return true;
      if (!isHidden(child) && !isNoise(child)) {
        prune(child);
        return true;
      }
      // A hidden cell stays, empty, so that its neighbours keep their columns.
      child.children = [];
      return child.name === 'td' || child.name === 'th';
    });
  }
  prune(root);
}
