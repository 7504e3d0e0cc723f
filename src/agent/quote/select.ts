import { countriesIn } from '../../policies/places.ts';
import { appliesTo, goesByPlace, isForOthers } from '../../policies/scope.ts';
import { padded, presence, weightedShare } from '../../policies/search/coverage.ts';
import type { Concept } from '../../policies/search/query.ts';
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
/** A logistic regression on model-written questions about two handbooks, covered and not. */
const RELEVANCE = { base: -4.6, score: 0.87, match: 3.67 };
/** A sentence with this much of the question is relevant whatever its score, which is low in a small handbook. */
const ENOUGH_MATCH = { amongFew: 0.45, amongMany: 0.75 };
const FEW_HITS = 6;
const OWN_COUNTRY = 1.3;
const OTHER_COUNTRY = 0.3;
const ASKS_FOR_FIGURE =
  /\b(how (much|many|long|big|often|soon|far)|when|caps?|limits?|max\w*|min\w*|rate|amount|allowance|budget|deadline|notice)\b/i;

export interface Choice extends Evidence {
  passage: Hit;
  /** For each excerpt of the passage. 0 for one that is another person's rule. */
  scores: number[];
  score: number;
  /** From 0 to 1: how likely it is that the policies cover the question, going by this passage. */
  relevance: number;
}

const hasMeasure = memoize(5000, (text) => figuresIn(text).some(({ unit }) => unit || text.startsWith('|')));
function isExcerptFor(subject: Subject, passage: Passage, excerpt: Excerpt): boolean {
  const isByPlace = !subject.countries.length || goesByPlace(passage, excerpt.header);
  return !isForOthers(isByPlace ? subject : { ...subject, destinations: [] }, passage, rowLabel(excerpt));
}

/** "In the United States, it is 3 days" is not the sentence to point a reader in Germany to. */
function forSubject({ countries, destinations = [] }: Subject, { header, text }: Excerpt): number {
  const named = header || !countries.length ? [] : countriesIn(text);
  if (!named.length) return 1;
  return named.some((country) => [...countries, ...destinations].includes(country)) ? OWN_COUNTRY : OTHER_COUNTRY;
}

/** The part of the evidence that is this subject's rule. */
export function partFor(subject: Subject, { passage, excerpts }: Evidence): Evidence {
  const all = excerptsOf(passage.text);
  const isTheirs = (index: number) => !!all[index] && isExcerptFor(subject, passage, all[index]);
  return { passage, excerpts: appliesTo(subject, passage.document) ? excerpts.filter(isTheirs) : [] };
}

export const isRuleFor = (subject: Subject, evidence: Evidence): boolean =>
  partFor(subject, evidence).excerpts.length === evidence.excerpts.length;

/** For each of the best hits in documents, the excerpts that best answer the question. Best first. */
export function chooseExcerpts(question: string, { hits, concepts }: SearchResult, subject: Subject): Choice[] {
  const shareOf = (weigh: (concept: Concept) => number) => weightedShare(concepts, weigh);
  const wantsFigure = ASKS_FOR_FIGURE.test(question);
  const written = hits.filter(({ document }) => !document.approved);
  const enough = written.length < FEW_HITS ? ENOUGH_MATCH.amongFew : ENOUGH_MATCH.amongMany;
  const topScore = written[0]?.score ?? 1;

  const choices = written.slice(0, HITS_CONSIDERED).flatMap((passage): Choice[] => {
    const heading = padded(`${passage.document.title} ${passage.section}`);
    const excerpts = excerptsOf(passage.text);
    const matches = excerpts.map(({ header = '', text }) => {
      const terms = padded(`${header} ${text}`);
      const match = shareOf((concept) =>
        Math.max(presence(concept, terms), HEADING_SHARE * presence(concept, heading)),
      );
      const hasFigure = wantsFigure && hasMeasure(text);
      return (match + (hasFigure ? FIGURE_BONUS : 0) + 0.001) * (text.endsWith('?') ? 0.9 : 1);
    });
    const isTheirs = excerpts.map((excerpt) => isExcerptFor(subject, passage, excerpt));
    // Another country's row may have the asker's words for what their own row calls something else.
    const inOthersRows = Math.max(0, ...matches.filter((_, index) => !isTheirs[index]));
    const scores = excerpts.map((excerpt, index) => {
      const match = Math.max(matches[index] ?? 0, excerpt.header && subject.countries.length ? inOthersRows : 0);
      return isTheirs[index] ? match * forSubject(subject, excerpt) : 0;
    });
    const best = Math.max(0, ...scores);
    if (!best) return [];
    const odds = RELEVANCE.base + RELEVANCE.score * passage.score + RELEVANCE.match * best;
    return [
      {
        passage,
        scores,
        excerpts: withContext(excerpts, scores),
        score: best + (RANK_SHARE * passage.score) / topScore,
        relevance: Math.max(1 / (1 + Math.exp(-odds)), best >= enough ? 0.5 : 0),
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
