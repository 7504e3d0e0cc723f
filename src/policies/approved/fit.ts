// Whether an approved answer is for the question that was asked, judged from words alone.

import { sum } from '../../support/lists.ts';
import { countriesIn } from '../places.ts';
import { cellsOf, ruleKey, rulesIn, spellRule } from '../rules.ts';
import { appliesTo } from '../scope.ts';
import { importance, padded, presence, shareIn, weightedShare } from '../search/coverage.ts';
import { type Concept, conceptsIn, type Vocabulary } from '../search/query.ts';
import { phraseOf } from '../search/terms.ts';
import { rowLabel } from '../sentences.ts';
import type { Hit, Rule, Subject } from '../types.ts';
import { type Amendment, rulesReplacedIn } from './amendments.ts';

/** From here an answer is quoted, above whatever the documents have. */
export const GOOD_FIT = 0.5;
const SURE_FIT = 0.7;
/** A word of this importance that only one of two questions has may be what sets them apart. */
const TELLING_WORD = 0.6;

/** `fit` is from 0 to 1. An answer that `isSure` is quoted alone, and given unasked. */
export const NO_FIT = { fit: 0, isSure: false };

/** A logistic regression on the tuning files in `bench/data/`. */
const WEIGHTS = { base: -2.8, rank: 2.8, held: 5.3, echoed: 3.6, rival: -4.9, missing: -5.7 };
const HIGHEST_RANK = 1.5;
const RIVAL_HITS = 8;
const CLOSE_IN_MEANING = 0.6;

/** These ask for a figure, in ways that stand in for each other. They do not say what about. */
const ASKS_HOW_MUCH =
  /^(how \w+|long|far|often|caps?|limits?|max(imum)?|min(imum)?|thresholds?|amount|number|deadlines?)$/;

const aboutWhat = (concepts: Concept[]) => concepts.filter(({ said }) => !ASKS_HOW_MUCH.test(said));

export interface Asked {
  text: string;
  subject: Subject;
  concepts: Concept[];
  vocabulary: Vocabulary;
  /** What search found in the documents, best first. */
  written: Hit[];
}

const questionsOf = ({ passage }: Amendment): string[] => [
  passage.section,
  ...(passage.document.approved?.wordings ?? []),
];

/** Its questions, its text, and the text that it replaces with the headings above that. */
function termsOf(amendment: Amendment): string {
  const replaced = amendment.targets.map(({ rule }) => `${rule.title} ${rule.section} ${spellRule(rule)}`);
  return padded([...questionsOf(amendment), amendment.passage.text, ...replaced].join(' '));
}

/** How much of the question the answer holds. It is cheap, so it picks those that are worth `fitOf`. */
export function overlapOf(amendment: Amendment, { concepts }: Asked): number {
  const terms = termsOf(amendment);
  return weightedShare(concepts, (concept) => (isNamedIn(terms, concept) ? 1 : presence(concept, terms)));
}

const isNamedIn = (terms: string, { said }: Concept) => terms.includes(` ${phraseOf(said)} `);

/** Two everyday words are alike if they lead to the same policy word. */
function likeness(a: Concept, b: Concept): number {
  if (phraseOf(a.said) === phraseOf(b.said)) return 1;
  const through = a.wordings.map(
    ({ phrase, weight }) => weight * (b.wordings.find((other) => other.phrase === phrase)?.weight ?? 0),
  );
  return Math.max(0, ...through);
}

function closeness(concept: Concept, others: Concept[]): number {
  const asPhrase = concept.partOf ? closeness(concept.partOf, others) : 0;
  return Math.max(asPhrase >= CLOSE_IN_MEANING ? asPhrase : 0, ...others.map((other) => likeness(concept, other)));
}

/** The most of the question that one other sentence or cell holds. The heading of a passage that it amends is the answer's too. */
function rivalShare(amendment: Amendment, concepts: Concept[], written: Hit[]): number {
  const shares = written.slice(0, RIVAL_HITS).flatMap((hit) => {
    const replaced = rulesReplacedIn(hit, amendment).map(ruleKey);
    const heading = replaced.length ? '' : padded(`${hit.document.title} ${hit.section}`);
    const isLeft = (rule: Rule) => !replaced.includes(ruleKey(rule));
    const others = rulesIn(hit).filter(isLeft).flatMap(cellsOf).filter(isLeft);
    return others.map(({ header = '', text }) => shareIn(concepts, heading + padded(`${header} ${text}`)));
  });
  return Math.max(0, ...shares);
}

/** The hotel limit for London is no answer about Berlin, however alike the rest is. */
function isForElsewhere(amendment: Amendment, { text, subject }: Asked): boolean {
  const { targets, passage } = amendment;
  const labels = targets.map(({ rule }) => rowLabel(rule));
  const named = countriesIn([...questionsOf(amendment), ...labels].join('; '));
  // Someone known to be in Germany may be asking about a trip.
  const places = subject.countries.length ? named : [...named, ...passage.document.countries];
  const asked = countriesIn(text);
  const answered = [...places, ...countriesIn(passage.text), ...passage.document.countries];
  return places.length > 0 && asked.length > 0 && !asked.some((country) => answered.includes(country));
}

const questionWordOf = (text: string) => /^\W*(who|where|why)\b/i.exec(text)?.[1]?.toLowerCase();

const worstGap = (concepts: Concept[], isHeld: (concept: Concept) => number) =>
  Math.max(0, ...concepts.map((concept) => importance(concept) * (1 - isHeld(concept))));

/** `score` is the better of its own in search and that of the text which it replaces. */
export function fitOf(amendment: Amendment, asked: Asked, score: number): typeof NO_FIT {
  if (isForElsewhere(amendment, asked)) return NO_FIT;
  const { vocabulary } = asked;
  // The rule for other people is a variant of the answer, and no rival to it.
  const written = asked.written.filter(({ document }) => appliesTo(amendment.passage.document, document));
  const concepts = aboutWhat(asked.concepts);
  const terms = termsOf(amendment);
  const rival = rivalShare(amendment, concepts, written);
  const best = written.find(({ section, text }) => shareIn(concepts, padded(`${section} ${text}`)));
  const rank = Math.min(HIGHEST_RANK, score / (best?.score ?? 1));

  const fits = questionsOf(amendment).map((text) => {
    if (phraseOf(text) === phraseOf(asked.text)) return { fit: 1, isSure: true };
    const approved = aboutWhat(conceptsIn([{ text, weight: 1 }], vocabulary));
    const isHeld = (concept: Concept) => Math.max(presence(concept, terms), closeness(concept, approved));
    const isEchoed = (concept: Concept) => closeness(concept, concepts);
    const gap = worstGap(concepts, isHeld);
    const odds =
      WEIGHTS.base +
      WEIGHTS.rank * rank +
      WEIGHTS.held * weightedShare(concepts, isHeld) +
      WEIGHTS.echoed * weightedShare(approved, isEchoed) +
      WEIGHTS.rival * rival +
      // One word that the answer lacks changes a short question more than a long story.
      (WEIGHTS.missing * gap) / (1 + sum(concepts.map(importance)));
    const fit = 1 / (1 + Math.exp(-odds));
    const asksAlike = [undefined, questionWordOf(text)].includes(questionWordOf(asked.text));
    const mainWord = approved.toSorted((a, b) => importance(b) - importance(a)).slice(0, 1);
    const isSure = fit >= SURE_FIT && asksAlike && gap < TELLING_WORD && worstGap(mainWord, isEchoed) < TELLING_WORD;
    return { fit, isSure };
  });
  const isSure = fits.some((one) => one.isSure) && !amendment.passage.document.approved?.isContested;
  return { fit: Math.max(...fits.map(({ fit }) => fit)), isSure };
}
