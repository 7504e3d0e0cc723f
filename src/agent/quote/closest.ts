// The reply when no model writes one: the closest passages, shown as no more than that.

import { onlyPlaceIn } from '../../policies/places.ts';
import { type Excerpt, excerptsOf, isListItem, joinExcerpts, rowLabel } from '../../policies/sentences.ts';
import type { PolicyDocument, Subject } from '../../policies/types.ts';
import { sum, unique } from '../../support/lists.ts';
import { clip, wordingKey } from '../../support/text.ts';
import { type Evidence, quoteOf } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import { type Choice, chooseExcerpts } from './select.ts';

/** For the quotations and their headings together. */
const REPLY_CHARS = 2000;
const FIRST_PASSAGE_CHARS = 600;
const PASSAGE_CHARS = 330;
/** Less room than this is not worth another heading. */
const LEAST_CHARS = 120;
const HEADING_CHARS = 60;
const MOST_PASSAGES = 6;
const WORTH_SHOWING = 0.65;

/** A table is shown with all the rows that may be the asker's. If the question is about one place, that row is theirs. */
function wantedIn({ passage, scores }: Choice, question: string): number[] {
  const all = excerptsOf(passage.text);
  const place = onlyPlaceIn(question);
  const isNamed = (row: Excerpt) => !!place && ` ${wordingKey(rowLabel(row))} `.includes(` ${place} `);
  const isCutOut = (row: Excerpt) =>
    !!row.header && !isNamed(row) && all.some((other) => other.header === row.header && isNamed(other));
  return all.flatMap((excerpt, index) => (scores[index] && !isCutOut(excerpt) ? [index] : []));
}

/** As much of a passage as there is room for: what matches best, then the rest of its table, then what is nearest. */
function within(room: number, choice: Choice, question: string): number[] {
  const { passage, excerpts: chosen, scores } = choice;
  const all = excerptsOf(passage.text);
  const best = scores.indexOf(Math.max(...scores));
  const inChosenTable = (index: number) => !!all[index]?.header && chosen.some((one) => all[one]?.header);
  const tierOf = (index: number) => (index === best ? 0 : chosen.includes(index) ? 1 : inChosenTable(index) ? 2 : 3);
  const wanted = wantedIn(choice, question).sort(
    (a, b) => tierOf(a) - tierOf(b) || Math.abs(a - best - 0.1) - Math.abs(b - best - 0.1),
  );
  let shown: number[] = [];
  for (const index of wanted) {
    const more = [...shown, index].sort((a, b) => a - b);
    if (joinExcerpts(all, more).length <= room) shown = more;
    else if (!shown.length) break;
  }
  return shown;
}

const isChoice = (evidence: Evidence): evidence is Choice => 'scores' in evidence;

/** `chosen` are the rules that quoting takes for the answer. They come first, and the next closest fill the reply. */
export function closestPassages({ reading, subject, retrieval }: Inquiry, chosen: Evidence[]): Evidence[] {
  const choices = chooseExcerpts(reading.question, retrieval.firstSearch(), subject);
  const others = choices.filter(({ passage }) => !chosen.some((one) => one.passage.id === passage.id));
  const forParts = others.filter(({ passage }) => passage.leadsPart);
  const close = others.filter(({ score }) => score >= WORTH_SHOWING * (choices[0]?.score ?? 0));
  const shown: Evidence[] = [];
  for (const one of unique([...chosen, ...forParts, ...close])) {
    const left = REPLY_CHARS - sum(shown.map((evidence) => quoteOf(evidence).length + HEADING_CHARS)) - HEADING_CHARS;
    if (shown.length === MOST_PASSAGES || left < LEAST_CHARS) break;
    if (!isChoice(one)) {
      if (quoteOf(one).length <= left) shown.push(one);
      continue;
    }
    const room = Math.min(left, shown.length && !one.passage.leadsPart ? PASSAGE_CHARS : FIRST_PASSAGE_CHARS);
    const fitting = within(room, one, reading.question);
    const excerpts = fitting.length || shown.length ? fitting : within(left, one, reading.question);
    const relied = chosen.includes(one) ? one.excerpts.filter((index) => excerpts.includes(index)) : [];
    const best = one.scores.indexOf(Math.max(...one.scores));
    if (excerpts.length) shown.push({ passage: one.passage, excerpts, relied, marked: [best] });
  }
  return shown;
}

function withMarks({ passage, excerpts, marked = [] }: Evidence): string {
  const mark = (excerpt: Excerpt) => {
    const marker = isListItem(excerpt.text) ? (/^\s*\S+ /.exec(excerpt.text)?.[0] ?? '') : '';
    return { ...excerpt, text: `${marker}**${excerpt.text.slice(marker.length)}**` };
  };
  const isMarked = ({ header, text }: Excerpt, index: number) =>
    marked.includes(index) && !header && !/[*`\\]/.test(text);
  const all = excerptsOf(passage.text).map((excerpt, index) => (isMarked(excerpt, index) ? mark(excerpt) : excerpt));
  return joinExcerpts(all, excerpts);
}

/** Whom a document is for, as far as that is not known to be the subject. */
function scopeUnlessKnown(subject: Subject, document: PolicyDocument) {
  const unlessKnown = (fact: 'countries' | 'workerTypes') =>
    subject[fact].length === 1 && subject[fact].some((value) => document[fact].includes(value)) ? [] : document[fact];
  return { countries: unlessKnown('countries'), workerTypes: unlessKnown('workerTypes') };
}

const asName = (words: string) => clip(words.replace(/[*_`[\]\\]/g, ''), 45).trim();

/** Quotations as Markdown, each under its section's name and whose rule it is. Each is of a different section. */
export function showQuotes({ subject, phrases }: Inquiry, quotes: Evidence[]): string {
  const firstWritten = quotes.findIndex(({ passage }) => !passage.document.approved);
  const paragraphs = quotes.flatMap((evidence, index) => {
    const { document, section } = evidence.passage;
    const scope = phrases.scope(scopeUnlessKnown(subject, document));
    const name =
      unique([document.title, section.split(' › ').at(-1) ?? ''])
        .map(asName)
        .filter(Boolean)
        .join(' · ') || document.id;
    const heading = document.approved
      ? phrases.say(scope ? 'teamSaysFor' : 'teamSays', { scope, question: document.title })
      : `**${name}**${scope && ` (${phrases.say('appliesTo', { scope })})`}`;
    const opening = index === firstWritten ? [phrases.say('closestPassages')] : [];
    return [...opening, `${heading} [${index + 1}]`, withMarks(evidence).replace(/^(?=[^|\n])/gm, '> ')];
  });
  return paragraphs.join('\n\n');
}
