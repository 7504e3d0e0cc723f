import type { ModalView } from '@slack/web-api';
import { routeTo } from '../../conversations/owners.ts';
import { mayView } from '../../conversations/visibility.ts';
import { formForRun, formOfAnswer } from '../../feedback/approved/drafts.ts';
import { blankAnswerForm } from '../../feedback/approved/form.ts';
import { answersFor, ownersToAsk } from '../../feedback/approved/status.ts';
import { cardFor, shelfFor } from '../../feedback/card.ts';
import { findCase } from '../../feedback/cases.ts';
import { nextStepFor } from '../../feedback/queue.ts';
import { audiencesOfRecall, openRecall } from '../../feedback/recalls/recalls.ts';
import { answerRecallKey, caseRecallKey } from '../../feedback/recalls/wrong-answers.ts';
import type { Candidate, Reviewer } from '../../feedback/types.ts';
import { approvedAnswer } from '../../policies/approved/answers.ts';
import { indexApproved } from '../../policies/indexing/watch.ts';
import type { Context } from '../context.ts';
import { approvalView, outcomeView } from '../views/card.ts';
import { recallBlocks } from '../views/recall.ts';
import type { HomePlace } from '../views/review-home.ts';
import { answerModal } from './answer-form.ts';
import { showHome } from './home.ts';
import type { ActionResult } from './router.ts';

export const refreshHome =
  (context: Context, { id }: Reviewer, tab: HomePlace['tab'] = 'todo') =>
  () =>
    showHome(context, id, { tab, page: 0 });

export const itemOf = ({ id, revision, kind }: Candidate) => ({ id, revision, isFlag: kind === 'flag' });

/** An answer that cited an approved one is mended by editing that, unless the reviewer wants a separate one. */
export function answerModalFor(
  context: Context,
  reviewer: Reviewer,
  candidate: Candidate,
  { isSeparate = false } = {},
): ModalView {
  const { review } = context;
  const shelf = shelfFor(review, reviewer.viewer);
  const {
    runs: [run],
    comments,
  } = cardFor(review, candidate.id, reviewer.viewer);
  const cited = answersFor(review, reviewer.viewer).find(
    ({ id, retired }) => !retired && id === run?.text.answer.citations[0]?.doc,
  );
  const base = isSeparate ? undefined : (candidate.draft?.answer ?? cited);
  const fresh = run ? formForRun(shelf, run, comments) : blankAnswerForm();
  const form = base ? formOfAnswer(shelf, base) : { ...fresh, question: context.rewordings.of(run) ?? fresh.question };
  return answerModal(context, reviewer, form, { item: itemOf(candidate) });
}

function outcomeOf(context: Context, candidate: Candidate, { viewer }: Reviewer): ModalView {
  const { db, review, bot, settings } = context;
  if (candidate.status !== 'promoted') return outcomeView(candidate);
  const answer = approvedAnswer(db, candidate.draft?.answer?.id ?? '');
  const recall = openRecall(db, answer ? answerRecallKey(answer.id) : caseRecallKey(candidate.id));
  const owners = (answer && !answer.isOwnerAsked ? ownersToAsk(review, answer) : []).map(
    ({ owner = bot.config.contact }) => ({
      owner,
      isReachable: !!routeTo({ owner }, settings.owners),
    }),
  );
  return outcomeView(candidate, {
    added: answer ? undefined : findCase(review, candidate.case_id, viewer)?.case,
    owners,
    recall:
      recall && mayView(viewer, { audiences: audiencesOfRecall(db, recall) })
        ? recallBlocks(recall, bot.config.contact)
        : [],
  });
}

/** What a reviewer is shown once they have acted on an item. By then, an answer that was agreed is being given. */
export async function nextStep(context: Context, candidate: Candidate, reviewer: Reviewer): Promise<ActionResult> {
  const later = refreshHome(context, reviewer);
  const step = nextStepFor(context.review, candidate, reviewer.id);
  if (step === 'write') return { modal: answerModalFor(context, reviewer, candidate), later };
  if (step === 'approve') return { modal: approvalView(candidate), later };
  const modal = outcomeOf(context, candidate, reviewer);
  await indexApproved(context.bot.library);
  return { modal, later };
}
