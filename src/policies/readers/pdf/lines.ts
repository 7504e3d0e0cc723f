import type { Link } from '../blocks.ts';
import { linkTo, tidy } from '../plain.ts';
import { commonest, type TextRun } from './geometry.ts';

/** Gaps, as a share of the font size. */
const WORD_GAP = 0.12;
const COLUMN_GAP = 0.9;
/** On a page whose spaces are drawn, a smaller gap without one already divides cells. */
const BARE_COLUMN_GAP = 0.55;

export interface Segment {
  text: string;
  left: number;
  right: number;
}

export interface Line extends Segment {
  page: number;
  y: number;
  size: number;
  isBold: boolean;
  startsBold: boolean;
  isArtifact: boolean;
  /** Where the second word starts, which is where the lines of a list item hang. */
  hang: number;
  /** The stretches between wide gaps, which may be the cells of a table. */
  segments: Segment[];
  links: Link[];
}

export type Join = (texts: string[]) => string;

const clean = (text: string) =>
  tidy(
    text
      .replace(/\u00AD *$/, '-')
      .replace(/[\uFB00-\uFB06]/g, (ligature) => ligature.normalize('NFKC'))
      .replace(/[\p{Cc}\uFFFF]/gu, ' '),
  );

function toLine(all: TextRun[], page: number, drawsSpaces: boolean): Line {
  const words = all.filter((run) => run.text !== ' ');
  const y = commonest(
    words,
    (run) => run.y,
    (run) => run.text.length * run.size,
  );
  const size =
    words.reduce((largest, run) => (/[\p{L}\p{N}]/u.test(run.text) ? Math.max(largest, run.size) : largest), 0) ||
    (words[0]?.size ?? 0);
  const segments: Segment[] = [];
  const links: Link[] = [];
  let previous: TextRun | undefined;
  let spaced = false;
  let hang: number | undefined;
  for (const run of all.sort((a, b) => a.left - b.left)) {
    spaced ||= run.text === ' ';
    // Text drawn twice, slightly apart, is a shadow or a home-made bold.
    if (run.text === ' ' || (run.text === previous?.text && run.left - previous.left < size * 0.1)) continue;
    const gap = (run.left - (previous?.right ?? 0)) / size;
    // A raised digit must not become part of the amount before it.
    const isRaised = y - run.y > size * 0.15 && run.size < size * 0.9;
    const space = gap > WORD_GAP || (spaced && gap > 0.03) ? ' ' : '';
    const text = space + (isRaised ? run.text.replace(/^\d+/, '[$&]') : run.text);
    const open = segments.at(-1);
    if (open && gap < (drawsSpaces && !spaced ? BARE_COLUMN_GAP : COLUMN_GAP))
      Object.assign(open, { text: open.text + text, right: run.right });
    else segments.push({ text, left: run.left, right: run.right });
    if (previous && space) hang ??= run.left;
    if (run.url)
      links.push({ url: run.url, text: (run.url === previous?.url ? (links.pop()?.text ?? '') : '') + text });
    previous = run;
    spaced = run.text.endsWith(' ');
  }
  for (const segment of segments) segment.text = clean(segment.text);
  const lettered = words.filter((run) => /\p{L}/u.test(run.text));
  const left = segments[0]?.left ?? 0;
  return {
    text: tidy(segments.map(({ text }) => text).join(' ')),
    left,
    right: segments.at(-1)?.right ?? 0,
    page,
    y,
    size: Math.round(size * 2) / 2,
    isBold: (lettered.length ? lettered : words).every((run) => run.isBold),
    startsBold: lettered[0]?.isBold === true,
    isArtifact: words.every((run) => run.isArtifact),
    hang: hang ?? left,
    segments,
    links: links.flatMap(({ url, text }) => linkTo(url, clean(text))),
  };
}

/** Gathers the runs that share a baseline, from the top down. */
export function toLines(runs: TextRun[], page: number): Line[] {
  const groups: { y: number; size: number; runs: TextRun[] }[] = [];
  for (const run of runs.toSorted((a, b) => a.y - b.y)) {
    const group = groups.at(-1);
    if (group && run.y - group.y < Math.max(run.size, group.size) * 0.5) {
      group.runs.push(run);
      if (run.size > group.size && run.text !== ' ') Object.assign(group, { y: run.y, size: run.size });
    } else groups.push({ y: run.y, size: run.size, runs: [run] });
  }
  const drawsSpaces = runs.some(({ text }) => text.endsWith(' '));
  return groups.map((group) => toLine(group.runs, page, drawsSpaces)).filter((line) => line.text);
}

/** After a dash, or a slash in an address, the next line follows without a space. */
const runsOn = (text: string) =>
  /\S[-–—]$/.test(text) || (text.endsWith('/') && Boolean(text.slice(0, -1).split(/\s/).at(-1)?.includes('//')));

/** Returns a function that joins wrapped lines. The document's own spelling decides whether a hyphen stays. */
export function lineJoiner(lines: Line[]): Join {
  const words = new Set(lines.flatMap(({ text }) => text.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? []));
  const breakIn = (text: string, next = '') => {
    const head = /(?<!\p{L})(\p{L}+)[-‐]$/u.exec(text.slice(-40))?.[1];
    const tail = /^\p{L}+/u.exec(next)?.[0];
    return head && tail ? [head.toLowerCase(), tail.toLowerCase()] : undefined;
  };
  const breaks = lines
    .map(({ text }, index) => breakIn(text, lines[index + 1]?.text))
    .filter((pair) => pair !== undefined);
  const seenAs = (glue: string) => breaks.filter((pair) => words.has(pair.join(glue))).length;
  // Word processors seldom break words, so in most files a hyphen at the end of a line belongs there.
  const keepsHyphens = seenAs('-') > seenAs('');

  function mend(text: string, next: string | undefined): string {
    const pair = breakIn(text, next);
    if (!pair) return runsOn(text.slice(-200)) ? text : `${text} `;
    if (words.has(pair.join('-'))) return text;
    if (words.has(pair.join(''))) return text.slice(0, -1);
    if (pair[1] === 'and' || pair[1] === 'or') return `${text} `;
    const isCompound = COMPOUND_HEAD.test(pair[0] ?? '') || /^\p{Lu}\p{Ll}/u.test(next ?? '');
    return keepsHyphens || isCompound ? text : text.slice(0, -1);
  }
  return (texts) =>
    texts.map((text, index) => (index < texts.length - 1 ? mend(text, texts[index + 1]) : text)).join('');
}

const COMPOUND_HEAD = /^(?:non|self|part|full|half|long|short|third|well|cross|one|two|three|twenty|thirty)$/;
