import { today } from '../../conversations/bot.ts';
import { ruleId } from '../../conversations/likeness.ts';
import { promotedCases } from '../../evals/cases/promoted.ts';
import type { Case } from '../../evals/cases/schema.ts';
import { caseShape } from '../../evals/cases/schema.ts';
import { allCases, twinOf } from '../../evals/cases/suite.ts';
import { matcherFor } from '../../evals/grading/match.ts';
import type { AnswerText, ApprovedAnswer } from '../../policies/approved/answers.ts';
import { approvedAnswer, saveApprovedAnswer } from '../../policies/approved/answers.ts';
import { isAtOdds, spellRule } from '../../policies/rules.ts';
import { measuresIn, statedIn } from '../../support/figures.ts';
import { unique } from '../../support/lists.ts';
import { audit } from '../audit.ts';
import { liftDoubtsMendedBy } from '../candidates.ts';
import { shelfFor } from '../card.ts';
import { storeCase } from '../cases.ts';
import { Refusal } from '../errors.ts';
import { withdrawRecall } from '../recalls/recalls.ts';
import { answerRecallKey } from '../recalls/wrong-answers.ts';
import type { ReviewContext, Reviewer } from '../types.ts';
import { asTheyStand, refuseRival } from './form.ts';
import { answerFor, audiencesOfAnswer, confirmedNow, passageSaying } from './status.ts';

/** The case that holds the bot to an answer. It takes the place of any case that asks the same. */
export function caseForAnswer(context: ReviewContext, text: AnswerText): Case {
  const answerSays = matcherFor(text.answer);
  const fresh = measuresIn(text.answer).filter(
    (figure) => !statedIn([text.question])(figure) && answerSays(figure.written),
  );
  const outdated = text.replaces
    .filter((rule) => isAtOdds(rule, text.answer))
    .flatMap((rule) => measuresIn(spellRule(rule)))
    .filter(({ unit, written }) => unit === fresh[0]?.unit && !matcherFor(text.question)(written));
  const item = caseShape.parse({
    id: approvedAnswer(context.db, text.id)?.caseId ?? `case-${text.id}`,
    q: text.question,
    country: text.countries[0],
    worker_type: text.workerTypes[0],
    audience: unique(audiencesOfAnswer(context.db, text).flatMap((names) => names.slice(0, 1))),
    must_cite: [text.id],
    must_contain: fresh.slice(0, 1).map(({ written }) => written),
    must_not_contain: outdated.slice(0, 1).map(({ written }) => written),
    promoted: true,
  });
  return { ...item, id: twinOf(item, allCases(context, context.fileCases))?.case.id ?? item.id };
}

function saveCase(context: ReviewContext, answer: AnswerText, item: Case, retired = false): void {
  const known = allCases(context, context.fileCases).find((entry) => entry.case.id === item.id);
  storeCase(context, {
    case: item,
    // Its question has been published as the team's. Older results under the same id may still hold an asker's words.
    origin: { wordedLike: known?.origin.wordedLike ?? [], privateWording: false },
    audiences: audiencesOfAnswer(context.db, answer),
    version: known?.version ?? 0,
    retired,
    createdAt: known?.createdAt || context.now(),
  });
}

export function retireCaseOf(context: ReviewContext, answer: ApprovedAnswer): void {
  const known = promotedCases(context.db).find((entry) => entry.case.id === answer.caseId);
  if (known && !known.retired && known.case.must_cite.includes(answer.id)) saveCase(context, answer, known.case, true);
}

/** Stores an answer that has been agreed, with its case. It is given from the next `indexApproved`. */
export function publishAnswer(context: ReviewContext, text: AnswerText, actor: string): ApprovedAnswer {
  const { db } = context;
  refuseRival(context, text);
  const before = approvedAnswer(db, text.id);
  const item = caseForAnswer(context, text);
  if (before && before.caseId !== item.id) retireCaseOf(context, before);
  const asksTheSame = (known: AnswerText) =>
    known.answer === text.answer && String(known.replaces.map(ruleId)) === String(text.replaces.map(ruleId));
  const answer: ApprovedAnswer = {
    ...text,
    approvedOn: today(context),
    ...confirmedNow(context, text),
    retired: false,
    caseId: item.id,
    inDocuments: !text.replaces.length && passageSaying(context, text) ? 'yes' : 'no',
    isOwnerAsked: !!before?.isOwnerAsked && asksTheSame(before),
  };
  saveApprovedAnswer(db, answer);
  saveCase(context, answer, item);
  audit(context, actor, before ? 'answer_edited' : 'answer_added', answer.id);
  return answer;
}

/** If a document has taken the answer over, its case goes on to hold the bot to that document. */
export function retireAnswer(context: ReviewContext, id: string, { id: actor, viewer }: Reviewer): void {
  const { db } = context;
  db.writeDurably(() => {
    const answer = answerFor(context, id, viewer);
    if (answer.retired) return;
    const item = promotedCases(db).find((entry) => entry.case.id === answer.caseId && !entry.retired)?.case;
    const heir = item && passageSaying(context, answer)?.document.id;
    if (heir) saveCase(context, answer, { ...item, must_cite: [heir] });
    else retireCaseOf(context, answer);
    saveApprovedAnswer(db, { ...answer, retired: true });
    withdrawRecall(db, answerRecallKey(id));
    liftDoubtsMendedBy(db, id);
    audit(context, actor, 'answer_retired', id);
  });
}

export function restoreAnswer(context: ReviewContext, id: string, { id: actor, viewer }: Reviewer): void {
  const { db } = context;
  db.writeDurably(() => {
    const answer = answerFor(context, id, viewer);
    if (!answer.retired) return;
    if (answer.expires && answer.expires < today(context))
      throw new Refusal('Its last day has passed. Edit it to set another.');
    if (asTheyStand(shelfFor(context, viewer), answer.replaces).length < answer.replaces.length)
      throw new Refusal('The text that it replaced has changed since. Edit it, and choose again what it replaces.');
    refuseRival(context, answer);
    const item = caseForAnswer(context, answer);
    const inDocuments = answer.inDocuments === 'no' ? 'no' : 'yes';
    saveApprovedAnswer(db, {
      ...answer,
      ...confirmedNow(context, answer),
      retired: false,
      caseId: item.id,
      inDocuments,
    });
    saveCase(context, answer, item);
    audit(context, actor, 'answer_restored', id);
  });
}

/** A reviewer says that it still holds, and is not asked again for six months. */
export function confirmAnswer(context: ReviewContext, id: string, { id: actor, viewer }: Reviewer): void {
  context.db.writeDurably(() => {
    const answer = answerFor(context, id, viewer);
    const inDocuments = answer.inDocuments === 'no' ? 'no' : 'yes';
    saveApprovedAnswer(context.db, { ...answer, ...confirmedNow(context, answer), inDocuments });
    audit(context, actor, 'answer_confirmed', id);
  });
}
