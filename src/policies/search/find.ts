import { groupBy, uniqueBy } from '../../support/lists.ts';
import { isForOthers } from '../scope.ts';
import type { Snapshot } from '../snapshot.ts';
import type { Hit, Passage, Subject } from '../types.ts';
import { phrasingBonuses, phrasingConcepts } from './phrasing.ts';
import type { Concept, QueryPart, Vocabulary } from './query.ts';
import { rank } from './rank.ts';
import { inOrder, type Ranker, reservedPlaces } from './reserved.ts';

const SAME_DOCUMENT_DECAY = 0.96;
const OTHER_COUNTRY_PENALTY = 0.6;

export interface Search {
  parts: QueryPart[];
  concepts: Concept[];
  vocabulary: Vocabulary;
  subject: Subject;
  /** A factor for each document. 0 leaves it out. */
  boosts: Float32Array;
  limit: number;
}

/** The passages that match a query, best first. */
export function findHits(snapshot: Snapshot, search: Search, read: (id: number) => Passage | undefined): Hit[] {
  const { parts, concepts, vocabulary, subject, boosts, limit } = search;
  const asked = parts[0]?.text ?? '';
  const best: Ranker = (some, most, holding) => {
    const among = holding && snapshot.postings.of(holding.wordings[0]?.phrase ?? '').passages;
    return rank(snapshot, some, boosts, most, among).map(({ id }) => id);
  };
  const { places, leaders } = reservedPlaces(parts, vocabulary, best);
  const ranked = rank(snapshot, [...concepts, ...phrasingConcepts(asked, concepts, vocabulary)], boosts, limit);
  const reserved = [...places.keys()].map((id) => ({ id, score: 0 }));
  const found = uniqueBy([...ranked, ...reserved], ({ id }) => id).flatMap(({ id, score }) => {
    const passage = read(id);
    return passage ? Object.assign(passage, { score, leadsPart: leaders.includes(id) }) : [];
  });

  const bonuses = phrasingBonuses(
    asked,
    found.map(({ text }) => text),
  );
  for (const [index, hit] of found.entries())
    hit.score = (hit.score + (bonuses[index] ?? 0)) * (isForOthers(subject, hit) ? OTHER_COUNTRY_PENALTY : 1);
  found.sort((a, b) => b.score - a.score);
  // Each further passage from one document counts for less, so that a wrong guess at the document is not fatal.
  for (const hits of groupBy(found, ({ document }) => document).values())
    for (const [place, hit] of hits.entries()) hit.score *= SAME_DOCUMENT_DECAY ** place;
  return inOrder(found, places);
}
