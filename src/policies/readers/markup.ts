import { Parser } from 'htmlparser2';
import { UnreadableFile } from './blocks.ts';

export const MAX_NESTING = 200;

export interface Element {
  name: string;
  attributes: Record<string, string>;
  children: Node[];
}

export type Node = Element | string;

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new UnreadableFile(`it is nested more than ${MAX_NESTING} levels deep`);
}

/** Parses HTML or XML into elements and text. The depth limit makes it safe to walk the result by recursion. */
export function parseMarkup(source: string, { xml = false } = {}): Element {
  const root: Element = { name: '', attributes: {}, children: [] };
  const open = [root];
  const handler = {
    onopentag(name: string, attributes: Record<string, string>) {
      checkNesting(open.length);
      const element = { name, attributes, children: [] };
      open.at(-1)?.children.push(element);
      open.push(element);
    },
    onclosetag: () => open.length > 1 && open.pop(),
    ontext: (text: string) => open.at(-1)?.children.push(text),
  };
  new Parser(handler, { xmlMode: xml }).end(source);
  return root;
}

export const childrenOf = (element: Element | undefined): Element[] =>
  element?.children.filter((node) => typeof node !== 'string') ?? [];

/** The outermost elements of that name, at any depth. */
export function findAll(element: Element | undefined, name: string, found: Element[] = []): Element[] {
  for (const node of element?.children ?? []) {
    if (typeof node === 'string') continue;
    if (node.name === name) found.push(node);
    else findAll(node, name, found);
  }
  return found;
}

export const textIn = (node: Node): string => (typeof node === 'string' ? node : node.children.map(textIn).join(''));
