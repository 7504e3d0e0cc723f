import { today } from '../../conversations/bot.ts';
import { likenessOf } from '../../conversations/likeness.ts';
import type { Viewer } from '../../conversations/visibility.ts';
import { mayView } from '../../conversations/visibility.ts';
import type { AnswerText, ApprovedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswers } from '../../policies/approved/answers.ts';
import { ruleKey, rulesIn, spellRule } from '../../policies/rules.ts';
import { padded, shareIn } from '../../policies/search/coverage.ts';
import { isSubjectWord, termOf, wordsOf } from '../../policies/search/terms.ts';
import { excerptsOf } from '../../policies/sentences.ts';
import type { Hit, Passage, Rule } from '../../policies/types.ts';
import type { Audiences } from '../../runs/run.ts';
import { audiencesNow } from '../../runs/runs.ts';
import type { Database } from '../../store/database.ts';
import { DAY_MS } from '../../support/dates.ts';
import { figuresIn, statedIn } from '../../support/figures.ts';
import { fingerprint } from '../../support/ids.ts';
import { groupBy, share } from '../../support/lists.ts';
import { isNegative } from '../../support/text.ts';
import { Refusal } from '../errors.ts';
import type { ReviewContext } from '../types.ts';

const SIX_MONTHS_MS = 183 * DAY_MS;
const PASSAGES_CHECKED = 5;
const PASSAGES_FOLLOWED = 20;
const MOST_OF_ITS_WORDS = 0.6;

type Context = Pick<ReviewContext, 'db' | 'library' | 'now' | 'timeZone'>;

/** `overtaken`: text that it replaces has changed, so the document wins again. */
export type AnswerStatus = 'live' | 'overtaken' | 'expired' | 'retired';

export interface ListedAnswer extends ApprovedAnswer {
  status: AnswerStatus;
  /** Why a reviewer should look at it: see `overtaken`; a document now says the same, or something else; or it is six months old. */
  needsLook?: 'overtaken' | 'in_documents' | 'contested' | 'old';
}

export function statusOf(context: Context, { id, retired, expires }: ApprovedAnswer): AnswerStatus {
  if (retired) return 'retired';
  if (expires && expires < today(context)) return 'expired';
  return context.library.changedUnder(id, today(context)).length ? 'overtaken' : 'live';
}

export function listedAnswer(context: Context, answer: ApprovedAnswer): ListedAnswer {
  const status = statusOf(context, answer);
  if (status !== 'live') return { ...answer, status, needsLook: status === 'overtaken' ? status : undefined };
  const isOld = context.now() - answer.confirmedAt >= SIX_MONTHS_MS;
  if (answer.inDocuments === 'newly') return { ...answer, status, needsLook: 'in_documents' };
  if (answer.isContested) return { ...answer, status, needsLook: 'contested' };
  return { ...answer, status, needsLook: isOld ? 'old' : undefined };
}

export const audiencesOfAnswer = (db: Database, { audience, replaces }: AnswerText): Audiences =>
  audiencesNow(
    db,
    [audience],
    replaces.map(({ doc }) => doc),
  );

/** Those in use first. */
export const answersFor = (context: Context, viewer: Viewer): ListedAnswer[] =>
  approvedAnswers(context.db)
    .filter((answer) => mayView(viewer, { audiences: audiencesOfAnswer(context.db, answer) }))
    .map((answer) => listedAnswer(context, answer))
    .sort((a, b) => Number(a.retired) - Number(b.retired));

export function answerFor(context: Context, id: string, viewer: Viewer): ListedAnswer {
  const answer = answersFor(context, viewer).find((known) => known.id === id);
  if (!answer) throw new Refusal('There is no such approved answer, or it is for an audience that you are not in.');
  return answer;
}

const shelfOfReaders = (context: Context, answer: AnswerText) =>
  context.library.shelf({ audiences: audiencesOfAnswer(context.db, answer).flat() }, today(context));

/** The sentences and rows that its readers could be given for its question, whatever they say. */
export function rulesOnQuestion(context: Context, answer: AnswerText): Rule[] {
  const shelf = shelfOfReaders(context, answer);
  const { hits, concepts } = shelf.search([{ text: answer.question, weight: 1 }], answer, PASSAGES_FOLLOWED);
  const holdsQuestion = (rule: Rule) => {
    const terms = padded(`${rule.title} ${rule.section} ${spellRule(rule)}`);
    return shareIn(concepts, terms) >= MOST_OF_ITS_WORDS;
  };
  return hits.flatMap((hit) => (hit.document.approved ? [] : rulesIn(hit).filter(holdsQuestion)));
}

/** Only for an answer that replaces nothing: any other is tied to its document by the text that it replaces. */
export const newRulesOn = (context: Context, answer: ApprovedAnswer): Rule[] =>
  answer.replaces.length
    ? []
    : rulesOnQuestion(context, answer).filter((rule) => !answer.knownRules.includes(wordsId(rule)));

/** The same wherever the words move to. */
const wordsId = (rule: Rule) => fingerprint(ruleKey(rule));

/** What is stored when a reviewer says that an answer holds, with the documents as they are. */
export const confirmedNow = (context: Context, answer: AnswerText) => ({
  confirmedAt: context.now(),
  knownRules: answer.replaces.length ? [] : rulesOnQuestion(context, answer).map(wordsId),
  isContested: undefined,
});

/** A passage of a document, open to the answer's readers, that has all of its figures and most of its words. */
export function passageSaying(context: Context, answer: AnswerText): Passage | undefined {
  const shelf = shelfOfReaders(context, answer);
  const figures = figuresIn(answer.answer, { bareWords: false });
  const terms = wordsOf(answer.answer).filter(isSubjectWord).map(termOf);
  const saysIt = (hit: Hit) => {
    const words = padded(`${hit.document.title} ${hit.section} ${hit.text}`);
    const held = share(terms, (term) => words.includes(` ${term} `)) ?? 0;
    const agrees = (text: string) => figures.length > 0 || isNegative(text) === isNegative(answer.answer);
    const sentences = excerptsOf(hit.text).map(({ text }) => text);
    const closest = sentences.sort((a, b) => likenessOf(b, answer.answer) - likenessOf(a, answer.answer))[0] ?? '';
    return held >= MOST_OF_ITS_WORDS && figures.every(statedIn([hit.text])) && agrees(closest);
  };
  return shelf
    .search([{ text: `${answer.question} ${answer.answer}`, weight: 1 }], answer, PASSAGES_CHECKED)
    .hits.find((hit) => !hit.document.approved && saysIt(hit));
}

/** The documents that should be made to say it, by owner. With none named, it is for whoever keeps the policies. */
export function ownersToAsk({ library, ...clock }: Context, answer: ApprovedAnswer) {
  if (!answer.replaces.length) return answer.inDocuments === 'no' ? [{ owner: undefined, rules: [] }] : [];
  const ownerOf = ({ doc }: Rule) => library.documentInForce(doc, today(clock))?.owner;
  return [...groupBy(answer.replaces, ownerOf)].map(([owner, rules]) => ({ owner, rules }));
}
