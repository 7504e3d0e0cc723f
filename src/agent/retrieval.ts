import type { QueryPart } from '../policies/search/query.ts';
import { phraseOf } from '../policies/search/terms.ts';
import type { SearchResult, Shelf } from '../policies/shelf.ts';
import type { Passage, Subject } from '../policies/types.ts';
import { unique } from '../support/lists.ts';
import type { SpanDetail } from '../traces/span.ts';
import type { Trace } from '../traces/trace.ts';

const HITS_WITH_TEXT = 3;
const READ_CHARS = 24_000;

interface Start {
  shelf: Shelf;
  trace: Trace;
  /** The first search. */
  query: QueryPart[];
  subject: Subject;
  hitsPerSearch?: number;
}

/** What one run has searched for and read. Every agent goes through this, and so is measured alike. */
export class Retrieval {
  readonly #start: Start;
  readonly #passages = new Map<number, Passage>();
  readonly #results = new Map<string, SearchResult>();
  readonly #corrections: Subject[] = [];
  #first?: SearchResult;

  constructor(start: Start) {
    this.#start = start;
  }

  get passages(): Passage[] {
    return [...this.#passages.values()];
  }

  /** The search for the question as it was read. It is made once. */
  firstSearch(): SearchResult {
    this.#first ??= this.search(this.#start.query);
    return this.#first;
  }

  /** A search that this run has made already is not run again. */
  search(parts: QueryPart[], subject = this.#start.subject): SearchResult & { repeated: boolean } {
    const { shelf, trace, hitsPerSearch } = this.#start;
    const end = trace.begin('tool', 'search_docs');
    const input = parts.map(({ text }) => text).join(' + ');
    const key = [phraseOf(input).split(' ').sort(), subject.countries, subject.workerTypes].join('/');
    const known = this.#results.get(key);
    if (known) {
      end('repeated', { detail: { input } });
      return { ...known, repeated: true };
    }
    const result = shelf.search(parts, subject, hitsPerSearch);
    this.#results.set(key, result);
    end(result.hits.length ? 'ok' : 'empty', { detail: { input, hits: this.#keep(result.hits) } });
    return { ...result, repeated: false };
  }

  /** `rest` is what did not fit in one reply. */
  read(doc: string, section?: string): { passages: Passage[]; rest: Passage[] } {
    const end = this.#start.trace.begin('tool', 'read_doc');
    const rest = this.#start.shelf.read(doc, { section, subject: this.#corrections[0] ?? this.#start.subject });
    const passages: Passage[] = [];
    for (let size = 0; rest[0] && size < READ_CHARS; size += passages.at(-1)?.text.length ?? 0)
      passages.push(...rest.splice(0, 1));
    end(passages.length ? 'ok' : 'empty', {
      detail: { input: `${doc} ${section ?? ''}`.trim(), hits: this.#keep(passages) },
    });
    return { passages, rest };
  }

  /** The answering model has said, by searching for them, that the question is about other people. */
  correctSubject(subject: Subject): void {
    this.#corrections.unshift(subject);
  }

  /** Whose rules an answer may give: those first read, or as corrected, or all of these side by side. */
  get subjects(): Subject[] {
    const each = [this.#start.subject, ...this.#corrections];
    const together = (fact: 'countries' | 'workerTypes') =>
      each.every((subject) => subject[fact].length) ? unique(each.flatMap((subject) => subject[fact])) : [];
    const all = { ...this.#start.subject, countries: together('countries'), workerTypes: together('workerTypes') };
    return this.#corrections.length ? [...each, all] : each;
  }

  #keep(passages: (Passage & { score?: number })[]): SpanDetail['hits'] {
    return passages.map((passage, position) => {
      this.#passages.set(passage.id, passage);
      const { document, section, score, text } = passage;
      const rounded = score && Math.round(score * 100) / 100;
      return { doc: document.id, section, score: rounded, text: position < HITS_WITH_TEXT ? text : undefined };
    });
  }
}
