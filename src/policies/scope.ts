import { memoize } from '../support/lists.ts';
import { countriesIn } from './places.ts';
import type { Access, Passage, PolicyDocument, Subject } from './types.ts';

export const isInAudience = (audience: readonly string[], memberOf: readonly string[]): boolean =>
  audience.length === 0 || audience.some((name) => memberOf.includes(name));

export const mayRead = (access: Access, document: PolicyDocument): boolean =>
  isInAudience(document.audience, access.audiences) && (access.onlyDocuments?.includes(document.id) ?? true);

const overlaps = (limit: string[], known: string[]) =>
  limit.length === 0 || known.length === 0 || limit.some((value) => known.includes(value));

/** Whether a limit such as a list of countries allows nothing that another does not. */
const isWithin = (inner: string[], outer: string[]): boolean =>
  !outer.length || (inner.length > 0 && inner.every((value) => outer.includes(value)));

export type Scope = Pick<PolicyDocument, 'countries' | 'workerTypes'>;

/** It is known to apply, where `appliesTo` says only that it may. */
export const coversAll = (scope: Scope, subject: Scope): boolean =>
  isWithin(subject.countries, scope.countries) && isWithin(subject.workerTypes, scope.workerTypes);

/** Whether a scope takes in everyone whom both the question and a rule may be about. */
export const coversRule = (scope: Scope, subject: Scope, rule: Scope): boolean =>
  (['countries', 'workerTypes'] as const).every(
    (fact) => isWithin(subject[fact], scope[fact]) || isWithin(rule[fact], scope[fact]),
  );

export const appliesTo = (subject: Subject, document: Scope): boolean =>
  overlaps(document.countries, subject.countries) && overlaps(document.workerTypes, subject.workerTypes);

const countriesLabelled = memoize(5000, (label) =>
  /\b(outside|except|other|non|rest of)\b/i.test(label) ? [] : countriesIn(label),
);

/** Handbooks often mark a country's rule with no metadata: only a table row's label, a heading or the title. */
export const countriesOfRule = ({ document, section }: Passage, rowLabel: string): string[] =>
  [rowLabel, section, document.title].map(countriesLabelled).find((countries) => countries.length) ??
  document.countries;

const ABOUT_PLACES = /\b(travel\w*|trips?|hotels?|per diem|cit(y|ies)|destinations?)\b/i;

/** A hotel cap goes by the place that the question names. A leave rule goes by where the asker is employed. */
export const goesByPlace = ({ document, section }: Passage, header = ''): boolean =>
  ABOUT_PLACES.test(`${document.title} ${section} ${header}`);

export function isForOthers(subject: Subject, passage: Passage, rowLabel = ''): boolean {
  const wanted = [...subject.countries, ...(subject.destinations ?? [])];
  // Reviewers said whom an approved answer covers, whatever places its question names.
  if (!wanted.length || passage.document.approved) return false;
  const named = countriesOfRule(passage, rowLabel);
  const { countries } = passage.document;
  return !overlaps(named, wanted) && !(countries.length > 1 && named === countries);
}
