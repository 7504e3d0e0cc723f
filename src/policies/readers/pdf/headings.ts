import { unique } from '../../../support/lists.ts';
import { hasPageLeader } from '../contents-lists.ts';
import { couldBeHeading, isAllCaps, sectionDepth } from '../plain.ts';
import type { Line } from './lines.ts';
import { itemIn } from './paragraphs.ts';

const APPENDIX = /^(?:appendix|annex|exhibit|schedule) [A-Z\d]\b/i;

export interface Paragraph {
  text: string;
  first: Line;
  lines: Line[];
}

function isHeading(
  { text, first, lines }: Paragraph,
  [before, next]: (Paragraph | undefined)[],
  bodySize: number,
): boolean {
  if (lines.length > 5 || text.length > 160 || !/\p{L}{2}/u.test(text) || hasPageLeader(text)) return false;
  if (itemIn(first)?.marker === '-' || first.size < bodySize * 0.9) return false;
  const depth = sectionDepth(text);
  const isBold = lines.every((line) => line.isBold);
  if (first.size > bodySize * 1.12) return depth > 0 || isBold || !/[.,;]$/.test(text);
  if (isBold)
    return couldBeHeading(text) || (depth > 0 && (!text.endsWith('.') || text.startsWith('§') || text.length < 50));
  if (!couldBeHeading(text) || text.endsWith(':') || !next) return false;
  // In plain type, a numbered line is a heading only if it stands in prose, not among the items of a list.
  const leadsProse = !itemIn(next.first) && [before, next].every((other) => sectionDepth(other?.text ?? '') !== depth);
  return depth > 1
    ? leadsProse
    : (isAllCaps(text) && !/\d$/.test(text)) || (depth === 1 && leadsProse && text.length < 40 && /^\d+\./.test(text));
}

/** Gives each heading its level: by its section number where it has one, and otherwise by its type. */
export function headingLevels(paragraphs: Paragraph[], bodySize: number): Map<Paragraph, number> {
  const headings = paragraphs.filter((paragraph, index) =>
    isHeading(paragraph, [paragraphs[index - 1], paragraphs[index + 1]], bodySize),
  );
  const weightOf = ({ first, text }: Paragraph) =>
    first.size * 4 + (first.isBold ? 1 : 0) + (isAllCaps(text) && first.size <= bodySize ? 0.5 : 0);
  // The several sizes of a cover page must not push every real heading down.
  const hasCover =
    (paragraphs.at(-1)?.first.page ?? 0) > 3 &&
    paragraphs.filter(({ first }) => first.page === 1).length < 12 &&
    !paragraphs.some(({ first, lines }) => first.page === 1 && lines.length > 2 && first.size <= bodySize);
  const numbered = headings.filter(({ text }) => sectionDepth(text));
  const topDepth = numbered.reduce((least, { text }) => Math.min(least, sectionDepth(text)), 9);
  const top = numbered.find(({ text }) => sectionDepth(text) === topDepth);
  // Nor must a foreword or an appendix, set larger than the numbered sections, become their parent.
  const [from, to] = [numbered[0], numbered.at(-1)].map((heading) => (heading ? headings.indexOf(heading) : -1));
  const ranked = headings.filter((heading, at) => {
    if (hasCover && heading.first.page === 1) return false;
    if (!top || weightOf(heading) <= weightOf(top)) return true;
    return !sectionDepth(heading.text) && (at === 0 || (at > (from ?? 0) && at < (to ?? 0)));
  });
  const weights = unique(ranked.map(weightOf));
  const rankOf = (heading: Paragraph) => 1 + weights.filter((weight) => weight > weightOf(heading)).length;

  let section: { weight: number; level: number } | undefined;
  return new Map(
    headings.map((heading) => {
      const depth = top && APPENDIX.test(heading.text) ? topDepth : sectionDepth(heading.text);
      if (top && depth) section = { weight: weightOf(heading), level: rankOf(top) + depth - topDepth };
      else if (section && weightOf(heading) > section.weight) section = undefined;
      const isPeer = !depth && section && top && weightOf(heading) === weightOf(top);
      return [heading, section && !isPeer ? section.level + (depth ? 0 : 1) : rankOf(heading)];
    }),
  );
}
