import { groupBy } from '../../../support/lists.ts';
import { hasPageLeader } from '../contents-lists.ts';
import { sectionDepth, splitMarker } from '../plain.ts';
import { commonest } from './geometry.ts';
import type { Join, Line } from './lines.ts';

export interface Measure {
  bodySize: number;
  /** From one baseline of a paragraph to the next, as a share of the font size. */
  leading: number;
  rightEdge: (line: Line) => number;
}

export function measure(lines: Line[]): Measure {
  const bodySize = commonest(
    lines,
    ({ size }) => size,
    ({ text }) => text.length,
  );
  // Lines that carry on in lower case show how far apart those of one paragraph are.
  const steps = lines.flatMap((line, index) => {
    const step = (line.y - (lines[index - 1]?.y ?? line.y)) / line.size;
    return step > 0.8 && step < 2.6 && /^\p{Ll}{2}/u.test(line.text) ? Math.round(step * 20) / 20 : [];
  });
  const pages = groupBy(lines, ({ page }) => page);
  const rightEdge = (line: Line) =>
    (pages.get(line.page) ?? []).reduce(
      (edge, { left, right }) => (left < line.right ? Math.max(edge, right) : edge),
      0,
    );
  return { bodySize, leading: commonest(steps, (step) => step) || 1.25, rightEdge };
}

/** Word sets its second level of bullets as the letter o. */
export const itemIn = ({ text, hang, left, size }: Line): ReturnType<typeof splitMarker> =>
  splitMarker(hang - left > size ? text.replace(/^o /, '• ') : text);

const endsSentence = (text: string) => /[.!?:;]["”’)]?$/.test(text.slice(-2));

/** Whether `line` carries on the paragraph that `open` holds so far. */
export function continues(open: Line[], line: Line, { leading, rightEdge, bodySize }: Measure): boolean {
  const [first] = open;
  const last = open.at(-1);
  if (!first || !last || hasPageLeader(last.text)) return false;
  const readsOn = /^\p{Ll}/u.test(line.text) && !endsSentence(last.text);
  if (Math.abs(last.size - line.size) > (readsOn ? 1.5 : 0.5)) return false;
  if (last.page !== line.page) return false;
  const step = (line.y - last.y) / line.size;
  if (step < 0) return readsOn;
  if (
    step >
    Math.max(leading * 1.15, line.size > bodySize * 1.4 && line.page === 1 ? 2.2 : 0, line.size > bodySize ? 1.4 : 0)
  )
    return false;

  // Had the next word fitted on the line above, it would be there.
  const nextWord = line.hang > line.left ? line.hang - line.left : line.right - line.left;
  const wasFull = last.right + nextWord + line.size > rightEdge(last);
  const item = itemIn(line);
  if (item || (sectionDepth(line.text) > 1 && !last.text.endsWith('ection'))) {
    const isTabbed = line.hang - line.left > line.size * (0.6 * (item?.marker.length ?? 99) + 0.3);
    const isSibling = itemIn(first) && Math.abs(line.left - first.left) < line.size;
    const isMidSentence = wasFull && !endsSentence(last.text) && !/; (?:and|or)$/.test(last.text.slice(-6));
    return (
      item?.marker !== '-' && isMidSentence && !isTabbed && !isSibling && last.isBold === line.isBold && !line.isBold
    );
  }
  if (readsOn) return true;
  if (last.isBold !== line.isBold && !(wasFull && (line.startsBold || open.length > 1) && !endsSentence(last.text)))
    return false;
  const isCentred = Math.abs(last.left + last.right - line.left - line.right) < line.size && last.left !== line.left;
  if (line.size > bodySize * 1.1 || (line.isBold && isCentred)) return !endsSentence(last.text);
  const isIndented = line.left - last.left > line.size && !(open.length === 1 && itemIn(first));
  const leavesItem = itemIn(first) && line.left < first.left + 1 && endsSentence(last.text) && open.length === 1;
  return wasFull && !leavesItem && !(isIndented && endsSentence(last.text));
}

/**
 * A paragraph is cut at the end of a page, so that each part cites its own, but a sentence is not.
 * Returns the texts of both parts once the second has handed back the end of the sentence.
 */
export function finishSentence(before: string, after: string, join: Join): [string, string] {
  if (endsSentence(before) || !/^\p{Ll}/u.test(after) || splitMarker(after)) return [before, after];
  const end = /(?<=\p{L}{2}|[\d)])[.!?]["”’)]?(?= \p{Lu})/u.exec(after);
  const cut = end ? end.index + end[0].length : after.length;
  return [join([before, after.slice(0, cut)]), after.slice(cut).trim()];
}
