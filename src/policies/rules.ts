import { measuresIn, statedIn } from '../support/figures.ts';
import { unique } from '../support/lists.ts';
import { oneLine } from '../support/text.ts';
import { cellsInRow, excerptsOf, joinExcerpts, tableHead, tableRow, withoutTables } from './sentences.ts';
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

/** Stands in a row for a cell that an approved answer has replaced. */
const REPLACED_CELL = '…';

const cellAt = (row: string, column: number) => {
  const cells = cellsInRow(row);
  return tableRow([cells[0] ?? '', cells[column] ?? '']);
};

/** A row that gives several things is several rules: its label with each cell. Anything else is one. */
export function cellsOf<Some extends Words>(rule: Some): Some[] {
  const { header, text } = rule;
  const values = header ? [...cellsInRow(text).entries()].filter(([column, cell]) => column && cell) : [];
  if (!header || values.length < 2) return [rule];
  return values
    .filter(([, cell]) => cell !== REPLACED_CELL)
    .map(([column]) => ({ ...rule, header: cellAt(header, column), text: cellAt(text, column) }));
}

/** A rule, and its cells if it has several. */
export const partsOf = <Some extends Words>(rule: Some): Some[] => unique([rule, ...cellsOf(rule)]);

/** All that an approved answer could replace in a passage. */
export const partsIn = (passage: Passage): Rule[] => rulesIn(passage).flatMap(partsOf);

/** Of a row that was shown with a cell replaced, only the other cells were given. */
export const asGiven = <Some extends Words>(rule: Some): Some[] =>
  rule.header && cellsInRow(rule.text).includes(REPLACED_CELL) ? cellsOf(rule) : [rule];

/** As it reads by itself: a row comes with the names of its columns. */
export const spellRule = ({ text, header }: Words): string =>
  header ? withoutTables(`${tableHead(header)}\n${text}`) : text.replace(/^- /, '');

/** A section's name without its number and page, which change when something is added above it. */
export const sectionKey = (section: string): string => section.replace(/§[\d.]+ |, page \d+$/g, '');

export function holdsRule(passage: Passage, rule: Rule): boolean {
  if (rule.isRepeated && sectionKey(passage.section) !== sectionKey(rule.section)) return false;
  const key = ruleKey(rule);
  return partsIn(passage).some((other) => ruleKey(other) === key);
}

export function withoutRules<Some extends Passage>(passage: Some, rules: Words[]): Some {
  const keys = rules.map(ruleKey);
  const isReplaced = (words: Words) => keys.includes(ruleKey(words));
  const kept = excerptsOf(passage.text).flatMap((excerpt) => {
    const { header, text } = excerpt;
    if (isReplaced(excerpt) || cellsOf(excerpt).every(isReplaced)) return [];
    if (!header) return [excerpt];
    const cells = cellsInRow(text).map((cell, column) =>
      isReplaced({ header: cellAt(header, column), text: cellAt(text, column) }) ? REPLACED_CELL : cell,
    );
    return [{ ...excerpt, text: tableRow(cells) }];
  });
  const text = joinExcerpts(kept, [...kept.keys()]);
  return { ...passage, text, links: passage.links.filter((link) => text.includes(link.text)) };
}

/** Whether a rule gives another figure than the answer does for the same kind of thing. */
export function isAtOdds(rule: Rule, answer: string): boolean {
  const units = measuresIn(answer).map(({ unit }) => unit);
  const comparable = measuresIn(spellRule(rule)).filter(({ unit }) => units.includes(unit));
  return comparable.length > 0 && !comparable.some(statedIn([answer]));
}
