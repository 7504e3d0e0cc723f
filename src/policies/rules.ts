import { oneLine } from '../support/text.ts';
import { excerptsOf, joinExcerpts, tableHead, withoutTables } from './sentences.ts';
import type { Passage, Rule } from './types.ts';

type Words = Pick<Rule, 'text' | 'header'>;

/** Equal whatever the case, the spacing or a list's marker. Any other sign may be part of a figure. */
export const ruleKey = ({ text, header = '' }: Words): string =>
  oneLine(`${header} ${text.replace(/^(-|\(?\w{1,3}[.)]) /, '')}`).toLowerCase();

/** An approved answer is one rule, however many sentences it has. */
export function rulesIn({ document, section, text }: Passage): Rule[] {
  const parts: Words[] = document.approved ? [{ text }] : excerptsOf(text);
  return parts.map(({ text, header }) => ({ doc: document.id, title: document.title, section, text, header }));
}

/** As it reads by itself: a row comes with the names of its columns. */
export const spellRule = ({ text, header }: Words): string =>
  header ? withoutTables(`${tableHead(header)}\n${text}`) : text.replace(/^- /, '');

/** A section's name without its number and page, which change when something is added above it. */
export const sectionKey = (section: string): string => section.replace(/§[\d.]+ |, page \d+$/g, '');

export function holdsRule(passage: Passage, rule: Rule): boolean {
  if (rule.isRepeated && sectionKey(passage.section) !== sectionKey(rule.section)) return false;
  const key = ruleKey(rule);
  return rulesIn(passage).some((other) => ruleKey(other) === key);
}

export function withoutRules<Some extends Passage>(passage: Some, rules: Words[]): Some {
  const keys = rules.map(ruleKey);
  const kept = excerptsOf(passage.text).filter((excerpt) => !keys.includes(ruleKey(excerpt)));
  const text = joinExcerpts(kept, [...kept.keys()]);
  return { ...passage, text, links: passage.links.filter((link) => text.includes(link.text)) };
}
