import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { type Glossary, parseGlossary } from './search/glossary.ts';
import { Shelf } from './shelf.ts';
import { type DocumentRules, type IndexedDocument, loadSnapshot, type Snapshot } from './snapshot.ts';
import type { Access, Passage } from './types.ts';

export interface LibraryOptions extends DocumentRules {
  /** The company's own glossary lines. Asked for on each search, since reviewers add to them. */
  companyTerms(): string[];
}

/** Every indexed document. Answers never use it directly: they get a `Shelf`, which enforces access. */
export class Library {
  readonly index: Database;
  readonly #options: LibraryOptions;
  #loaded?: { version: unknown; snapshot: Snapshot };
  #glossary?: { source: string; glossary: Glossary };

  constructor(index: Database, options: LibraryOptions) {
    this.index = index;
    this.#options = options;
  }

  /** Follows the index as other threads and processes update it. */
  get snapshot(): Snapshot {
    const version = this.index.value("SELECT data_version || '/' || total_changes() FROM pragma_data_version");
    if (!this.#loaded || this.#loaded.version !== version) {
      this.#loaded = { version, snapshot: this.index.read(() => loadSnapshot(this.index, this.#options)) };
    }
    return this.#loaded.snapshot;
  }

  get companyGlossary(): Glossary {
    const lines = this.#options.companyTerms();
    const source = lines.join('\n');
    if (this.#glossary?.source !== source) this.#glossary = { source, glossary: parseGlossary(lines) };
    return this.#glossary.glossary;
  }

  get glossaryVersion(): string {
    return fingerprint(this.#options.companyTerms().join('\n'));
  }

  /** What one reader may see of the documents in force on one day. */
  shelf(access: Access, day: string): Shelf {
    return new Shelf(this, access, day);
  }

  passagesOf({ document, firstPassage, passageCount }: IndexedDocument): Passage[] {
    return this.index
      .column<string>('SELECT content FROM passages WHERE id >= ? ORDER BY id LIMIT ?', firstPassage, passageCount)
      .map((content, offset) => ({ ...JSON.parse(content), id: firstPassage + offset, document }));
  }

  /** A document whatever its dates and audience, for checking cases against. */
  source(id: string): Passage[] {
    return this.index.read(() =>
      this.snapshot.served.filter(({ document }) => document.id === id).flatMap((entry) => this.passagesOf(entry)),
    );
  }
}
