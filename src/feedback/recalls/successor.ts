import { ruleKey, rulesIn, sectionKey } from '../../policies/rules.ts';
import { wordOverlap } from '../../policies/search/coverage.ts';
import { excerptsOf, rowLabel } from '../../policies/sentences.ts';
import type { Passage, Rule } from '../../policies/types.ts';

const ALIKE = { inSection: 0.3, elsewhere: 0.55 };
const SAME_PLACE = 0.5;

export interface Successor {
  rule: Rule;
  passage: Passage;
}

/** The sentence, pair of sentences or row that has taken a rule's place, if one has. `around` is its old passage. */
export function successorOf(rule: Rule, around: string, passages: Passage[]): Successor | undefined {
  const old = excerptsOf(around).map(ruleKey);
  const place = old.indexOf(ruleKey(rule));
  const all = passages.flatMap((passage) => rulesIn(passage).map((found) => ({ rule: found, passage })));
  const inSection = (index: number) => {
    const found = all[index]?.rule;
    return found && sectionKey(found.section) === sectionKey(rule.section) ? found : undefined;
  };
  const keyAt = (index: number) => {
    const found = inSection(index);
    return found && ruleKey(found);
  };

  const candidates = all.flatMap((first, start) =>
    [1, 2].flatMap((length) => {
      const parts = all.slice(start, start + length);
      const isNew = parts.every((part) => !old.includes(ruleKey(part.rule)));
      const isOneStretch = parts.every((part) => part.passage === first.passage && !part.rule.header);
      if (!isNew || parts.length < length || (length > 1 && (rule.header || !isOneStretch))) return [];
      const text = parts.map((part) => part.rule.text).join(' ');
      const isInItsPlace =
        !!inSection(start) && keyAt(start - 1) === old[place - 1] && keyAt(start + length) === old[place + 1];
      const hasItsLabel = !!rule.header && !!inSection(start) && rowLabel(first.rule) === rowLabel(rule);
      const score = wordOverlap(rule.text, text) + SAME_PLACE * Number(hasItsLabel || (isInItsPlace && !rule.header));
      const isAlike = score >= (inSection(start) && !rule.header ? ALIKE.inSection : ALIKE.elsewhere);
      return isAlike ? [{ passage: first.passage, rule: { ...first.rule, text }, score }] : [];
    }),
  );
  return candidates.sort((a, b) => b.score - a.score)[0];
}
