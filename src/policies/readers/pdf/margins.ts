import { groupBy } from '../../../support/lists.ts';
import type { Line } from './lines.ts';

/** The share of the page's height, at top and bottom, in which headers and footers are looked for. */
const MARGIN = 0.13;
const MAX_MARGIN_LINES = 3;

const BARE_PAGE_NUMBER = /^[-–—[( ]*(\d{1,4}|[ivx]{1,5})[-–—\]) ]*$/;
const PAGE_PHRASE = /\b(?:page|p\.) ?\d+(?: ?(?:of|\/) ?\d+)?|^\d+ ?(?:of|\/) ?\d+$/gi;

/** The outermost lines at one edge of a page, if a gap sets them apart from the body. */
function setApart(lines: Line[], inMargin: (line: Line) => boolean): Line[] {
  const outer = lines.slice(0, MAX_MARGIN_LINES).filter(inMargin);
  const last = outer.findLastIndex((line, index) => {
    const inner = lines[index + 1];
    if (!inner) return true;
    const gap = Math.abs(inner.y - line.y) / line.size;
    const isTableRow = line.segments.length > 1 && inner.segments.length > 1 && gap < 3;
    return !isTableRow && gap > (BARE_PAGE_NUMBER.test(line.text) ? 1.3 : 1.7);
  });
  return outer.slice(0, last + 1);
}

/** The line without its page number. Other figures stay, so "Cap: 180" and "Cap: 200" never look alike. */
function keyOf({ segments, page }: Line): string {
  const fromPage = (number: string) => `#${Number(number) - page}`;
  return segments
    .map(({ text }) => text.replace(PAGE_PHRASE, '#').replace(/^\d+(?=$| [|·•–—-] )|(?<= [|·•–—-] )\d+$/, fromPage))
    .join(' ');
}

/** Picks out running headers, footers and page numbers. */
export function marginLines(pages: { height: number; lines: Line[] }[], bodySize: number): Set<Line> {
  const candidates = pages.flatMap(({ height, lines }) => {
    const sorted = lines.toSorted((a, b) => a.y - b.y);
    return [
      ...setApart(sorted, ({ y }) => y < height * MARGIN),
      ...setApart(sorted.toReversed(), ({ y }) => y > height * (1 - MARGIN)),
    ];
  });
  const isPageNumber = (line: Line) => {
    const number = BARE_PAGE_NUMBER.exec(line.text)?.[1];
    return number === undefined ? keyOf(line) === '#' : !(Number(number) > line.page + 2);
  };
  const found = new Set(candidates.filter((line) => line.isArtifact || isPageNumber(line)));
  for (const [key, repeats] of groupBy(candidates, keyOf)) {
    const [first] = repeats;
    const inPlace = repeats.filter(({ y }) => Math.abs(y - (first?.y ?? 0)) < 4).length;
    if (!first || inPlace < Math.max(2, Math.min(pages.length * 0.4, 5))) continue;
    // A title or a sentence that every page repeats may still be content, so a long file keeps it once and a short one always.
    const mayBeContent =
      !key.includes('#') && (first.size > bodySize || (first.size === bodySize && key.endsWith('.')));
    if (mayBeContent && pages.length < 5) continue;
    for (const line of repeats.slice(mayBeContent ? 1 : 0)) found.add(line);
  }
  // On a full page, a footnote may leave no gap above the page number.
  const placeOf = (line: Line) => `${Math.round(line.y)} ${keyOf(line)}`;
  const numberPlaces = new Set([...found].map(placeOf).filter((place) => place.includes('#')));
  for (const line of pages.flatMap(({ lines }) => lines)) if (numberPlaces.has(placeOf(line))) found.add(line);
  return found;
}
