import { once } from '../../support/lists.ts';
import { readPackageFile } from '../../support/package.ts';
import { phraseOf } from './terms.ts';

export interface GlossaryEntry {
  /** The plain name of what the entry is about. */
  topic: string;
  /** What to search for, as written, best first. */
  finds: string[];
}

/** Entries by the phrase that calls them up. */
export type Glossary = Map<string, GlossaryEntry[]>;

const termsIn = (list: string) =>
  list
    .split(',')
    .map((term) => term.trim())
    .filter(Boolean);

/** `a, b, c` are equivalents. In `a, b => c, d` the left finds the right. */
export function parseGlossaryLine(line: string): { from: string[]; finds: string[] } | undefined {
  const [left = '', right, ...extra] = line.split('=>');
  const from = termsIn(left);
  const finds = right === undefined ? from : termsIn(right);
  const enough = right === undefined ? from.length > 1 : from.length > 0 && finds.length > 0;
  return enough && !extra.length ? { from, finds } : undefined;
}

export function parseGlossary(lines: readonly string[]): Glossary {
  const glossary: Glossary = new Map();
  for (const line of lines) {
    const parsed = line.startsWith('#') ? undefined : parseGlossaryLine(line);
    if (!parsed) continue;
    const entry = { topic: parsed.finds[0] ?? '', finds: parsed.finds };
    for (const phrase of new Set(parsed.from.map(phraseOf)))
      glossary.set(phrase, [...(glossary.get(phrase) ?? []), entry]);
  }
  return glossary;
}

export const generalGlossary = once(() => parseGlossary(readPackageFile('assets/glossary.txt').split(/\r?\n/)));
