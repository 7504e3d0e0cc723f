import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { mean, once, sum, unique } from '../support/lists.ts';
import type { FileRow } from './indexing/index-file.ts';
import { isInAudience } from './scope.ts';
import { Postings } from './search/postings.ts';
import type { PolicyDocument, SkippedFile } from './types.ts';
import { Versions } from './versions.ts';

export interface IndexedDocument {
  document: PolicyDocument;
  firstPassage: number;
  passageCount: number;
}

export interface DocumentRules {
  /** The audiences that settings name. A document with any other is withheld. */
  audiences: string[];
  /** Where the folder is published, for documents with no `url` of their own. */
  handbookUrl?: string;
}

export type Snapshot = ReturnType<typeof loadSnapshot>;

/** What search needs in memory for one state of the index. Passage text stays on disk. */
export function loadSnapshot(index: Database, rules: DocumentRules) {
  const served: IndexedDocument[] = [];
  const withheld: PolicyDocument[] = [];
  const skipped: SkippedFile[] = JSON.parse(index.value('SELECT skipped FROM folder') ?? '[]');
  const lengths: number[][] = [];

  for (const row of index.all<FileRow>('SELECT * FROM files ORDER BY path')) {
    const document: PolicyDocument | null = JSON.parse(row.document ?? 'null');
    const stranger = document?.audience.find((name) => !rules.audiences.includes(name));
    const reason =
      row.problem ?? (stranger && `its audience "${stranger}" is not named under "audiences" in the settings`);
    if (reason) {
      skipped.push({ path: row.path, reason });
      if (document) withheld.push(document);
    } else if (document) {
      document.url ??= rules.handbookUrl && `${rules.handbookUrl.replace(/\/$/, '')}/${encodeURI(document.path)}`;
      lengths.push(JSON.parse(row.lengths));
      served.push({ document, firstPassage: row.first_passage, passageCount: lengths.at(-1)?.length ?? 0 });
    }
  }

  const size = (index.value<number>('SELECT max(id) FROM passages') ?? 0) + 1;
  const documentOf = new Int32Array(size).fill(-1);
  const passageLengths = new Float32Array(size);
  const totals = lengths.map(sum);
  const passageCount = sum(served.map((entry) => entry.passageCount));
  const [usualPassage, usualDocument] = [sum(totals) / passageCount || 1, mean(totals) || 1];
  for (const [position, { firstPassage }] of served.entries()) {
    for (const [offset, length] of (lengths[position] ?? []).entries()) {
      documentOf[firstPassage + offset] = position;
      passageLengths[firstPassage + offset] = length / usualPassage;
    }
  }

  const documents = served.map(({ document }) => document);
  // Menus and prompts list these for everyone, so restricted documents add nothing to them.
  const open = documents.filter(({ audience }) => !audience.length);
  return {
    served,
    documents,
    withheld,
    restricted: [...documents, ...withheld].filter(({ audience }) => audience.length),
    skipped,
    audiences: rules.audiences,
    versions: new Versions([...documents, ...withheld]),
    countries: unique(open.flatMap((document) => document.countries)).sort(),
    workerTypes: unique(open.flatMap((document) => document.workerTypes)).sort(),
    /** For each passage id, its document's position in `served`, or -1. */
    documentOf,
    /** Lengths relative to the usual one. */
    passageLengths,
    documentLengths: Float32Array.from(totals, (total) => total / usualDocument),
    postings: new Postings(index),
    version: once(() => fingerprint(documents.map(({ id, hash }) => id + hash).join())),
  };
}

/** Even the name of a file that was restricted is for its audience. Audiences that settings don't name have nobody to tell. */
export function skippedFor({ skipped, withheld, audiences }: Snapshot, memberOf: string[]): SkippedFile[] {
  const hidden = withheld.filter(
    ({ audience }) =>
      !isInAudience(
        audience.filter((name) => audiences.includes(name)),
        memberOf,
      ),
  );
  return skipped.filter(({ path }) => !hidden.some((document) => document.path === path));
}
