import * as z from 'zod';
import { once, unique } from '../support/lists.ts';
import { readPackageFile } from '../support/package.ts';
import { wordingKey } from '../support/text.ts';

const LONGEST_NAME_IN_WORDS = 5;
const CONTEXT_WORDS = 6;

const wordsOf = (text: string) =>
  text
    .normalize('NFD')
    .replace(/[\p{M}.]/gu, '')
    .match(/\p{L}+/gu) ?? [];

/** `US` is a country and `us` is not, so two capitals keep their case. */
const keyOf = (name: string) => (/^[A-Z]{2}$/.test(name) ? name : name.toLowerCase());

const gazetteer = once(() => {
  const names = new Map<string, string>();
  const codes = new Map<string, string>();
  const common: string[] = [];
  for (const [, code = '', list = ''] of readPackageFile('assets/places.txt').matchAll(/^([A-Z]{2}): (.+)$/gm)) {
    const terms = list.split(', ');
    names.set(code, terms[0]?.replace('!', '') ?? code);
    if (terms.length > 2) common.push(code);
    for (const term of terms) if (!term.startsWith('!')) codes.set(keyOf(wordsOf(term).join(' ')), code);
  }
  const firstWords = new Set([...codes.keys()].map((name) => name.split(' ')[0]?.toLowerCase()));
  return { names, codes, common, firstWords };
});

export const countryName = (code: string): string => gazetteer().names.get(code) ?? code;

/** Those that the gazetteer knows cities in, by name. */
export const commonCountries = (): string[] =>
  gazetteer().common.toSorted((a, b) => (countryName(a) < countryName(b) ? -1 : 1));

export interface PlaceMention {
  country: string;
  /** As the text has it. */
  name: string;
  /** The words on either side, in lower case, with `_` for the place itself. */
  context: string;
}

export function placesIn(text: string): PlaceMention[] {
  const words = wordsOf(text);
  const { codes, firstWords } = gazetteer();
  const found: PlaceMention[] = [];
  for (let start = 0; start < words.length; start++) {
    if (!firstWords.has(words[start]?.toLowerCase())) continue;
    for (let length = Math.min(LONGEST_NAME_IN_WORDS, words.length - start); length > 0; length--) {
      const name = words.slice(start, start + length).join(' ');
      const country = codes.get(name) ?? codes.get(name.toLowerCase());
      if (!country) continue;
      const context = [...words.slice(Math.max(0, start - CONTEXT_WORDS), start), '_', words[start + length] ?? ''];
      found.push({ country, name, context: context.join(' ').toLowerCase() });
      start += length - 1;
      break;
    }
  }
  return found;
}

const BESIDE_A_PLACE = /\b(outside|near|except|than|apart|besides|not in|from)\b/i;

/** The place that a question is plainly about, if it names just one. */
export function onlyPlaceIn(question: string): string | undefined {
  const [name, ...others] = unique(placesIn(question).map((place) => wordingKey(place.name)));
  return others.length || BESIDE_A_PLACE.test(question) ? undefined : name;
}

export const countriesIn = (text: string): string[] => unique(placesIn(text).map(({ country }) => country));

/** The ISO code for a value that is meant to be a country: `de`, `UK`, `Germany`, `Berlin, Germany`. */
export function countryCode(value: string): string | undefined {
  const { names } = gazetteer();
  const text = value.trim().toUpperCase();
  if (names.has(text)) return text;
  return [...names].find(([, name]) => name.toUpperCase() === text)?.[0] ?? countriesIn(value).at(-1);
}

export const countrySchema = z.string().transform((text, context) => {
  const code = countryCode(text);
  if (!code)
    context.addIssue({ code: 'custom', message: `"${text}" is not a country. Use its name or code, such as DE.` });
  return code ?? z.NEVER;
});
