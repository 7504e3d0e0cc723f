import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { memoize } from '../support/lists.ts';
import { changedRules, replacedOn } from './approved/amendments.ts';
import type { PublishedAnswer } from './approved/answers.ts';
import { approvedSource, asDocument } from './approved/source.ts';
import { withoutExtension } from './paths.ts';
import { type Glossary, parseGlossary } from './search/glossary.ts';
import { Shelf } from './shelf.ts';
import { type DocumentRules, isInForce, loadSnapshot, type Snapshot, skippedFor } from './snapshot.ts';
import type { DocumentSource } from './sources/source.ts';
import type { Access, Passage, PolicyDocument, Rule, SkippedFile, Whereabouts } from './types.ts';

export interface LibraryOptions extends DocumentRules {
  /** The company's own glossary lines. Asked for on each search, since reviewers add to them. */
  companyTerms(): string[];
  approvedAnswers(): PublishedAnswer[];
}

/** Of the versions that are in force. */
export interface RuleToday extends Whereabouts {
  /** Its document is still there, but out of force with nothing in its place. */
  hasEnded: boolean;
}

/** Every indexed document. Answers never use it directly: they get a `Shelf`, which enforces access. */
export class Library {
  readonly approved: DocumentSource;
  #index: Database;
  readonly #options: LibraryOptions;
  #loaded?: { version: unknown; snapshot: Snapshot };
  readonly #glossaryFrom = memoize(1, (lines) => parseGlossary(lines.split('\n')));
  readonly #versionOf = memoize(1, fingerprint);

  constructor(index: Database, options: LibraryOptions) {
    this.#index = index;
    this.#options = options;
    this.approved = approvedSource(options.approvedAnswers);
  }

  get index(): Database {
    return this.#index;
  }

  /** Takes a rebuilt index in place of one that was damaged or deleted. */
  useIndex(index: Database): void {
    this.#index.close();
    this.#index = index;
    this.#loaded = undefined;
  }

  /** Follows the index as other processes update it. */
  get #snapshot(): Snapshot {
    const version = `${this.index.value('PRAGMA data_version')}/${this.index.value('SELECT total_changes()')}`;
    if (!this.#loaded || this.#loaded.version !== version) {
      this.#loaded = { version, snapshot: this.index.read(() => loadSnapshot(this.index, this.#options)) };
    }
    return this.#loaded.snapshot;
  }

  /** Reads the index now rather than at the next question, and so notes at once what has become restricted. */
  load(): void {
    void this.#snapshot;
  }

  /** Changes with the content or metadata of any document that is served. */
  get version(): string {
    return this.#snapshot.version();
  }

  /** How many documents are served, to anyone, besides approved answers. */
  get size(): number {
    const { documents, amendments } = this.#snapshot;
    return documents.length - amendments.length;
  }

  /** The countries and worker types that open documents name. Anyone may be shown these. */
  get openScopes(): Pick<PolicyDocument, 'countries' | 'workerTypes'> {
    const { countries, workerTypes } = this.#snapshot;
    return { countries, workerTypes };
  }

  /** Whether any document, served or withheld, is restricted to this audience. */
  restrictsTo(name: string): boolean {
    return this.#snapshot.audiencesInUse.has(name);
  }

  /** The files that are left out, as far as someone in these audiences may know of them. */
  skippedFor(audiences: string[]): SkippedFile[] {
    return skippedFor(this.#snapshot, audiences);
  }

  /** Every file that is left out. For the operator, who can list the folder anyway, and for counting. */
  get skipped(): SkippedFile[] {
    return this.#snapshot.skipped;
  }

  /** For the operator: what describes each document that is served, and none of its text. An approved answer's title is text. */
  inventory(day: string) {
    const snapshot = this.#snapshot;
    const { served, versions } = snapshot;
    const files = served.filter(({ document }) => !document.approved);
    const documents = files.map(({ document, passageCount }) => ({
      ...document,
      passages: passageCount,
      in_force: isInForce(snapshot, document, day),
    }));
    return { documents, unknownPredecessors: versions.unknown };
  }

  /** For checking cases: what describes the version of a document that is in force on a day, and none of its text. */
  documentInForce(id: string, day: string): PolicyDocument | undefined {
    const snapshot = this.#snapshot;
    return snapshot.documents.find((document) => document.id === id && isInForce(snapshot, document, day));
  }

  /** For reviewers: what an approved answer replaces, as far as that has since changed in its document. */
  changedUnder(answerId: string, day: string): Rule[] {
    const { amendments, versions } = this.#snapshot;
    const amendment = amendments.find(({ passage }) => passage.document.id === answerId);
    return amendment ? changedRules(amendment, versions, day) : [];
  }

  /** What an approved answer replaces, in its documents' words of the day. */
  replacedBy(answer: Pick<PublishedAnswer, 'id' | 'replaces'>, day: string): Rule[] {
    const { amendments, versions } = this.#snapshot;
    const amendment = amendments.find(({ passage }) => passage.document.id === answer.id);
    const isIndexed = JSON.stringify(amendment?.targets.map(({ rule }) => rule)) === JSON.stringify(answer.replaces);
    return amendment && isIndexed ? replacedOn(amendment, versions, day) : answer.replaces;
  }

  /** For following what was cited, whoever may read it. The caller decides who is shown the result. */
  ruleTracker(day: string): (rule: Rule) => RuleToday {
    let known: { snapshot: Snapshot; find: (rule: Rule) => Whereabouts } | undefined;
    return (rule) =>
      this.index.read(() => {
        const snapshot = this.#snapshot;
        if (known?.snapshot !== snapshot) known = { snapshot, find: snapshot.newRuleFinder() };
        const { passages, holders, withheld } = known.find(rule);
        const isCurrent = ({ document }: Passage) => isInForce(snapshot, document, day);
        return {
          passages: passages.filter(isCurrent),
          holders: holders.filter(isCurrent),
          withheld,
          hasEnded: passages.length > 0 && !passages.some(isCurrent),
        };
      });
  }

  /** For checking cases: the file that is left out, if it holds this document or one that replaces it. */
  skippedFileOf(id: string, lastKnownPath?: string): SkippedFile | undefined {
    const { documents, withheld, skipped, versions } = this.#snapshot;
    const hasId = (document: PolicyDocument) => document.id === id;
    const successors = documents.filter(hasId).flatMap((document) => versions.successorsOf(document));
    const paths = [...withheld.filter(hasId), ...successors].map(({ path }) => path);
    return skipped.find(({ path }) => path === lastKnownPath || paths.includes(path) || withoutExtension(path) === id);
  }

  get companyGlossary(): Glossary {
    return this.#glossaryFrom(this.#options.companyTerms().join('\n'));
  }

  get glossaryVersion(): string {
    return this.#versionOf(this.#options.companyTerms().join('\n'));
  }

  /** What one reader may see of the documents in force on one day, and of an answer that is being tried. */
  shelf(access: Access, day: string, trying?: PublishedAnswer): Shelf {
    const contents = {
      index: () => this.index,
      snapshot: () => this.#snapshot,
      companyGlossary: () => this.companyGlossary,
    };
    return new Shelf(contents, access, day, trying && asDocument(trying));
  }
}
