import { countriesOfRule, isWithin, mayRead } from '../scope.ts';
import { rowLabel } from '../sentences.ts';
import type { Access, Passage, PolicyDocument, Rule, Subject, Whereabouts } from '../types.ts';
import type { Versions } from '../versions.ts';

/** An approved answer, with where the text that it replaces is today. */
export interface Amendment {
  passage: Passage;
  targets: ({ rule: Rule } & Pick<Whereabouts, 'holders' | 'withheld'>)[];
}

export function amendmentOf(passage: Passage, find: (rule: Rule) => Whereabouts): Amendment {
  const targets = (passage.document.approved?.replaces ?? []).map((rule) => {
    const { holders, withheld } = find(rule);
    return { rule, holders, withheld };
  });
  return { passage, targets };
}

/** The documents that hold the replaced text on a day, or that may. */
function hostsOf({ holders, withheld }: Amendment['targets'][number], versions: Versions, day: string) {
  return [...holders.map(({ document }) => document), ...withheld].filter((host) => versions.isInForce(host, day));
}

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
  return (['countries', 'workerTypes'] as const).every(
    (fact) => isWithin(subject[fact], answer[fact]) || isWithin(ruleIsFor[fact], answer[fact]),
  );
}
