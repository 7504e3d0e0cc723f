import { withoutMarkers } from '../agent/types.ts';
import { rulesCitedBy } from '../conversations/likeness.ts';
import { cellsOf, rulesIn, spellRule } from '../policies/rules.ts';
import { padded, shareIn } from '../policies/search/coverage.ts';
import { isStopWord, termOf, wordsOf } from '../policies/search/terms.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Passage, Rule } from '../policies/types.ts';
import type { RunText } from '../runs/run.ts';
import { figuresIn, statedIn } from '../support/figures.ts';
import { share } from '../support/lists.ts';
import { isNegative } from '../support/text.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';

const PASSAGES_CHECKED = 3;
const MOST_OF_ITS_WORDS = 0.7;
const COMPLAINT =
  /^(wrong|incorrect|outdated|right|correct|true|old|answer|bot|policy|date|changed|nope|pretty|believe|thought)$/;
/** "Payroll told me", "my manager says" or "according to HR,": who said it is no part of what is claimed. */
const HEARSAY =
  /^[^.!?]{0,60}?\b(?:told (?:me|us)|tells (?:me|us)|said|says|confirmed|mentioned|was told|heard)\b|\b(?:according to|as per) [\w ]{1,30}(?:,|$)/gi;

/** Whether the policies back what a correction claims. */
export type Support = { found: false } | { found: true; passage: Passage; rule: Rule };

export const searchAround = (shelf: Shelf, text: RunText, claim: string) =>
  shelf.search(
    [...threadOfThought(text), claim].map((part) => ({ text: part, weight: 1 })),
    profileAsSubject(text.profile),
  );

/** Of the sentences and cells that an answer chiefly cites, those that hold the most of its question. */
export function rulesAskedAbout(shelf: Shelf, text: RunText): Rule[] {
  const cited = text.answer.citations.slice(0, 1).flatMap(rulesCitedBy).flatMap(cellsOf);
  if (cited.length < 2) return cited;
  const { concepts } = searchAround(shelf, text, '');
  const shares = cited.map((rule) => shareIn(concepts, padded(spellRule(rule))));
  return cited.filter((_, index) => shares[index] === Math.max(...shares));
}

/** The figures that a correction puts forward: in "28, not 25" only the first. */
export function claimedFigures(claim: string, { answer }: RunText) {
  const inAnswer = statedIn([withoutMarkers(answer.text)]);
  const figures = figuresIn(claim, { bareWords: false }).filter(({ value }) => !/^(19|20)\d\d$|^[A-Z]/.test(value));
  return { all: figures, fresh: figures.filter((figure) => !inAnswer(figure)) };
}

/** Undefined when it claims nothing that can be looked up. */
export function supportFor(shelf: Shelf, text: RunText, comment: string): Support | undefined {
  const claim = comment.replace(HEARSAY, ' ');
  const { all, fresh } = claimedFigures(claim, text);
  const figures = fresh.length ? fresh : all;
  const terms = wordsOf(claim)
    .filter((word) => !isStopWord(word) && !COMPLAINT.test(word))
    .map(termOf);
  if (!figures.length && terms.length < 2) return undefined;

  // Figures are looked for where the question leads, since any number turns up somewhere in a handbook.
  const found = searchAround(shelf, text, figures.length ? claim.replace(/\d+/g, '') : claim).hits;
  const cited = text.answer.citations.flatMap(({ doc, section }) =>
    shelf.read(doc, { subject: profileAsSubject(text.profile) }).filter((passage) => passage.section === section),
  );
  const heldBy = (words: string) => share(terms, (term) => padded(words).includes(` ${term} `)) ?? 0;
  // "That's not right" and "no," deny the answer, not the rule.
  const isDenial = isNegative(claim.replace(/^\W{0,5}(no|nope)\b|(not|n['’]t) (quite )?(right|correct|true)\b/gi, ''));
  for (const passage of [...found.slice(0, PASSAGES_CHECKED), ...cited]) {
    const rules = rulesIn(passage).sort((a, b) => heldBy(spellRule(b)) - heldBy(spellRule(a)));
    const rule = rules.find((one) => figures.slice(0, 1).every(statedIn([`${one.header ?? ''}\n${one.text}`])));
    const isBacked = figures.length
      ? figures.every(statedIn([passage.text]))
      : heldBy(`${passage.document.title} ${passage.section} ${passage.text}`) >= MOST_OF_ITS_WORDS &&
        isNegative(rule?.text ?? '') === isDenial;
    if (rule && isBacked) return { found: true, passage, rule };
  }
  return { found: false };
}

/** The policy's own sentence or row that backs the latest correction, if it is one that the answer left out. */
export function backingFor({ answer }: RunText, comments: { support?: Support }[]) {
  const support = comments.findLast((comment) => comment.support?.found)?.support;
  if (!support?.found) return undefined;
  const wasSaid =
    answer.quoted &&
    answer.citations.slice(0, 1).some(({ quote, relied = quote }) => relied.includes(support.rule.text));
  return wasSaid ? undefined : { passage: support.passage, text: spellRule(support.rule) };
}
