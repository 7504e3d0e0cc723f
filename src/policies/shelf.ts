import type { Database } from '../store/database.ts';
import { sum, unique, uniqueBy } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';
import { ApprovedShelf } from './approved/shelf.ts';
import { appliesTo, mayRead } from './scope.ts';
import { padded } from './search/coverage.ts';
import { findHits } from './search/find.ts';
import { type Glossary, generalGlossary } from './search/glossary.ts';
import { type Concept, conceptsIn, type QueryPart, type Vocabulary } from './search/query.ts';
import { repairsFor } from './search/spelling.ts';
import { termOf } from './search/terms.ts';
import { readPassage, readPassages, type Snapshot } from './snapshot.ts';
import type { ParsedFile } from './sources/source.ts';
import type { Access, Hit, Passage, PolicyDocument, Subject } from './types.ts';
import { COMMON_WORKER_TYPES } from './worker-types.ts';

/** About how much text one search puts before the model. */
const RESULT_CHARS = 8000;
const MAX_HITS = 30;
const OWN_RULE_BOOST = 1.15;

export interface SearchResult {
  hits: Hit[];
  concepts: Concept[];
}

/** What a library lends to its shelves, and to nothing else. */
export interface LibraryContents {
  index(): Database;
  snapshot(): Snapshot;
  companyGlossary(): Glossary;
}

const inverseFrequency = (total: number, holders: number) => Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

/** The documents that one reader may see, as they stand on one day. Every passage for an answer comes through here. */
export class Shelf {
  readonly day: string;
  readonly #contents: LibraryContents;
  readonly #access: Access;
  readonly #trying?: ParsedFile;
  #stock?: { snapshot: Snapshot; onShelf: boolean[]; approved: ApprovedShelf };

  constructor(contents: LibraryContents, access: Access, day: string, trying?: ParsedFile) {
    this.#trying = trying;
    this.#contents = contents;
    this.#access = access;
    this.day = day;
  }

  /** Passages must be fetched against the index as it is now. For lists of documents, the last look will do. */
  #current(fresh = false) {
    const snapshot = (!fresh && this.#stock?.snapshot) || this.#contents.snapshot();
    if (this.#stock?.snapshot !== snapshot) {
      const approved = new ApprovedShelf(snapshot, this.#access, this.day, this.#trying);
      const isOnShelf = (document: PolicyDocument) =>
        document.approved
          ? approved.has(document)
          : mayRead(this.#access, document) && snapshot.versions.isInForce(document, this.day);
      this.#stock = { snapshot, approved, onShelf: snapshot.documents.map(isOnShelf) };
    }
    return this.#stock;
  }

  get documents(): PolicyDocument[] {
    const { snapshot, onShelf, approved } = this.#current();
    const files = snapshot.documents.filter((document, position) => onShelf[position] && !document.approved);
    return [...files, ...approved.passages.map(({ document }) => document)];
  }

  get audiences(): string[] {
    return this.#access.audiences;
  }

  /** Those that have these terms in a row. */
  documentsWithPhrase(phrase: string): PolicyDocument[] {
    const found = this.#current(true).snapshot.withPhrase(phrase);
    const readable = new Set(this.documents);
    return found.map(({ document }) => document).filter((document) => readable.has(document));
  }

  get workerTypes(): string[] {
    return unique([...COMMON_WORKER_TYPES, ...this.documents.flatMap((document) => document.workerTypes)]);
  }

  appliesTo(subject: Subject, document: PolicyDocument): boolean {
    return (
      appliesTo(subject, document) && !this.#current().snapshot.versions.isReplacedFor(subject, document, this.day)
    );
  }

  /** Without a limit, as many hits as fill one result for the model. */
  search(parts: QueryPart[], subject: Subject, limit?: number): SearchResult {
    return this.#contents.index().read(() => {
      const { snapshot, onShelf, approved } = this.#current(true);
      const vocabulary = this.#vocabulary(snapshot, onShelf);
      const concepts = conceptsIn(parts, vocabulary);
      const boosts = new Float32Array(onShelf.length);
      for (const [position, document] of snapshot.documents.entries()) {
        if (!onShelf[position] || !this.appliesTo(subject, document)) continue;
        const ownCountry = document.countries.length > 0 && subject.countries.length > 0;
        const ownType = document.workerTypes.length > 0 && subject.workerTypes.length > 0;
        boosts[position] = ownCountry || ownType ? OWN_RULE_BOOST : 1;
      }
      const search = { parts, concepts, vocabulary, subject, boosts, limit: Math.max(limit ?? 0, MAX_HITS) + 10 };
      const ranked = findHits(snapshot, search, (id) => {
        const document = snapshot.documents[snapshot.documentOf[id] ?? -1];
        return document && readPassage(this.#contents.index(), id, document);
      });
      const question = { text: parts[0]?.text ?? '', concepts, vocabulary };
      const amended = approved.amend(ranked, subject, question).sort((a, b) => b.score - a.score);
      const distinct = uniqueBy(
        amended,
        ({ text, document }) => `${document.countries}/${document.workerTypes}/${!document.approved}/${text}`,
      );
      let room = RESULT_CHARS;
      const fits = ({ text }: Hit) => {
        room -= text.length;
        return room + text.length > 0;
      };
      return { concepts, hits: limit ? distinct.slice(0, limit) : distinct.filter(fits) };
    });
  }

  #vocabulary(snapshot: Snapshot, onShelf: boolean[]): Vocabulary {
    const total = sum(snapshot.served.map((entry, position) => (onShelf[position] ? entry.passageCount : 0)));
    const tried = padded(this.#trying?.passages.map(({ section, text }) => `${section} ${text}`).join(' ') ?? '');
    const rarity = (phrase: string) => {
      let holders = Number(tried.includes(` ${phrase} `));
      for (const id of snapshot.postings.of(phrase).passages) if (onShelf[snapshot.documentOf[id] ?? -1]) holders++;
      return holders && inverseFrequency(total, holders) / inverseFrequency(total, 1);
    };
    const repair = (word: string) =>
      repairsFor(this.#contents.index(), word)
        .map((candidate) => ({ ...candidate, rarity: rarity(termOf(candidate.word)) }))
        .filter((candidate) => candidate.rarity > 0)
        .sort((a, b) => a.slips - b.slips || a.rarity - b.rarity)[0]?.word;
    return { glossaries: [this.#contents.companyGlossary(), generalGlossary()], rarity, repair };
  }

  /**
   * A whole document, or the sections that match. Empty when it is not on this shelf, whatever the reason.
   * For a subject, it comes as approved answers have amended it. Without one, as it is written.
   */
  read(id: string, { section, subject }: { section?: string; subject?: Subject } = {}): Passage[] {
    const passages = this.#contents.index().read(() => {
      const { snapshot, onShelf, approved } = this.#current(true);
      const isWanted = ({ document }: { document: PolicyDocument }) => document.id.toLowerCase() === id.toLowerCase();
      const answers = approved.passages.filter(isWanted);
      if (answers.length) return answers;
      const written = snapshot.served
        .filter((entry, position) => onShelf[position] && isWanted(entry))
        .flatMap((entry) => readPassages(this.#contents.index(), entry));
      return subject ? written.flatMap((passage) => approved.inPlaceOf(passage, subject)) : written;
    });
    if (!section) return passages;
    const number = /^(?:§|section)?\s*(\d+(?:\.\d+)*)\.?$/i.exec(section.trim())?.[1];
    const numbered = new RegExp(`§${number?.replaceAll('.', '\\.')}(?!\\d)`);
    const wanted = ` ${wordingKey(section)} `;
    return passages.filter(
      ({ section, document }) =>
        document.approved || (number ? numbered.test(section) : ` ${wordingKey(section)} `.includes(wanted)),
    );
  }

  /** The next document that will replace this one, if the reader may see it. */
  successorOf(subject: Subject, document: PolicyDocument): PolicyDocument | undefined {
    const { documents, versions } = this.#current().snapshot;
    const follows = (newer: PolicyDocument) =>
      versions.successorsOf(document).includes(newer) || (!!document.expires && newer.title === document.title);
    return documents
      .filter(
        (newer) =>
          (newer.effective ?? '') > this.day &&
          follows(newer) &&
          mayRead(this.#access, newer) &&
          appliesTo(subject, newer),
      )
      .sort((a, b) => ((a.effective ?? '') < (b.effective ?? '') ? -1 : 1))[0];
  }
}
