import type { Snapshot } from '../snapshot.ts';
import type { Concept } from './query.ts';

const SATURATION = 1.5;
const LENGTH_PENALTY = 0.4;
const DOCUMENT_SATURATION = 1.5;
const DOCUMENT_LENGTH_PENALTY = 0.75;
const DOCUMENT_SHARE = 0.5;
const FURTHER_WORDING_SHARE = 0.4;

/** Adds up concepts. Within one concept the best wording counts in full, and the others a little. */
class Scores {
  readonly total: Float32Array;
  readonly #best: Float32Array;
  #touched: number[] = [];

  constructor(size: number) {
    this.total = new Float32Array(size);
    this.#best = new Float32Array(size);
  }

  add(id: number, score: number): void {
    const best = this.#best[id] ?? 0;
    if (best === 0) this.#touched.push(id);
    const gain = score > best ? score - best + FURTHER_WORDING_SHARE * best : FURTHER_WORDING_SHARE * score;
    this.total[id] = (this.total[id] ?? 0) + gain;
    if (score > best) this.#best[id] = score;
  }

  nextConcept(): void {
    for (const id of this.#touched) this.#best[id] = 0;
    this.#touched = [];
  }
}

const saturate = (count: number, k: number, b: number, relativeLength: number) =>
  (count * (k + 1)) / (count + k * (1 - b + b * relativeLength));

/**
 * BM25 over concepts, for each passage, plus a share of the same for its document.
 * `boosts` has a factor for each document: 0 leaves it out. `among` keeps it to some passages.
 */
export function rank(snapshot: Snapshot, concepts: Concept[], boosts: Float32Array, limit: number, among?: Int32Array) {
  const { documentOf, passageLengths, documentLengths } = snapshot;
  const passages = new Scores(documentOf.length);
  const documents = new Scores(boosts.length);

  for (const concept of concepts) {
    for (const wording of concept.wordings) {
      const weight = concept.weight * wording.weight * wording.rarity;
      const list = snapshot.postings.of(wording.phrase);
      let inDocument = 0;
      for (let i = 0; i < list.passages.length; i++) {
        const id = list.passages[i] ?? 0;
        const document = documentOf[id] ?? -1;
        if (!boosts[document]) continue;
        const count = list.counts[i] ?? 0;
        passages.add(id, weight * saturate(count, SATURATION, LENGTH_PENALTY, passageLengths[id] ?? 1));
        inDocument += count;
        if (documentOf[list.passages[i + 1] ?? 0] === document) continue;
        const length = documentLengths[document] ?? 1;
        documents.add(document, weight * saturate(inDocument, DOCUMENT_SATURATION, DOCUMENT_LENGTH_PENALTY, length));
        inDocument = 0;
      }
    }
    passages.nextConcept();
    documents.nextConcept();
  }

  const best: { id: number; score: number }[] = [];
  for (let next = 0; next < (among ?? documentOf).length; next++) {
    const id = among?.[next] ?? next;
    const document = documentOf[id] ?? -1;
    const own = passages.total[id] ?? 0;
    if (own === 0) continue;
    const score = (own + DOCUMENT_SHARE * (documents.total[document] ?? 0)) * (boosts[document] ?? 0);
    if (best.length === limit && score <= (best.at(-1)?.score ?? 0)) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
    if (best.length > limit) best.pop();
  }
  return best;
}
