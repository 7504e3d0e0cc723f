import type { ModalView } from '@slack/web-api';
import { rulesCitedIn } from '../../feedback/approved/drafts.ts';
import type { AnswerForm } from '../../feedback/approved/form.ts';
import { rulesToOffer } from '../../feedback/approved/form.ts';
import { runsOf } from '../../feedback/candidates.ts';
import { shelfFor, visibleRuns } from '../../feedback/card.ts';
import type { Reviewer } from '../../feedback/types.ts';
import { approvedAnswer } from '../../policies/approved/answers.ts';
import type { FullRun } from '../../runs/run.ts';
import type { Context } from '../context.ts';
import type { AnswerFormState, AnswerPurpose } from '../views/answer-form.ts';
import { answerFormView } from '../views/answer-form.ts';

/** A reviewer, or whoever answered a request. Only a reviewer's writing counts towards agreement. */
export type Author = Reviewer & { isReviewer?: boolean };

type Start = Omit<AnswerPurpose, 'answerId' | 'tried'>;

/** The runs that an answer is written for, as far as its author may read them. */
export const runsBehind = ({ db }: Pick<Context, 'db'>, { item, runId }: Start, { viewer }: Author): FullRun[] =>
  visibleRuns(db, item ? runsOf(db, item.id) : runId ? [runId] : [], viewer);

export function answerModal(
  context: Context,
  author: Author,
  form: AnswerForm,
  start: Start & Pick<AnswerPurpose, 'tried'>,
  more: Pick<AnswerFormState, 'find' | 'preview'> = {},
): ModalView {
  const { db, review } = context;
  const cited = rulesCitedIn(runsBehind(context, start, author));
  const isLastWord = review.reviewersNeeded === 1 && author.isReviewer !== false;
  return answerFormView(review.library, {
    ...more,
    form,
    purpose: { ...start, answerId: form.id },
    isEdit: !!approvedAnswer(db, form.id),
    offered: rulesToOffer(shelfFor(review, author.viewer), form, { cited, words: more.find ?? '' }),
    audiences: author.viewer.audiences,
    submit: !start.tried ? 'Preview' : isLastWord ? 'Publish' : 'Send for approval',
  });
}
