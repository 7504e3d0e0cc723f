import { memoize } from '../support/lists.ts';
import { countriesIn } from './places.ts';
import type { Access, Passage, PolicyDocument, Subject } from './types.ts';

export const isInAudience = (audience: readonly string[], memberOf: readonly string[]): boolean =>
  audience.length === 0 || audience.some((name) => memberOf.includes(name));

export const mayRead = (access: Access, document: PolicyDocument): boolean =>
  isInAudience(document.audience, access.audiences) && (access.onlyDocuments?.includes(document.id) ?? true);

const overlaps = (limit: string[], known: string[]) =>
  limit.length === 0 || known.length === 0 || limit.some((value) => known.includes(value));

export const appliesTo = (subject: Subject, document: Pick<PolicyDocument, 'countries' | 'workerTypes'>): boolean =>
  overlaps(document.countries, subject.countries) && overlaps(document.workerTypes, subject.workerTypes);

const countriesLabelled = memoize(5000, (label) =>
  /\b(outside|except|other|non|rest of)\b/i.test(label) ? [] : countriesIn(label),
);

/** Handbooks often mark a country's rule with no metadata: only a table row's label, a heading or the title. */
export function isForOthers(subject: Subject, { document, section }: Passage, rowLabel = ''): boolean {
  const wanted = [...subject.countries, ...(subject.destinations ?? [])];
  if (!wanted.length) return false;
  const named =
    [rowLabel, section, document.title].map(countriesLabelled).find((countries) => countries.length) ??
    document.countries;
  return !overlaps(named, wanted) && !(document.countries.length > 1 && named === document.countries);
}
