import { today } from '../../conversations/bot.ts';
import { isLikeQuestion, isSameQuestion, mainRulesOf, ruleId, rulesCitedBy } from '../../conversations/likeness.ts';
import { exchangeOf } from '../../conversations/threads.ts';
import { citedRuleId, noteRule, noteToldAlso, questionsThatCited, settleTold } from '../../conversations/told.ts';
import type { PublishedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswer } from '../../policies/approved/answers.ts';
import { partsOf, ruleKey, rulesIn, spellRule } from '../../policies/rules.ts';
import { appliesTo } from '../../policies/scope.ts';
import type { Rule } from '../../policies/types.ts';
import { unansweredLike } from '../../runs/queries.ts';
import type { FullRun } from '../../runs/run.ts';
import type { Database } from '../../store/database.ts';
import { groupBy, unique } from '../../support/lists.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import type { Candidate, DraftCase, ReviewContext } from '../types.ts';
import type { RecallTerms } from './recalls.ts';
import { audiencesOfRecall, noteRetold, offerRecall } from './recalls.ts';

// Recalls that follow from a reviewer's fix. `changes.ts` has those that follow from a change in a document.

const WORDINGS_COMPARED = 5;

export const answerRecallKey = (id: string): string => `answer ${id}`;
export const caseRecallKey = (candidateId: number): string => `case ${candidateId}`;

/** Stands for a wrong answer that no sentence is to blame for. It has no words, since the answers were each asker's own. */
const wrongAnswerRule = (key: string): Rule => ({ doc: '', title: '', section: key, text: '' });

/** The runs that gave the same answer as a flagged one, to a question like it. */
function runsAlike(db: Database, flagged: FullRun[]): string[] {
  const alikeAmong = (asked: { id: string; question: string }[], some: FullRun[], isAlike: typeof isLikeQuestion) => {
    const wordings = unique(some.map(({ text }) => text.question)).slice(0, WORDINGS_COMPARED);
    return asked.filter(({ question }) => wordings.some((wording) => isAlike(question, wording))).map(({ id }) => id);
  };
  const byAnswer = groupBy(flagged, ({ text }) => String(mainRulesOf(text.answer)));
  return [...byAnswer].flatMap(([rules, some]) => {
    const ids = some.map(({ id }) => id);
    if (!rules) return alikeAmong(unansweredLike(db, ids), some, isSameQuestion);
    const cited = rules.split(',').flatMap((key) => citedRuleId(db, key) ?? []);
    return alikeAmong(questionsThatCited(db, cited), some, isLikeQuestion);
  });
}

function markWrongAnswers(db: Database, key: string, flagged: FullRun[]): void {
  const runIds = runsAlike(db, flagged);
  if (runIds.length) noteToldAlso(db, noteRule(db, wrongAnswerRule(key)), runIds);
}

const markedUnder = (db: Database, key: string) => [citedRuleId(db, ruleId(wrongAnswerRule(key))) ?? []].flat();

export function termsForAnswer(context: ReviewContext, answer: PublishedAnswer): RecallTerms {
  const { db, library } = context;
  const track = library.ruleTracker(today(context));
  const moved = answer.replaces.flatMap((rule) =>
    track(rule)
      .holders.flatMap(rulesIn)
      .filter((found) => partsOf(found).some((part) => ruleKey(part) === ruleKey(rule))),
  );
  const replaced = [...answer.replaces, ...moved].flatMap((rule) => citedRuleId(db, ruleId(rule)) ?? []);
  const rule = { doc: answer.id, title: answer.question, section: answer.question, text: answer.answer };
  return {
    cause: 'wrong',
    ruleIds: unique([...replaced, ...markedUnder(db, answerRecallKey(answer.id))]),
    scope: answer,
    before: answer.replaces.map(spellRule),
    after: { rule, passage: answer.answer, approvedOn: answer.approvedOn, expires: answer.expires },
    documents: unique([answer.id, ...answer.replaces.map(({ doc }) => doc)]),
  };
}

function termsForCase(context: ReviewContext, candidate: Candidate): RecallTerms {
  const { case: item, correction } = candidate.draft as DraftCase;
  const source = item.must_contain.length
    ? context.library.documentInForce(item.must_cite[0] ?? '', today(context))
    : undefined;
  const title = source?.title ?? '';
  return {
    cause: 'wrong',
    ruleIds: markedUnder(context.db, caseRecallKey(candidate.id)),
    scope: profileAsSubject({ country: item.country, workerType: item.worker_type }),
    before: [],
    // Reviewers' words are no rule that could be followed from here on, so they name no document.
    after: correction
      ? { rule: { doc: '', title, section: title, text: correction }, passage: '', url: source?.url }
      : undefined,
    documents: item.must_cite,
  };
}

/** For a fix that has been agreed. The flagged threads get their correction at once, and the rest wait for a tap. */
export function recallWrongAnswers(context: ReviewContext, candidate: Candidate, flagged: FullRun[]): void {
  const { db } = context;
  const answer = approvedAnswer(db, candidate.draft?.answer?.id ?? '');
  const key = answer ? answerRecallKey(answer.id) : caseRecallKey(candidate.id);
  // Those who were given the text that an answer replaces, or its own earlier text, are found by that text.
  const blamed = (answer?.replaces ?? []).map(ruleId);
  const isExplained = ({ text }: FullRun) =>
    text.answer.citations.some(
      (citation) =>
        citation.doc === answer?.id ||
        rulesCitedBy(citation)
          .flatMap(partsOf)
          .some((rule) => blamed.includes(ruleId(rule))),
    );
  markWrongAnswers(
    db,
    key,
    flagged.filter((run) => !isExplained(run)),
  );

  const terms = answer ? termsForAnswer(context, answer) : termsForCase(context, candidate);
  // A thread's correction leaves out what is restricted, so those who may read that still have it to hear.
  const isOpen = !audiencesOfRecall(db, terms).length;
  const corrected = flagged.filter(({ text }) => isOpen && appliesTo(profileAsSubject(text.profile), terms.scope));
  const askers = corrected.flatMap(({ id }) => exchangeOf(db, id)?.asker ?? []);
  settleTold(db, terms, askers);
  for (const { id } of corrected) noteRetold(db, id, terms);
  offerRecall(context, key, terms);
}
