import type { Database } from '../../store/database.ts';
import { integerList } from '../indexing/tables.ts';

const HEADING_WEIGHT = 2;
const CACHED_ENTRIES = 2_000_000;
const ENTRIES_PER_LIST = 100;

/** Where a term or phrase occurs: passage ids in order, each with a count in which headings weigh more. */
export interface PostingList {
  passages: Int32Array;
  counts: Float32Array;
}

/**
 * FTS5 finds the occurrences and `rank.ts` scores them, since FTS5's own bm25() can neither
 * weigh a synonym below the asker's word nor count several synonyms as one concept.
 */
export class Postings {
  readonly #index: Database;
  readonly #cache = new Map<string, PostingList>();
  #cached = 0;

  constructor(index: Database) {
    this.#index = index;
  }

  of(phrase: string): PostingList {
    let list = this.#cache.get(phrase);
    if (!list) {
      list = tally(phrase.includes(' ') ? this.#phraseOccurrences(phrase) : this.#termOccurrences(phrase));
      if (this.#cached > CACHED_ENTRIES) {
        this.#cache.clear();
        this.#cached = 0;
      }
      this.#cache.set(phrase, list);
      this.#cached += list.passages.length + ENTRIES_PER_LIST;
    }
    return list;
  }

  // An occurrence is twice its passage's id, plus one in a heading. One JSON array is far cheaper than many rows.
  #termOccurrences(term: string): number[] {
    const sql = "SELECT json_group_array(doc * 2 + (col = 'heading')) FROM occurrences WHERE term = ?";
    return integerList.parse(this.#index.value(sql, term));
  }

  #phraseOccurrences(phrase: string): number[] {
    const sql = 'SELECT json_group_array(rowid * 2 + ?) FROM terms WHERE terms MATCH ?';
    const inColumn = (flag: number, column: string) =>
      integerList.parse(this.#index.value(sql, flag, `${column} : "${phrase}"`));
    return [...inColumn(0, 'body'), ...inColumn(1, 'heading')].sort((a, b) => a - b);
  }
}

function tally(occurrences: number[]): PostingList {
  const passages: number[] = [];
  const counts: number[] = [];
  for (const occurrence of occurrences) {
    const passage = occurrence >> 1;
    const weight = occurrence & 1 ? HEADING_WEIGHT : 1;
    if (passages.at(-1) === passage) counts.push((counts.pop() ?? 0) + weight);
    else {
      passages.push(passage);
      counts.push(weight);
    }
  }
  return { passages: Int32Array.from(passages), counts: Float32Array.from(counts) };
}
