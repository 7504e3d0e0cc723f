import { appliesTo, isForOthers } from '../../policies/scope.ts';
import type { Concept } from '../../policies/search/query.ts';
import { phraseOf } from '../../policies/search/terms.ts';
import { type Excerpt, excerptsOf, isListItem, rowLabel } from '../../policies/sentences.ts';
import type { SearchResult } from '../../policies/shelf.ts';
import type { Hit, Passage, Subject } from '../../policies/types.ts';
import { figuresIn } from '../../support/figures.ts';
import { memoize, sum } from '../../support/lists.ts';
import type { Evidence } from '../citations.ts';

const HITS_CONSIDERED = 8;
const QUOTE_CHARS = 520;
const LIST_CHARS = 800;
const HEADING_SHARE = 0.5;
const RANK_SHARE = 1.5;
const CLOSE_ENOUGH = 0.45;
const FIGURE_BONUS = 0.12;
const CLOSE_SYNONYM = 0.75;
const HEADING_CREDIT = 0.2;
const SCORE_CREDIT = 0.12;
/** A word that the handbook never uses counts against every passage, and more so if it is a workplace term. */
const UNKNOWN_RARITY = { term: 0.85, other: 0.4 };

const ASKS_FOR_FIGURE =
  /\b(how (much|many|long|big|often|soon|far)|when|caps?|limits?|max\w*|min\w*|rate|amount|allowance|budget|deadline|notice)\b/i;

export interface Choice extends Evidence {
  passage: Hit;
  score: number;
  /** The share of the question that the passage holds, plus credit for its search score and for what its headings name. */
  relevance: number;
}

const padded = memoize(5000, (text) => ` ${phraseOf(text)} `);
const hasMeasure = memoize(5000, (text) => figuresIn(text).some(({ unit }) => unit || text.startsWith('|')));
const importance = ({ weight, wordings, topic }: Concept) =>
  weight * (wordings[0]?.rarity ?? UNKNOWN_RARITY[topic ? 'term' : 'other']);

/** How fully a text holds a concept. A word counts as held where its phrase is, in that phrase's first wordings. */
function presence({ wordings, partOf }: Concept, terms: string): number {
  const own = wordings.reduce(
    (most, { phrase, weight }) => (weight > most && terms.includes(` ${phrase} `) ? weight : most),
    0,
  );
  const through = partOf ? presence(partOf, terms) : 0;
  return through >= CLOSE_SYNONYM ? Math.max(own, through) : own;
}

const ABOUT_PLACES = /\b(travel\w*|trips?|hotels?|per diem|cit(y|ies)|destinations?)\b/i;

/** A hotel cap goes by the place that the question names. A leave rule goes by where the asker is employed. */
function isExcerptFor(subject: Subject, passage: Passage, excerpt: Excerpt): boolean {
  const goesByPlace =
    !subject.countries.length || ABOUT_PLACES.test(`${passage.document.title} ${passage.section} ${excerpt.header}`);
  return !isForOthers(goesByPlace ? subject : { ...subject, destinations: [] }, passage, rowLabel(excerpt));
}

/** The part of the evidence that is this subject's rule. */
export function partFor(subject: Subject, { passage, excerpts }: Evidence): Evidence {
  const all = excerptsOf(passage.text);
  const isTheirs = (index: number) => !!all[index] && isExcerptFor(subject, passage, all[index]);
  return { passage, excerpts: appliesTo(subject, passage.document) ? excerpts.filter(isTheirs) : [] };
}

export const isRuleFor = (subject: Subject, evidence: Evidence): boolean =>
  partFor(subject, evidence).excerpts.length === evidence.excerpts.length;

/** For each of the best hits, the excerpts that best answer the question. Best first. */
export function chooseExcerpts(question: string, { hits, concepts }: SearchResult, subject: Subject): Choice[] {
  const whole = sum(concepts.map(importance)) || 1;
  const shareOf = (weigh: (concept: Concept) => number) =>
    sum(concepts.map((concept) => importance(concept) * weigh(concept))) / whole;
  const wantsFigure = ASKS_FOR_FIGURE.test(question);
  const topScore = hits[0]?.score ?? 1;

  const choices = hits.slice(0, HITS_CONSIDERED).flatMap((passage): Choice[] => {
    const heading = padded(`${passage.document.title} ${passage.section}`);
    const excerpts = excerptsOf(passage.text);
    const scores = excerpts.map((excerpt) => {
      if (!isExcerptFor(subject, passage, excerpt)) return 0;
      const terms = padded(`${excerpt.header ?? ''} ${excerpt.text}`);
      const match = shareOf((concept) =>
        Math.max(presence(concept, terms), HEADING_SHARE * presence(concept, heading)),
      );
      const hasFigure = wantsFigure && hasMeasure(excerpt.text);
      return (match + (hasFigure ? FIGURE_BONUS : 0) + 0.001) * (excerpt.text.endsWith('?') ? 0.9 : 1);
    });
    const best = Math.max(0, ...scores);
    if (!best) return [];
    const all = heading + padded(passage.text);
    return [
      {
        passage,
        excerpts: withContext(excerpts, scores),
        score: best + (RANK_SHARE * passage.score) / topScore,
        relevance:
          shareOf((concept) => presence(concept, all)) +
          SCORE_CREDIT * passage.score +
          HEADING_CREDIT * whole * shareOf((concept) => presence(concept, heading)),
      },
    ];
  });
  return choices.sort((a, b) => b.score - a.score);
}

/** The best excerpt, with what a reader needs beside it: equal rows, the list it opens, the sentences that qualify it. */
function withContext(excerpts: Excerpt[], scores: number[]): number[] {
  const top = Math.max(...scores);
  const best = scores.indexOf(top);
  const chosen = new Set([best]);
  const size = () => sum([...chosen].map((index) => excerpts[index]?.text.length ?? 0));
  const add = (index: number, limit: number) => {
    const fits = !!scores[index] && size() + (excerpts[index]?.text.length ?? 0) <= limit;
    if (fits) chosen.add(index);
    return fits;
  };

  const rows = excerpts.flatMap(({ header }, index) => (header ? [index] : []));
  const bestRow = Math.max(...rows.map((index) => scores[index] ?? 0));
  if (bestRow >= top * 0.6) for (const index of rows) if (scores[index] === bestRow) add(index, LIST_CHARS);
  if (excerpts[best]?.header) return [...chosen].sort((a, b) => a - b);

  const isItem = (index: number) => isListItem(excerpts.find(({ line }) => line === excerpts[index]?.line)?.text ?? '');
  if (excerpts[best]?.text.endsWith(':')) for (let next = best + 1; isItem(next) && add(next, LIST_CHARS); next++);
  const opening = excerpts.findLastIndex((_, index) => index < best && !isItem(index));
  if (isItem(best) && excerpts[opening]?.text.endsWith(':')) add(opening, LIST_CHARS);

  if (/^(It|This|That|They|These|Those|Such|However)\b/.test(excerpts[best]?.text ?? '')) add(best - 1, LIST_CHARS);

  // A condition or an exception usually follows its rule, so later sentences come before earlier ones.
  const closeness = (index: number) => (scores[index] ?? 0) / top + (index > best ? 0.5 : 0.3) / Math.abs(index - best);
  const others = [...excerpts.keys()].filter((index) => !chosen.has(index) && !excerpts[index]?.header);
  for (const index of others.sort((a, b) => closeness(b) - closeness(a)))
    if (closeness(index) > CLOSE_ENOUGH) add(index, QUOTE_CHARS);
  return [...chosen].sort((a, b) => a - b);
}
