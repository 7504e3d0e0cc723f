import * as z from 'zod';
import type { Database } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import { jsonOf } from '../support/json.ts';
import { groupBy, once } from '../support/lists.ts';
import { approvedAnswers } from './approved/answers.ts';
import { foldersOf, namesOf } from './paths.ts';
import { drawsOn, sentencesIn } from './resemblance.ts';
import type { PolicyDocument } from './types.ts';

// The index is a cache of what the files say now. This is the memory of what they have said, so that a restriction
// does not end just because a line, a catalogue or a file's old name has gone.

const storedAudience = jsonOf(z.array(z.string()));

/** Nobody is in it. It stands for "confidential", where a document does not say for whom. */
const UNNAMED_AUDIENCE = ['(unnamed)'];

interface Known {
  id: string;
  path: string;
  content: string;
  /** A hash, since even a restricted document's title is for its audience. */
  title: string;
  /** JSON. The last restriction that it was seen with, until `audience: everyone` lifts that. */
  audience: string | null;
  sketch: string;
}

const keyOf = ({ id, path }: Pick<Known, 'id' | 'path'>) => `${id}\n${path}`;

function restrictionOf({ audience, mark }: PolicyDocument): string | null {
  if (audience.length) return JSON.stringify(audience);
  return mark?.isConfidential ? JSON.stringify(UNNAMED_AUDIENCE) : null;
}

/** The remembered restriction that an open document has lost: its own, or that of the document it came from. */
function lostRestriction(
  document: PolicyDocument,
  own: Known | undefined,
  restricted: Known[],
  isGone: (row: Known) => boolean,
  hasWordsOf: (row: Known) => boolean,
) {
  if (own?.content === document.content || own?.audience) return own.audience;
  const title = own || !restricted.length ? undefined : fingerprint(document.title);
  const replaced = document.supersedes.flatMap((name) => namesOf({ id: name, path: name }));
  const isOrigin = (row: Known) => {
    if (row.content === document.content || hasWordsOf(row)) return true;
    if (own) return false;
    const isSuccessor = row.id === document.id || namesOf(row).some((name) => replaced.includes(name));
    return isSuccessor || row.path === document.path || (row.title === title && isGone(row));
  };
  return restricted.find(isOrigin)?.audience ?? null;
}

/** What to remember of one document, and of the names that it has had, so that what drew on those follows it. */
function rowsFor(document: PolicyDocument, sketch: string, audience: string | null, gone: Known[]): Known[] {
  const { id, path, content, isOpenOnPurpose } = document;
  const title = fingerprint(document.title);
  // A shared title is reason enough to close, but not to open.
  const isOldName = (row: Known) =>
    row.id === id || row.path === path || row.content === content || (!!audience && row.title === title);
  const oldNames = audience || isOpenOnPurpose ? gone.filter(isOldName) : [];
  return [{ id, path, content, title, sketch }, ...oldNames].map((row) => ({ ...row, audience }));
}

export const servedFolder = (db: Database): string | undefined => db.value('SELECT path FROM served_folder');

/** From now on, trying a copy of the policies on this data neither restricts nor opens what employees are served. */
export function markAsServed(db: Database, folder: string): void {
  db.run('INSERT OR REPLACE INTO served_folder (only, path) VALUES (1, ?)', folder);
}

/**
 * Notes each document's restriction, and returns the documents that must be withheld because theirs has vanished,
 * each with the audience that it had.
 */
export function rememberRestrictions(
  db: Database,
  folder: string,
  documents: PolicyDocument[],
  sketchOf: (document: PolicyDocument) => string,
) {
  const known = new Map(db.all<Known>('SELECT * FROM known_documents').map((row) => [keyOf(row), row]));
  const present = new Set(documents.map(keyOf));
  const isGone = (row: Known) => !present.has(keyOf(row));
  const restricted = [...known.values()].filter(({ audience }) => audience);
  const gone = [...known.values()].filter(isGone);
  const isOpened = (document: PolicyDocument) =>
    document.isOpenOnPurpose || (document.isInOpenFolder && known.get(keyOf(document))?.audience);
  const unmarked = documents.filter((document) => !restrictionOf(document) && !isOpened(document));
  const common = once(
    () => new Set([...known.values()].flatMap((row) => (row.audience ? [] : sentencesIn(row.sketch)))),
  );

  const lost = new Map<PolicyDocument, string>();
  /** Withheld, but not noted, so that each load decides afresh. */
  const waiting = new Map<PolicyDocument, string>();
  for (const document of unmarked) {
    const sentences = once(() => new Set(sentencesIn(sketchOf(document))));
    const hasWordsOf = (row: Known) => drawsOn(sentences(), row.sketch, common);
    const audience = lostRestriction(document, known.get(keyOf(document)), restricted, isGone, hasWordsOf);
    // Noted as restricted in an open folder, it would be opened at the next load.
    if (audience) (document.isInOpenFolder ? waiting : lost).set(document, audience);
  }

  // A catalogue can restrict a whole folder. In one that has lost a restriction and holds nothing open, what is new waits.
  const inDoubt = new Map(
    [...lost].flatMap(([{ path }, audience]) => foldersOf(path).map((name) => [name, audience] as const)),
  );
  const open = inDoubt.size ? [...known.values()].filter((row) => !row.audience && !isGone(row)) : [];
  for (const name of open.flatMap(({ path }) => foldersOf(path))) inDoubt.delete(name);
  for (const document of unmarked) {
    const audience = foldersOf(document.path)
      .map((name) => inDoubt.get(name))
      .find(Boolean);
    if (audience && !known.has(keyOf(document)) && !lost.has(document)) waiting.set(document, audience);
  }

  const isAsKnown = (row: Pick<Known, 'id' | 'path' | 'content' | 'audience'>) => {
    const before = known.get(keyOf(row));
    return before?.content === row.content && before.audience === row.audience;
  };
  const changed = documents
    .filter((document) => !waiting.has(document))
    .map((document) => ({ document, audience: restrictionOf(document) ?? lost.get(document) ?? null }))
    .filter(({ document, audience }) => audience || document.isOpenOnPurpose || !isAsKnown({ ...document, audience }))
    .flatMap(({ document, audience }) => rowsFor(document, sketchOf(document), audience, gone))
    .filter((row) => !isAsKnown(row));
  if (changed.length && (servedFolder(db) ?? folder) === folder) {
    const sql = `INSERT OR REPLACE INTO known_documents (id, path, content, title, audience, sketch)
                 VALUES (@id, @path, @content, @title, @audience, @sketch)`;
    // The serving bot keeps withholding on a full disk, and notes it at the next change.
    if (db.canWrite()) db.writeDurably(() => changed.map((row) => db.run(sql, row)));
  }
  return new Map([...lost, ...waiting].map(([document, audience]) => [document, storedAudience.parse(audience)]));
}

type LookUp = (documents: readonly string[]) => string[][];

const lookUps = new WeakMap<Database, { lastChange: unknown; lookUp: LookUp }>();

/**
 * The audiences that these documents, named by path or id, are restricted to now. One that has gone keeps the last
 * that it had. An id counts only if no open document shares it. An approved answer is as closed as what it replaces.
 */
export function restrictionsOn(db: Database, documents: readonly string[]): string[][] {
  // Each change replaces a row, and so takes a new rowid.
  const lastChange = db.value(
    `SELECT json_array((SELECT max(rowid) FROM known_documents), (SELECT max(rowid) FROM approved_answers))`,
  );
  let known = lookUps.get(db);
  if (!known || known.lastChange !== lastChange) {
    known = { lastChange, lookUp: readRestrictions(db) };
    lookUps.set(db, known);
  }
  return known.lookUp(documents);
}

function readRestrictions(db: Database): LookUp {
  const rows = db.all<{ id: string; path: string; audience: string; isShared: number }>(
    `SELECT id, path, audience, EXISTS (SELECT 1 FROM known_documents AS other WHERE other.id = known.id AND other.audience IS NULL) AS isShared
     FROM known_documents AS known WHERE audience IS NOT NULL`,
  );
  const named = rows.flatMap(({ id, path, audience, isShared }) =>
    (isShared ? [path] : [path, id]).map((name) => ({ name, audience })),
  );
  const byName = groupBy(named, ({ name }) => name);
  const answers = new Map(approvedAnswers(db).map((answer) => [answer.id, answer]));
  const ofFile = (name: string) => (byName.get(name) ?? []).map(({ audience }) => storedAudience.parse(audience));
  return (documents) =>
    documents.flatMap((name) => {
      const answer = answers.get(name);
      if (!answer) return ofFile(name);
      return [answer.audience, ...answer.replaces.flatMap(({ doc }) => ofFile(doc))].filter(({ length }) => length);
    });
}
