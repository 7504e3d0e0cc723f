import { readFileSync } from 'node:fs';
import { closest } from 'fastest-levenshtein';
import { InputError, messageOf } from './errors.ts';

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Rounded, with commas. `toLocaleString` would cost each command 15 ms of loading. */
export const whole = (n: number): string => String(Math.round(n)).replace(/\B(?=(\d{3}){1,6}$)/g, ',');

export const count = (n: number, noun: string, plural = `${noun}s`): string => `${whole(n)} ${n === 1 ? noun : plural}`;

export const percent = (share: number | null, digits = 0): string =>
  share === null ? '–' : `${(share * 100).toFixed(digits)}%`;

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const duration = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

/** Equal for two wordings that differ only in case, spacing and punctuation. */
export const wordingKey = (text: string): string =>
  text
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** One spelling for a key or a column's name: "Worker type" and "worker-type" are `worker_type`. */
export const keyName = (written: string): string =>
  written
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

export const didYouMean = (given: string, known: readonly string[]): string =>
  known.length ? ` Did you mean "${closest(given, known)}"?` : '';

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

export function readTextFile(path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const cause = error instanceof TypeError ? 'it is not UTF-8 text. Save it as UTF-8.' : messageOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}`);
  }
}

/** Whether an English sentence denies or forbids something. */
export const isNegative = (text: string): boolean =>
  /\b(not|no|never|cannot|nobody|none|prohibited|forbidden|banned|ineligible|excluded)\b|n['’]t\b/i.test(text);
