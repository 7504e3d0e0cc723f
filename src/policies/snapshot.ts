import * as z from 'zod';
import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { jsonOf } from '../support/json.ts';
import { mean, once, sum, unique } from '../support/lists.ts';
import { amendmentOf, changedRules } from './approved/amendments.ts';
import { type FileRow, integerList } from './indexing/tables.ts';
import { isInAudience } from './scope.ts';
import { Postings } from './search/postings.ts';
import {
  type IndexedDocument,
  type Passage,
  type PolicyDocument,
  passageTextSchema,
  policyDocumentSchema,
  type SkippedFile,
  skippedFileSchema,
} from './types.ts';
import { Versions } from './versions.ts';
import { ruleFinder } from './whereabouts.ts';

const storedDocument = jsonOf(policyDocumentSchema);
const storedPassage = jsonOf(passageTextSchema);
const storedSkipped = jsonOf(z.array(skippedFileSchema));

export interface DocumentRules {
  /** The audiences that settings name. A document with any other is withheld. */
  audiences: string[];
  /** Where the folder is published, for documents with no `url` of their own. */
  handbookUrl?: string;
  /** Notes what is restricted, and returns each document whose restriction has vanished, with that audience. */
  rememberRestrictions(
    documents: PolicyDocument[],
    sketchOf: (document: PolicyDocument) => string,
  ): Map<PolicyDocument, string[]>;
}

export type Snapshot = ReturnType<typeof loadSnapshot>;

/** Why a document that was read cannot be shown as it is described, if so. */
function accessProblem(
  document: PolicyDocument,
  hasLostRestriction: boolean,
  rules: DocumentRules,
): string | undefined {
  const mend = 'Give it an "audience", or "audience: everyone" to open it';
  if (document.mark) return `it is marked "${document.mark.written}". ${mend}`;
  if (hasLostRestriction) return `it was restricted, and no longer says who may read it. ${mend}`;
  const stranger = document.audience.find((name) => !rules.audiences.includes(name));
  return stranger && `its audience "${stranger}" is not named under "audiences" in the settings`;
}

/** What search needs in memory for one state of the index. Passage text stays on disk. */
export function loadSnapshot(index: Database, rules: DocumentRules) {
  const served: IndexedDocument[] = [];
  const withheld: PolicyDocument[] = [];
  const skipped = index
    .column('SELECT skipped FROM sources ORDER BY rowid')
    .flatMap((list) => storedSkipped.parse(list));
  const lengths: number[][] = [];

  // Where two sources list one path, the first to be indexed keeps it.
  const rows = index.all<Omit<FileRow, 'source' | 'stamp'>>(
    'SELECT path, problem, document, first_passage, lengths FROM files ORDER BY path, rowid',
  );
  const described = rows.map(({ document }) => (document === null ? undefined : storedDocument.parse(document)));
  const sketchOf = ({ path }: PolicyDocument) =>
    index.value<string>('SELECT sketch FROM files WHERE path = ? ORDER BY rowid', path) ?? '';
  const lost = rules.rememberRestrictions(
    described.filter((document): document is PolicyDocument => !!document?.hash && !document.approved),
    sketchOf,
  );
  for (const [position, row] of rows.entries()) {
    const document = described[position];
    const isPathTaken = rows[position - 1]?.path === row.path;
    const reason = isPathTaken
      ? 'another source has a document at the same path'
      : (row.problem ?? (document && accessProblem(document, lost.has(document), rules)));
    if (reason) {
      skipped.push({ path: row.path, reason });
      if (document) withheld.push({ ...document, audience: lost.get(document) ?? document.audience });
    } else if (document) {
      if (!document.approved)
        document.url ??= rules.handbookUrl && `${rules.handbookUrl.replace(/\/$/, '')}/${encodeURI(document.path)}`;
      lengths.push(integerList.parse(row.lengths));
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
  const versions = new Versions([...documents, ...withheld]);
  const postings = new Postings(index);
  const withPhrase = (phrase: string) =>
    unique(Array.from(postings.of(phrase).passages).flatMap((id) => served[documentOf[id] ?? -1] ?? []));
  const newRuleFinder = () =>
    ruleFinder({
      served,
      withheld,
      versions,
      read: (entry) => readPassages(index, entry),
      withPhrase,
    });
  const findRule = newRuleFinder();
  const amendments = served
    .filter(({ document }) => document.approved)
    .map(({ document, firstPassage }) => amendmentOf(readPassage(index, firstPassage, document), findRule));
  return {
    amendments,
    newRuleFinder,
    withPhrase,
    served,
    documents,
    withheld,
    skipped,
    audiences: rules.audiences,
    audiencesInUse: new Set([...documents, ...withheld].flatMap(({ audience }) => audience)),
    versions,
    countries: unique(open.flatMap((document) => document.countries)).sort(),
    workerTypes: unique(open.flatMap((document) => document.workerTypes)).sort(),
    /** For each passage id, its document's position in `served`, or -1. */
    documentOf,
    /** Lengths relative to the usual one. */
    passageLengths,
    documentLengths: Float32Array.from(totals, (total) => total / usualDocument),
    postings,
    version: once(() => fingerprint(documents.map(({ id, hash }) => id + hash).join())),
  };
}

/** An approved answer also ends when what it replaces changes. */
export function isInForce({ versions, amendments }: Snapshot, document: PolicyDocument, day: string): boolean {
  const amendment = document.approved && amendments.find(({ passage }) => passage.document === document);
  return versions.isInForce(document, day) && !(amendment && changedRules(amendment, versions, day).length);
}

export function readPassage(index: Database, id: number, document: PolicyDocument): Passage {
  const passage = storedPassage.parse(index.value('SELECT content FROM passages WHERE id = ?', id));
  return Object.assign(passage, { id, document });
}

export const readPassages = (index: Database, { document, firstPassage, passageCount }: IndexedDocument): Passage[] =>
  Array.from({ length: passageCount }, (_, offset) => readPassage(index, firstPassage + offset, document));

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
