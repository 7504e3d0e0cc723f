import * as z from 'zod';
import type { Answer, Citation } from '../agent/types.ts';
import { isApprovedId } from '../policies/approved/answers.ts';
import { asGiven, ruleKey, sectionKey } from '../policies/rules.ts';
import { generalGlossary } from '../policies/search/glossary.ts';
import { isSubjectWord, phraseOf, termOf, wordsOf } from '../policies/search/terms.ts';
import { excerptsOf } from '../policies/sentences.ts';
import type { Rule } from '../policies/types.ts';
import { fingerprint } from '../support/ids.ts';
import { jsonOf } from '../support/json.ts';
import { memoize } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';

const NEARLY_ALL = 0.75;

/** The words that say what a question is about, with the glossary's one name for each set of synonyms. */
const subjectWordsOf = memoize(5000, (question) => {
  const words = wordsOf(question).filter(isSubjectWord);
  return new Set(words.map((word) => phraseOf(generalGlossary().get(termOf(word))?.[0]?.topic ?? word)));
});

function compare(a: string, b: string) {
  const [ours, theirs] = [subjectWordsOf(a), subjectWordsOf(b)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return { shared, fewer: Math.min(ours.size, theirs.size), more: Math.max(ours.size, theirs.size) };
}

/** From 0 to 1, for putting the likeliest first. */
export function likenessOf(a: string, b: string): number {
  const { shared, fewer, more } = compare(a, b);
  return shared && (2 * shared) / (fewer + more);
}

/** By their words alone: one only adds a little to the other, or they have nearly all in common. */
export function isSameQuestion(a: string, b: string): boolean {
  const { shared, fewer, more } = compare(a, b);
  if (!shared) return wordingKey(a) === wordingKey(b);
  return (shared === fewer && more <= 2 * fewer) || likenessOf(a, b) >= NEARLY_ALL;
}

/** For two questions that got the same answer, which is evidence already. */
export function isLikeQuestion(a: string, b: string): boolean {
  const { shared, fewer } = compare(a, b);
  return shared ? 2 * shared >= fewer : isSameQuestion(a, b);
}

/** The sentences or rows that a citation rests on. */
export function rulesCitedBy({ doc, title, section, quote, relied = quote, passage, approved }: Citation): Rule[] {
  const parts = approved
    ? [{ text: passage }]
    : excerptsOf(passage)
        .filter(({ text }) => relied.includes(text))
        .flatMap(asGiven);
  return parts.map(({ text, header }: Pick<Rule, 'text' | 'header'>) => ({ doc, title, section, text, header }));
}

/** The same for the same words in the same section. An approved answer's question may change. */
export const ruleId = (rule: Rule): string =>
  fingerprint([rule.doc, isApprovedId(rule.doc) ? '' : sectionKey(rule.section), ruleKey(rule)].join('\n'), 16);

/** What an answer chiefly rests on. Two answers that have one of these in common count as the same answer. */
export const mainRulesOf = ({ citations }: Answer): string[] => citations.slice(0, 1).flatMap(rulesCitedBy).map(ruleId);

export const storedRuleIds = jsonOf(z.array(z.string()));
