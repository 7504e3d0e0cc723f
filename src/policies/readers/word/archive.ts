import { unzipSync } from 'fflate';
import { groupBy } from '../../../support/lists.ts';
import { UnreadableFile } from '../blocks.ts';
import { childrenOf, type Element, parseMarkup } from '../markup.ts';

const MAX_UNZIPPED_MEGABYTES = 50;
const DAMAGED = 'it is damaged or is not a Word file. Open it in Word and save it again as .docx';
const PART = /^word\/(?:_rels\/)?(document|styles|numbering|footnotes|endnotes)\d*\.xml(\.rels)?$/;

/** Word wraps an encrypted file in the same container as the old .doc format. */
const isCompoundFile = (bytes: Uint8Array) => Buffer.from(bytes.subarray(0, 4)).toString('hex') === 'd0cf11e0';

function unzipText(bytes: Uint8Array): [string, string][] {
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!PART.test(name)) return false;
      size += originalSize;
      if (size <= MAX_UNZIPPED_MEGABYTES * 2 ** 20) return true;
      throw new UnreadableFile(`its text unzips to more than the limit of ${MAX_UNZIPPED_MEGABYTES} MB`);
    },
  });
  return Object.entries(files).map(([path, data]) => [path, new TextDecoder('utf-8', { fatal: true }).decode(data)]);
}

/** The root element of each part that holds text or says how to read it, by name: `document`, `document.rels`… */
export function openArchive(bytes: Uint8Array): Map<string, Element | undefined> {
  if (isCompoundFile(bytes)) {
    throw new UnreadableFile('it has a password, or is an old .doc file. Save a copy as .docx without a password');
  }
  const parts = new Map<string, Element | undefined>();
  try {
    for (const [path, xml] of unzipText(bytes)) {
      const name = path.replace(PART, '$1$2');
      // The parser forgives a missing end, and half a policy must not pass for the whole.
      if (name === 'document' && !xml.trimEnd().endsWith('</w:document>')) throw new UnreadableFile(DAMAGED);
      parts.set(name, childrenOf(parseMarkup(xml, { xml: true }))[0]);
    }
  } catch (error) {
    throw error instanceof UnreadableFile ? error : new UnreadableFile(DAMAGED, { cause: error });
  }
  if (!parts.has('document')) throw new UnreadableFile(DAMAGED);
  return parts;
}

const FEW_CHILDREN = 50;
const childrenByName = new WeakMap<Element, Map<string, Element[]>>();

/** The first child of that name. A style is consulted for every run that uses it, so a large element is indexed. */
export function child(parent: Element | undefined, name: string): Element | undefined {
  if (!parent || parent.children.length <= FEW_CHILDREN) {
    return parent?.children.find((node): node is Element => typeof node !== 'string' && node.name === name);
  }
  const index = childrenByName.get(parent) ?? groupBy(childrenOf(parent), (element) => element.name);
  childrenByName.set(parent, index);
  return index.get(name)?.[0];
}

/** A setting is read again for each paragraph that inherits it, and no real one is this long. */
const LONGEST_SETTING = 255;

/** Word writes a setting as `<w:name w:val="…"/>`, and leaves the value out to mean "on". */
export function setting(parent: Element | undefined, name: string): string | undefined {
  const element = child(parent, name);
  return element && (element.attributes['w:val']?.slice(0, LONGEST_SETTING) ?? 'true');
}

export const isOn = (value: string | undefined): boolean => value !== undefined && !/^(0|false|off)$/.test(value);

export const indexBy = (parent: Element | undefined, name: string, key: string): Map<string | undefined, Element> =>
  new Map(
    childrenOf(parent)
      .filter((element) => element.name === name)
      .map((element) => [element.attributes[key], element]),
  );
