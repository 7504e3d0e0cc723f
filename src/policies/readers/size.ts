import { whole } from '../../support/text.ts';
import { type Link, UnreadableFile } from './blocks.ts';

/** In characters. A policy of 124 pages comes to under 400,000. */
const MAX_EXPANDED_SIZE = 20_000_000;

/** What a table cell counts for besides its text, since even an empty one takes memory. */
export const CELL_SIZE = 20;

/** Adds to the size of one document, and throws once that passes the limit. */
export type Meter = (characters: number) => void;

export function sizeMeter(): Meter {
  let size = 0;
  return (characters) => {
    size += characters;
    if (size <= MAX_EXPANDED_SIZE) return;
    throw new UnreadableFile(
      `it expands to more than the limit of ${whole(MAX_EXPANDED_SIZE)} characters, counting merged cells, headings and links each time they repeat. Split it, or simplify its tables`,
    );
  };
}

export const sizeOfLinks = (links: Link[]): number =>
  links.reduce((size, { text, url }) => size + text.length + url.length, 0);
