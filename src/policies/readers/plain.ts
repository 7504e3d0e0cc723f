import type { Block, Link } from './blocks.ts';

/** One line, without the soft hyphens and zero-width spaces that would split a word for search. */
export const tidy = (text: string): string =>
  text
    .replace(/[\u00AD\u200B\u2060\uFEFF]/g, '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();

export const textOf = (block: Block): string =>
  block.kind === 'table' ? [block.header, ...block.rows].map((row) => row.join(' ')).join('\n') : block.text;

/** Cuts between words, so that no part of a figure is left to be read as the whole. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, text.lastIndexOf(' ', length - 1) + 1)}…`;
}

const LONGEST_URL = 2000;

/** A link is kept only if it leads somewhere from Slack. */
export const linkTo = (url: string | undefined, text: string): Link[] =>
  url && url.length <= LONGEST_URL && tidy(text) && /^(https?:\/\/|mailto:)\S+$/i.test(url.trim())
    ? [{ text: tidy(text), url: url.trim() }]
    : [];

export const withLinks = (block: Block, links: Link[]): Block => (links.length ? { ...block, links } : block);

/** Short, with words in it, and not punctuated like a sentence. */
export const couldBeHeading = (text: string): boolean =>
  text.length <= 100 && text.split(' ').length <= 14 && /\p{L}{2}/u.test(text) && !/[.,;!]["”’)]?$/.test(text);

/** 2 for "4.1 Hotels", and 0 for a line without a section number. */
export const sectionDepth = (text: string): number =>
  /^(?:§ ?\d{1,4}|\d{1,2})(?:\.\d{1,4})*(?=[.)]? +[\p{Lu}“"])/u.exec(text)?.[0].split('.').length ?? 0;

const LIST_MARKER =
  /^(?:([•◦▪▫■□●○‣⁃·➢►✓\uF000-\uF8FF]) *|([-*+–]) +|(\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})\.) +)(?=\S)/;

/** Separates a bullet or number that was typed as text from the item that it opens. */
export function splitMarker(line: string): { marker: string; text: string } | undefined {
  const match = LIST_MARKER.exec(line);
  return match ? { marker: match[3] ?? '-', text: line.slice(match[0].length) } : undefined;
}

const ROMAN_UNITS = ['', 'i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix'];

/** Writes a list number in the style that HTML's `type` attribute names: a, A, i, I or 1. */
export function numeral(n: number, style = '1'): string {
  if (n < 1 || n > 49 || !/^[ai]$/i.test(style)) return String(n);
  const roman = `${n >= 40 ? 'xl' : 'x'.repeat(n / 10)}${ROMAN_UNITS[n % 10]}`;
  const lower = /a/i.test(style) ? String.fromCharCode(97 + ((n - 1) % 26)).repeat(Math.ceil(n / 26)) : roman;
  return /[AI]/.test(style) ? lower.toUpperCase() : lower;
}

export const isAllCaps = (text: string): boolean => /\p{Lu}{3}/u.test(text) && !/\p{Ll}/u.test(text);
