import { withoutExtension } from '../../policies/indexing/folder.ts';
import type { Library } from '../../policies/library.ts';
import { isInForce } from '../../policies/scope.ts';
import type { Database } from '../../store/database.ts';
import { didYouMean } from '../../support/text.ts';
import { matcherFor } from '../grading/match.ts';
import { type Case, caseHash } from './schema.ts';

/** A source as it was when its case was last sound. */
export interface SourceRecord {
  doc: string;
  path: string;
  hash: string;
  /** The positions in `must_contain` of the facts that it held. */
  facts: number[];
}

export interface SourceCheck {
  sources: SourceRecord[];
  /** Why the case no longer matches the policies. */
  stale?: string;
  /** Why the case will fail whatever the bot does. */
  warning?: string;
}

export const rememberedSources = (db: Database, item: Case): SourceRecord[] | undefined =>
  JSON.parse(db.value('SELECT sources FROM case_sources WHERE case_hash = ?', caseHash(item)) ?? 'null') ?? undefined;

export function rememberSources(db: Database, item: Case, sources: SourceRecord[]): void {
  if (sources.length)
    db.run('INSERT OR REPLACE INTO case_sources VALUES (?, ?)', caseHash(item), JSON.stringify(sources));
}

export const sourceText = (library: Library, doc: string): string =>
  library
    .source(doc)
    .map(({ section, text }) => `${section}\n${text}`)
    .join('\n');

/** Checks cases against the policies as they stand, reading each document once. */
export function sourceChecker(library: Library, today: string) {
  const { documents, withheld, skipped, replacements } = library.snapshot;
  const matchers = new Map<string, (phrase: string) => boolean>();

  function record(item: Case, doc: string): SourceRecord | undefined {
    const document = documents.find((known) => known.id === doc && isInForce(known, item.on ?? today, replacements));
    if (!document) return undefined;
    const holds = matchers.get(doc) ?? matcherFor(sourceText(library, doc));
    matchers.set(doc, holds);
    const facts = item.must_contain.flatMap((phrasings, position) => (phrasings.some(holds) ? [position] : []));
    return { doc, path: document.path, hash: document.hash, facts };
  }

  function check(item: Case, before: SourceRecord[] = []): SourceCheck {
    const docs = item.must_cite.length ? item.must_cite : before.map(({ doc }) => doc);
    const sources = docs.flatMap((doc) => record(item, doc) ?? []);
    const held = sources.flatMap(({ facts }) => facts);
    for (const doc of docs) {
      const was = before.find((source) => source.doc === doc);
      const now = sources.find((source) => source.doc === doc);
      const paths = [was?.path, withheld.find(({ id }) => id === doc)?.path];
      const unreadable = !now && skipped.find(({ path }) => paths.includes(path) || withoutExtension(path) === doc);
      if (unreadable) return { sources: before, warning: `its source ${doc} cannot be read: ${unreadable.reason}` };
      const exists = documents.some(({ id }) => id === doc);
      if (was && !now) return { sources: before, stale: `${doc} ${exists ? 'is no longer in force' : 'was deleted'}` };
      if (!exists) {
        return {
          sources,
          warning: `it cites "${doc}", which does not exist.${didYouMean(
            doc,
            documents.map(({ id }) => id),
          )}`,
        };
      }
      const lost = was?.hash !== now?.hash ? was?.facts.find((fact) => !held.includes(fact)) : undefined;
      if (lost !== undefined)
        return { sources: before, stale: `${doc} changed and no longer says "${item.must_contain[lost]?.[0]}"` };
    }
    return { sources };
  }

  return { record, check };
}
