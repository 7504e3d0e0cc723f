import * as z from 'zod';
import type { Library } from '../../policies/library.ts';
import type { PolicyDocument, Subject } from '../../policies/types.ts';
import type { Database } from '../../store/database.ts';
import { jsonOf } from '../../support/json.ts';
import { once, sum, unique } from '../../support/lists.ts';
import { didYouMean } from '../../support/text.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import { matcherFor } from '../grading/match.ts';
import { type SourceRecord, sourceRecordSchema } from '../types.ts';
import { type Case, caseHash } from './schema.ts';

const sourcesColumn = jsonOf(z.array(sourceRecordSchema)).optional();

export interface SourceCheck {
  sources: SourceRecord[];
  /** Why the case no longer matches the policies. */
  stale?: string;
  /** A fact has left one passage but stands in another, perhaps by chance. The case is stale if it now fails. */
  doubt?: string;
  /** Why the case will fail whatever the bot does. */
  warning?: string;
}

export const rememberedSources = (db: Database, item: Case): SourceRecord[] | undefined =>
  sourcesColumn.parse(db.value('SELECT sources FROM case_sources WHERE case_hash = ?', caseHash(item)));

export function rememberSources(db: Database, item: Case, sources: SourceRecord[]): void {
  if (!sources.length) return;
  const sql = 'INSERT OR REPLACE INTO case_sources (case_hash, sources) VALUES (?, ?)';
  db.run(sql, caseHash(item), JSON.stringify(sources));
}

/** Checks cases against the policies as they stand, reading each document once. */
export function sourceChecker(library: Library, today: string) {
  const readings = new Map<string, { matchers: ((phrase: string) => boolean)[]; amendedBy: string[] }>();
  const servedIds = once(() => unique(library.inventory(today).documents.map(({ id }) => id)));

  /** Reads as the document's own audience would. Only counts of passages leave this checker. */
  function readFor(subject: Subject, { id, path, audience }: PolicyDocument, day: string) {
    const passages = library.shelf({ audiences: audience }, day).read(id, { subject });
    const own = passages.filter(({ document }) => document.path === path);
    return {
      matchers: own.map(({ section, text }) => matcherFor(`${section}\n${text}`)),
      amendedBy: unique(
        passages.flatMap(({ document }) => (document.approved && document.path !== path ? [document.id] : [])),
      ),
    };
  }

  function record(item: Case, doc: string): SourceRecord | undefined {
    const day = item.on ?? today;
    const document = library.documentInForce(doc, day);
    if (!document) return undefined;
    const key = [document.path, day, item.country, item.worker_type].join('\n');
    const subject = profileAsSubject({ country: item.country, workerType: item.worker_type });
    const { matchers, amendedBy } = readings.get(key) ?? readFor(subject, document, day);
    readings.set(key, { matchers, amendedBy });
    const facts = item.must_contain.map((phrasings) => matchers.filter((holds) => phrasings.some(holds)).length);
    // An approved answer that replaces a sentence changes its document as an edit would.
    return { doc, path: document.path, hash: [document.hash, ...amendedBy].join('+'), facts };
  }

  /** A source that cannot be read, or whose successor cannot, fails its cases: a parser bug must not hide as staleness. */
  function whyMissing(doc: string, was?: SourceRecord): Pick<SourceCheck, 'stale' | 'warning'> {
    const unreadable = library.skippedFileOf(doc, was?.path);
    if (unreadable) return { warning: `its source ${unreadable.path} cannot be read: ${unreadable.reason}` };
    const ids = servedIds();
    if (was) return { stale: `${doc} ${ids.includes(doc) ? 'is no longer in force' : 'was deleted'}` };
    if (ids.includes(doc)) return { warning: `it cites ${doc}, which is not in force on its day` };
    return { warning: `it cites "${doc}", which does not exist.${didYouMean(doc, ids)}` };
  }

  function check(item: Case, before: SourceRecord[] = []): SourceCheck {
    const docs = item.must_cite.length ? item.must_cite : before.map(({ doc }) => doc);
    const sources = docs.flatMap((doc) => record(item, doc) ?? []);
    const missing = docs.find((doc) => !sources.some((source) => source.doc === doc));
    if (missing)
      return {
        sources: before,
        ...whyMissing(
          missing,
          before.find(({ doc }) => doc === missing),
        ),
      };

    const changed = sources.find((now) => before.some((was) => was.doc === now.doc && was.hash !== now.hash));
    const holders = (records: SourceRecord[], fact: number) => sum(records.map(({ facts }) => facts[fact] ?? 0));
    const thinned = [...item.must_contain.keys()].filter((fact) => holders(sources, fact) < holders(before, fact));
    const lost = thinned.find((fact) => holders(sources, fact) === 0);
    const phrase = item.must_contain[lost ?? thinned[0] ?? -1]?.[0];
    if (!changed || !phrase) return { sources };
    const why = `${changed.doc} changed and no longer says "${phrase}"`;
    return lost === undefined ? { sources: before, doubt: `${why} where it did` } : { sources: before, stale: why };
  }

  return { record, check };
}
