import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { remembering } from '../support/lists.ts';
import { type Glossary, parseGlossary } from './search/glossary.ts';
import { Shelf } from './shelf.ts';
import { type DocumentRules, type IndexedDocument, loadSnapshot, type Snapshot } from './snapshot.ts';
import type { Access, Passage, PolicyDocument } from './types.ts';

export interface LibraryOptions extends DocumentRules {
  /** The company's own glossary lines. Asked for on each search, since reviewers add to them. */
  companyTerms(): string[];
}

/** Every indexed document. Answers never use it directly: they get a `Shelf`, which enforces access. */
export class Library {
  readonly index: Database;
  readonly #options: LibraryOptions;
  #loaded?: { version: unknown; snapshot: Snapshot };
  readonly #glossaryFrom = remembering(1, (lines) => parseGlossary(lines.split('\n')));
  readonly #versionOf = remembering(1, fingerprint);

  constructor(index: Database, options: LibraryOptions) {
    this.index = index;
    this.#options = options;
  }

  /** Follows the index as other processes update it. */
  get snapshot(): Snapshot {
    const version = `${this.index.value('PRAGMA data_version')}/${this.index.value('SELECT total_changes()')}`;
    if (!this.#loaded || this.#loaded.version !== version) {
      this.#loaded = { version, snapshot: this.index.read(() => loadSnapshot(this.index, this.#options)) };
    }
    return this.#loaded.snapshot;
  }

  get companyGlossary(): Glossary {
    return this.#glossaryFrom(this.#options.companyTerms().join('\n'));
  }

  get glossaryVersion(): string {
    return this.#versionOf(this.#options.companyTerms().join('\n'));
  }

  /** What one reader may see of the documents in force on one day. */
  shelf(access: Access, day: string): Shelf {
    return new Shelf(this, access, day);
  }

  passagesOf({ document, firstPassage, passageCount }: IndexedDocument): Passage[] {
    return Array.from({ length: passageCount }, (_, offset) => this.passage(firstPassage + offset, document));
  }

  passage(id: number, document: PolicyDocument): Passage {
    return Object.assign(JSON.parse(this.index.value('SELECT content FROM passages WHERE id = ?', id) ?? ''), {
      id,
      document,
    });
  }
}
