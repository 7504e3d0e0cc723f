import * as z from 'zod';
import { isWaiting } from '../../feedback/candidates.ts';
import { cardFor, shelfFor, visibleRuns } from '../../feedback/card.ts';
import { type CaseForm, formOf } from '../../feedback/case-form.ts';
import { caseFor, editCase, setRetired } from '../../feedback/cases.ts';
import { mergeInto, mergeTargets, splitOff } from '../../feedback/merge.ts';
import { nextStepFor, reviewsOf } from '../../feedback/queue.ts';
import {
  approveFix,
  candidateToFix,
  giveVerdict,
  proposeCase,
  settleAlone,
  waitingCandidate,
  writeCase,
} from '../../feedback/review.ts';
import { acceptBaseline } from '../../feedback/reviewers.ts';
import { caseFormFor, formForGoodAnswer } from '../../feedback/suggest.ts';
import { askAgain, forgetWord, teachWord } from '../../feedback/teach.ts';
import type { Reviewer, ReviewVerdict } from '../../feedback/types.ts';
import { addedTerms } from '../../policies/company-terms.ts';
import { fingerprint } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import type { Context } from '../context.ts';
import { notice } from '../views/blocks.ts';
import { cardView, mergeView, newAnswerView, teachView } from '../views/card.ts';
import { caseFormView, type Purpose, purposeSchema, readCaseForm } from '../views/case-form.ts';
import { NOT_SET } from '../views/home.ts';
import type { HomePlace } from '../views/review-home.ts';
import { answerModalFor, itemOf, nextStep, refreshHome } from './next-step.ts';
import type { ActionResult, Interaction, Listeners, ReviewListener } from './router.ts';
import { forAllReviewers } from './router.ts';

const BLANK_FORM: CaseForm = { question: '', mustSay: [], mustNotSay: [], correction: '' };

const seenSchema = z.object({ id: z.int(), revision: z.int() });
const itemValue = jsonOf(z.object({ id: z.int() }));

export function reviewListeners(context: Context): Listeners {
  const { bot, db, review, people, outbox, rewordings } = context;
  const refresh = (reviewer: Reviewer, tab?: HomePlace['tab']) => refreshHome(context, reviewer, tab);
  const formView = ({ viewer }: Reviewer, form: CaseForm, purpose: Purpose) =>
    caseFormView(bot.library, shelfFor(review, viewer), form, purpose);

  function cardOf(id: number, reviewer: Reviewer): ActionResult {
    const card = cardFor(review, id, reviewer.viewer);
    const step = nextStepFor(review, card.candidate, reviewer.id);
    return { modal: cardView(card, reviewsOf(db, id), step), later: () => rewordings.prepare(card.runs[0]) };
  }

  /** Until they have given a verdict on a flag, its fix is not theirs to see. */
  const itemToFix = ({ value }: Interaction, reviewer: Reviewer) =>
    candidateToFix(review, itemValue.parse(value).id, reviewer);

  const buttons: Record<string, ReviewListener> = {
    open_card: ({ value }, reviewer) => cardOf(Number(value), reviewer),
    split_off({ value }, reviewer) {
      const [id, runId = ''] = value.split(' ');
      splitOff(review, Number(id), runId, reviewer);
      return { ...cardOf(Number(id), reviewer), replace: true, later: refresh(reviewer) };
    },
    settle_alone: async ({ value }, reviewer) => ({
      ...(await nextStep(context, settleAlone(review, Number(value), reviewer), reviewer)),
      replace: true,
    }),
    change_answer: (click, reviewer) => ({
      modal: answerModalFor(context, reviewer, itemToFix(click, reviewer)),
      replace: true,
    }),
    write_answer: (click, reviewer) => ({
      modal: answerModalFor(context, reviewer, itemToFix(click, reviewer), { isSeparate: true }),
      replace: true,
    }),
    write_case(click, reviewer) {
      const candidate = itemToFix(click, reviewer);
      const card = cardFor(review, candidate.id, reviewer.viewer);
      const form = caseFormFor(review, card, reviewer.viewer, rewordings.of(card.runs[0])) ?? BLANK_FORM;
      return { modal: formView(reviewer, form, { for: 'item', ...itemOf(candidate) }), replace: true };
    },
    new_case({ value: runId }, reviewer) {
      const [run] = visibleRuns(db, [runId], reviewer.viewer);
      return {
        modal: formView(reviewer, run ? formForGoodAnswer(run.text) : BLANK_FORM, { for: 'proposal', runId: run?.id }),
      };
    },
    edit_case({ value: id }, reviewer) {
      const { case: item, version } = caseFor(review, id, reviewer.viewer);
      return { modal: formView(reviewer, formOf(item), { for: 'edit', id, version }) };
    },
    retire_case({ value: id }, reviewer) {
      setRetired(review, id, reviewer, true);
      return {
        modal: notice('Retired', 'The case will no longer be run.'),
        replace: true,
        later: refresh(reviewer, 'cases'),
      };
    },
    restore_case({ value: id }, reviewer) {
      setRetired(review, id, reviewer, false);
      return { later: refresh(reviewer, 'cases') };
    },
    teach_word: ({ value }) => ({ modal: teachView(Number(value)) }),
    forget_word({ value }, reviewer) {
      for (const line of addedTerms(db)) if (fingerprint(line) === value) forgetWord(review, reviewer, line);
      return { later: refresh(reviewer, 'words') };
    },
    accept_baseline({ value: evalId, channel, messageTs, id }, reviewer) {
      db.writeDurably(() => {
        acceptBaseline(review, reviewer, evalId);
        const text = 'A reviewer accepted this run as the new baseline.';
        if (channel) outbox.post({ key: `baseline ${id}`, channel, thread: messageTs, text });
      });
      return undefined;
    },
  };

  const forms: Record<string, ReviewListener> = {
    verdict({ about, values }, reviewer) {
      const seen = seenSchema.parse(about);
      const isDuplicate = values.verdict === 'duplicate';
      const targets = isDuplicate ? mergeTargets(review, waitingCandidate(db, seen.id, reviewer), reviewer.viewer) : [];
      if (targets.length) return { modal: mergeView(seen.id, targets) };
      return nextStep(context, giveVerdict(review, seen, reviewer, values.verdict as ReviewVerdict), reviewer);
    },
    merge({ about, values }, reviewer) {
      const id = Number(about);
      if (values.target === NOT_SET)
        return nextStep(context, giveVerdict(review, { id, revision: 0 }, reviewer, 'duplicate'), reviewer);
      const target = mergeInto(review, id, Number(values.target), reviewer);
      const text = isWaiting(target)
        ? `It is now part of item #${target.id}.`
        : 'Its threads have been given the correction.';
      return { modal: notice('Merged', text), later: refresh(reviewer) };
    },
    approve_fix: ({ about }, reviewer) =>
      nextStep(context, approveFix(review, seenSchema.parse(about), reviewer), reviewer),
    case({ about, values }, reviewer) {
      const purpose = purposeSchema.parse(about);
      const form = readCaseForm(shelfFor(review, reviewer.viewer), values);
      if (purpose.for === 'item') return nextStep(context, writeCase(review, purpose, reviewer, form), reviewer);
      if (purpose.for === 'proposal')
        return nextStep(context, proposeCase(review, reviewer, form, purpose.runId), reviewer);
      editCase(review, purpose, reviewer, form);
      return { later: refresh(reviewer, 'cases') };
    },
    teach({ about, values }, reviewer) {
      const [run] = cardFor(review, Number(about), reviewer.viewer).runs;
      teachWord(review, reviewer, values.say ?? '', values.means ?? '');
      if (!run) return { modal: notice('Word added', 'I no longer hold the question, so I cannot ask it again.') };
      const nextModal = async () => newAnswerView((await askAgain(bot, reviewer, run)).text.answer);
      return { modal: newAnswerView(), nextModal };
    },
  };

  return { buttons: forAllReviewers(people, buttons), forms: forAllReviewers(people, forms) };
}
