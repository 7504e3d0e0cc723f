import { measuresIn, normaliseFigures } from '../../support/figures.ts';
import { groupBy } from '../../support/lists.ts';
import { isAtOdds, partsIn, sectionKey, spellRule } from '../rules.ts';
import { countriesOfRule, coversRule, mayRead } from '../scope.ts';
import { wordOverlap } from '../search/coverage.ts';
import { rowLabel } from '../sentences.ts';
import type { Access, Passage, PolicyDocument, Rule, Subject, Whereabouts } from '../types.ts';
import type { Versions } from '../versions.ts';

const MOSTLY_THE_SAME_WORDS = 0.5;

/** An approved answer, with where the text that it replaces is today, and in what words. */
export interface Amendment {
  passage: Passage;
  targets: { rule: Rule; holders: { passage: Passage; rule: Rule }[]; withheld: PolicyDocument[] }[];
}

const measuresOf = (rule: Rule) => String(measuresIn(spellRule(rule)).map(({ value, unit }) => value + unit));

/** What stands in a rule's place in one document, if that is only new words around the same figures. */
function rewordingOf(rule: Rule, passages: Passage[]) {
  const wordsOnly = (some: Rule) => normaliseFigures(spellRule(some)).replace(/\d+/g, '');
  const candidates = passages
    .flatMap((passage) => partsIn(passage).map((part) => ({ passage, rule: { ...part, isRepeated: rule.isRepeated } })))
    .filter(({ rule: part }) => rowLabel(part) === rowLabel(rule))
    .filter(({ rule: part }) => !rule.isRepeated || sectionKey(part.section) === sectionKey(rule.section))
    .map((found) => ({ ...found, overlap: wordOverlap(wordsOnly(rule), wordsOnly(found.rule)) }));
  const most = candidates.reduce((best, { overlap }) => Math.max(best, overlap), MOSTLY_THE_SAME_WORDS);
  const closest = candidates.filter(({ overlap }) => overlap === most);
  return closest.every((found) => measuresOf(found.rule) === measuresOf(rule)) ? closest.slice(0, 1) : [];
}

export function amendmentOf(answer: Passage, find: (rule: Rule) => Whereabouts): Amendment {
  const targets = (answer.document.approved?.replaces ?? []).map((rule) => {
    const { passages, holders, withheld } = find(rule);
    // Tidying a sentence must not bring back the very figure that the answer corrects.
    const edited = isAtOdds(rule, answer.text)
      ? passages.filter(({ document }) => !holders.some((holder) => holder.document === document))
      : [];
    const reworded = [...groupBy(edited, ({ document }) => document).values()].flatMap((some) =>
      rewordingOf(rule, some),
    );
    return { rule, holders: [...holders.map((passage) => ({ passage, rule })), ...reworded], withheld };
  });
  return { passage: answer, targets };
}

/** The documents that hold the replaced text on a day, or that may. */
function hostsOf({ holders, withheld }: Amendment['targets'][number], versions: Versions, day: string) {
  const hosts = [...holders.map(({ passage }) => passage.document), ...withheld];
  return hosts.filter((host) => versions.isInForce(host, day));
}

/** What it replaces, in the words that the documents have on a day. */
export const replacedOn = ({ targets }: Amendment, versions: Versions, day: string): Rule[] =>
  targets.map(
    ({ rule, holders }) => holders.find(({ passage }) => versions.isInForce(passage.document, day))?.rule ?? rule,
  );

export const rulesReplacedIn = ({ id }: Passage, { targets }: Amendment): Rule[] =>
  targets.flatMap(({ holders }) => holders.filter(({ passage }) => passage.id === id).map(({ rule }) => rule));

/** The replaced sentences and rows that have since changed. If there are any, the document wins again. */
export const changedRules = ({ targets }: Amendment, versions: Versions, day: string): Rule[] =>
  targets.filter((target) => !hostsOf(target, versions, day).length).map(({ rule }) => rule);

/** It gives away what it replaces, so a reader must be allowed that too. A guest needs nothing more. */
export function mayReadAmendment(access: Access, amendment: Amendment, versions: Versions, day: string): boolean {
  const { document } = amendment.passage;
  const hosts = amendment.targets.flatMap((target) => hostsOf(target, versions, day));
  const own = hosts.length ? { audiences: access.audiences } : access;
  return mayRead(own, document) && hosts.every((host) => !host.mark && mayRead(access, host));
}

/**
 * Whether the answer takes the place of a rule for everyone whom the question may be about. Where that is not known,
 * both stay on the shelf, unless the rule was only ever for the people whom the answer covers.
 */
export function displaces(answer: PolicyDocument, subject: Subject, holder: Passage, rule: Rule): boolean {
  const ruleIsFor = { ...holder.document, countries: countriesOfRule(holder, rowLabel(rule)) };
  return coversRule(answer, subject, ruleIsFor);
}
