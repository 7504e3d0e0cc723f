import type { PassageText, PolicyDocument, SkippedFile } from '../types.ts';

/** One layer of metadata, with the keys that front matter takes. Pass what a person typed through `fieldsOf`. */
export type Fields = Record<string, unknown>;

/** Approved answers need no parser, so whoever changes one indexes it at once, with no indexing process. */
export const APPROVED_SOURCE = 'approved';

export interface ParsedFile {
  document: PolicyDocument;
  passages: PassageText[];
}

/** Somewhere that documents come from. */
export interface DocumentSource {
  /** The index keeps the source's documents under this name. */
  name: string;
  /**
   * Called by every command, and every few seconds while serving, so it must be quick.
   * Whatever it leaves out is removed from the index. If it throws, the source's documents stay as they were.
   */
  list(): Promise<Listing>;
  /** A file's bytes, or a document that needs no reader. If it throws, that is withheld until its stamp changes. */
  read(path: string): Promise<Uint8Array | ParsedFile>;
}

export interface Listing {
  entries: Entry[];
  /** What could not be listed, and why. */
  skipped: SkippedFile[];
  /** Loaded only once something has changed, since it may need a parser. */
  metadata: Stamped & { load(): Promise<Descriptions> };
}

export interface Stamped {
  /** Changes whenever the content does. */
  stamp: string;
  /** A recent change may still be under way, so a serving bot waits for it. 0 where changes land whole. */
  changedAt: number;
}

export interface Entry extends Stamped {
  /** Unique across sources, with forward slashes. Its extension picks the reader, and the rest is the default id. */
  path: string;
  size: number;
}

export interface Descriptions {
  /** Most general first. Front matter goes on top. Throws `BadMetadata` when the entry cannot safely be served. */
  layersFor(path: string): Fields[];
  /** Metadata that describes no entry. */
  strays: SkippedFile[];
}
