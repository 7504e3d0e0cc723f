// One ranking lets its strongest theme crowd out the rest. These passages keep a place in the results whatever their score.

import { type Concept, conceptsIn, type QueryPart, type Vocabulary } from './query.ts';
import { isSubjectWord, wordsOf } from './terms.ts';

const MOST_PARTS = 3;
const HITS_FOR_EACH_PART = 2;
/** The rest of the message still says what a part is about. */
const CONTEXT_WEIGHT = 0.1;
const RARE = 0.6;
const MOST_RARE_WORDS = 3;
const HITS_FOR_EACH_WORD = 2;
/** Rare words' passages come from here on: well within what a model is given, and behind the best. */
const FIRST_PLACE_FOR_WORDS = 5;

const ASKS = '(?:how|what|when|where|who|which|can|could|do|does|is|are|will|am|should)\\b';
const NEXT_QUESTION = new RegExp(`(?<=\\?) | (?:and also|and|also|plus),? (?=${ASKS})`, 'i');

/** The ids of the passages that best match some concepts. With `holding`, only those that have that word. */
export type Ranker = (concepts: Concept[], limit: number, holding?: Concept) => number[];

function questionsIn(message: string): string[] {
  const hasSubject = (part: string) => wordsOf(part).some(isSubjectWord);
  const parts = message.replace(/\s+/g, ' ').split(NEXT_QUESTION).filter(hasSubject);
  return parts.length > 1 ? parts.slice(0, MOST_PARTS) : [];
}

/** `places` gives, by passage id, the lowest place that it may have. `leaders` are each part's best. The first part of the query is the asker's own words. */
export function reservedPlaces([own, ...added]: QueryPart[], vocabulary: Vocabulary, best: Ranker) {
  const places = new Map<number, number>();
  const leaders: number[] = [];
  if (!own) return { places, leaders };
  const reserve = (id: number, place: number) => places.set(id, Math.min(place, places.get(id) ?? place));

  const questions = questionsIn(own.text);
  for (const [position, text] of questions.entries()) {
    const concepts = conceptsIn(
      [
        { text, weight: 1 },
        { text: own.text, weight: CONTEXT_WEIGHT },
      ],
      vocabulary,
    );
    const ids = best(concepts, HITS_FOR_EACH_PART);
    leaders.push(...ids.slice(0, 1));
    for (const [place, id] of ids.entries()) reserve(id, 1 + position + place * questions.length);
  }

  const concepts = added.length ? conceptsIn([own], vocabulary) : [];
  const rarityOf = ({ weight, wordings: [word] }: Concept) => (weight >= 1 && word?.weight === 1 ? word.rarity : 0);
  const rare = concepts.filter((concept) => rarityOf(concept) >= RARE).sort((a, b) => rarityOf(b) - rarityOf(a));
  const holders = rare.slice(0, MOST_RARE_WORDS).flatMap((word) => best(concepts, HITS_FOR_EACH_WORD, word));
  for (const [position, id] of holders.entries()) reserve(id, FIRST_PLACE_FOR_WORDS + position);
  return { places, leaders };
}

/** Best first, with each reserved passage moved up to its place and given the score of the one that was there. */
export function inOrder<Hit extends { id: number; score: number }>(hits: Hit[], places: Map<number, number>): Hit[] {
  const ordered = hits.toSorted((a, b) => b.score - a.score);
  for (const [id, place] of [...places].sort(([, a], [, b]) => a - b)) {
    const from = ordered.findIndex((hit) => hit.id === id);
    const [hit, displaced] = [ordered[from], ordered[place]];
    if (from <= place || !hit || !displaced) continue;
    ordered.splice(from, 1);
    ordered.splice(place, 0, { ...hit, score: displaced.score });
  }
  return ordered;
}
