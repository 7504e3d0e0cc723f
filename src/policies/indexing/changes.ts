import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { fingerprint } from '../../support/ids.ts';
import type { DocumentSource, Listing, Stamped } from '../sources/source.ts';
import { APPROVED_SOURCE } from '../sources/source.ts';

/** How long a changed file keeps its last good version. */
export const gracePeriodsSchema = z.object({
  /** While it may still be being written. */
  settleMs: z.number(),
  /** While it cannot be read. */
  brokenMs: z.number(),
});
export type GracePeriods = z.output<typeof gracePeriodsSchema>;

export const AT_ONCE: GracePeriods = { settleMs: 0, brokenMs: 0 };

export const isYoungerThan = ({ changedAt }: Stamped, ms: number, now: number): boolean =>
  Math.abs(now - changedAt) < ms;

export interface ChangedSource {
  source: DocumentSource;
  listing: Listing;
  /** Of the whole listing. */
  stamp: string;
}

export interface Changes {
  changed: ChangedSource[];
  /** The names of indexed sources that are no longer among the sources. */
  dropped: string[];
  /** What was thrown by the sources that could not be listed. */
  failures: unknown[];
}

const stampOf = ({ entries, skipped, metadata }: Listing) =>
  fingerprint(JSON.stringify([entries.map(({ path, stamp }) => path + stamp), skipped, metadata.stamp]));

/** Compares each source with what the index holds, without reading any document. */
export async function findChanges(index: Database, sources: DocumentSource[]): Promise<Changes> {
  const changed: ChangedSource[] = [];
  const failures: unknown[] = [];
  for (const source of sources) {
    let listing: Listing;
    try {
      listing = await source.list();
    } catch (error) {
      failures.push(error);
      continue;
    }
    const stamp = stampOf(listing);
    const indexedStamp = index.value<string>('SELECT stamp FROM sources WHERE name = ?', source.name);
    if (stamp !== indexedStamp) changed.push({ source, listing, stamp });
  }
  const indexed = index.column<string>('SELECT name FROM sources');
  const dropped = indexed.filter((name) => name !== APPROVED_SOURCE && !sources.some((source) => source.name === name));
  return { changed, dropped, failures };
}

export const needsUpdate = ({ changed, dropped }: Changes): boolean => changed.length + dropped.length > 0;
