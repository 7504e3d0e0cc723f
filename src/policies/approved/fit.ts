// Whether an approved answer is for the question that was asked, judged from words alone.

import { sum } from '../../support/lists.ts';
import { countriesIn } from '../places.ts';
import { spellRule } from '../rules.ts';
import { importance, padded, presence, weightedShare } from '../search/coverage.ts';
import { type Concept, conceptsIn, type Vocabulary } from '../search/query.ts';
import { phraseOf } from '../search/terms.ts';
import { excerptsOf, rowLabel } from '../sentences.ts';
import type { Hit } from '../types.ts';
import type { Amendment } from './amendments.ts';

/** From here an answer is quoted, above whatever the documents have. */
export const GOOD_FIT = 0.33;
/** From here it is quoted alone. */
export const SURE_FIT = 0.6;

/** A logistic regression on the tuning files in `bench/data/`. */
const WEIGHTS = { base: -2.6, rank: 2.9, held: 4.6, echoed: 3.4, rival: -5.1, missing: -4.5 };
const HIGHEST_RANK = 1.5;
const RIVAL_HITS = 8;
const CLOSE_IN_MEANING = 0.6;

/** These ask for a figure, in ways that stand in for each other. They do not say what about. */
const ASKS_HOW_MUCH =
  /^(how \w+|long|far|often|caps?|limits?|max(imum)?|min(imum)?|thresholds?|amount|number|deadlines?)$/;

const aboutWhat = (concepts: Concept[]) => concepts.filter(({ said }) => !ASKS_HOW_MUCH.test(said));

export interface Asked {
  text: string;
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

/** The most of the question that one sentence holds, outside the passages that the answer amends. */
function rivalShare({ targets }: Amendment, concepts: Concept[], written: Hit[]): number {
  const amended = targets.flatMap(({ holders }) => holders.map(({ id }) => id));
  const others = written.slice(0, RIVAL_HITS).filter(({ id }) => !amended.includes(id));
  const shares = others.flatMap(({ document, section, text }) =>
    excerptsOf(text)
      .map((excerpt) => padded(`${document.title} ${section}`) + padded(`${excerpt.header ?? ''} ${excerpt.text}`))
      .map((terms) => weightedShare(concepts, (concept) => presence(concept, terms))),
  );
  return Math.max(0, ...shares);
}

/** The hotel limit for London is no answer about Berlin, however alike the rest is. */
function isForElsewhere(amendment: Amendment, { text }: Asked): boolean {
  const places = countriesIn(
    [...questionsOf(amendment), ...amendment.targets.map(({ rule }) => rowLabel(rule))].join('; '),
  );
  const asked = countriesIn(text);
  const answered = [...places, ...countriesIn(amendment.passage.text), ...amendment.passage.document.countries];
  return places.length > 0 && asked.length > 0 && !asked.some((country) => answered.includes(country));
}

/** From 0 to 1. `score` is the better of its own in search and that of the text which it replaces. */
export function fitOf(amendment: Amendment, asked: Asked, score: number): number {
  if (isForElsewhere(amendment, asked)) return 0;
  const { vocabulary, written } = asked;
  const concepts = aboutWhat(asked.concepts);
  const terms = termsOf(amendment);
  const rival = rivalShare(amendment, concepts, written);
  const rank = Math.min(HIGHEST_RANK, score / (written[0]?.score ?? 1));

  const fits = questionsOf(amendment).map((text) => {
    if (phraseOf(text) === phraseOf(asked.text)) return 1;
    const approved = aboutWhat(conceptsIn([{ text, weight: 1 }], vocabulary));
    const isHeld = (concept: Concept) => Math.max(presence(concept, terms), closeness(concept, approved));
    const held = weightedShare(concepts, isHeld);
    const echoed = weightedShare(approved, (concept) => closeness(concept, concepts));
    // One word that the answer lacks changes a short question more than a long story.
    const worstGap = Math.max(0, ...concepts.map((concept) => importance(concept) * (1 - isHeld(concept))));
    const missing = worstGap / (1 + sum(concepts.map(importance)));
    const odds =
      WEIGHTS.base +
      WEIGHTS.rank * rank +
      WEIGHTS.held * held +
      WEIGHTS.echoed * echoed +
      WEIGHTS.rival * rival +
      WEIGHTS.missing * missing;
    return 1 / (1 + Math.exp(-odds));
  });
  return Math.max(...fits);
}
