import { usesModel } from '../../agent/agents.ts';
import { messagesOf, replyById } from '../../conversations/requests.ts';
import { EVERYONE, mayView } from '../../conversations/visibility.ts';
import {
  audienceFor,
  draftOfAnswer,
  formForRun,
  formOfAnswer,
  tryAnswer,
  withoutAddress,
} from '../../feedback/approved/drafts.ts';
import { blankAnswerForm, rulesWithWords } from '../../feedback/approved/form.ts';
import { confirmAnswer, restoreAnswer, retireAnswer } from '../../feedback/approved/publish.ts';
import { answerFor, audiencesOfAnswer, newRulesOn } from '../../feedback/approved/status.ts';
import { shelfFor, visibleRuns } from '../../feedback/card.ts';
import { FormErrors, Refusal } from '../../feedback/errors.ts';
import { changesUnder } from '../../feedback/recalls/changes.ts';
import { dismissRecall, recallFor, sendRecall } from '../../feedback/recalls/recalls.ts';
import { propose, writeFix } from '../../feedback/review.ts';
import { inGeneralTerms } from '../../feedback/suggest.ts';
import { indexApproved } from '../../policies/indexing/watch.ts';
import { isSameWording } from '../../privacy/edits.ts';
import { audiencesNow, loadRun, questionOf } from '../../runs/runs.ts';
import { fingerprint } from '../../support/ids.ts';
import { errorFields } from '../../support/log.ts';
import { count } from '../../support/text.ts';
import type { Context } from '../context.ts';
import type { AnswerFormState } from '../views/answer-form.ts';
import { answerPurposeSchema, readAnswerForm } from '../views/answer-form.ts';
import { approvedAnswerView } from '../views/approved.ts';
import { notice } from '../views/blocks.ts';
import { recallView } from '../views/recall.ts';
import type { Author } from './answer-form.ts';
import { answerModal, runsBehind } from './answer-form.ts';
import { nextStep, refreshHome } from './next-step.ts';
import { requestToHandle } from './requests.ts';
import type { ActionResult, Interaction, Listeners, ReviewListener } from './router.ts';
import { forAllReviewers, forReviewers } from './router.ts';

/** Writing, listing and retiring approved answers, and telling those who were told otherwise. */
export function approvedListeners(context: Context): Listeners {
  const { bot, db, review, people, inbox, log } = context;

  /** Whoever may answer a request may offer their reply for approval. */
  async function authorOfReply(interaction: Interaction, replyId: number) {
    const reply = replyById(db, replyId);
    const request = await requestToHandle(context, reply?.request_id ?? 0, interaction);
    const reviewer = await people.reviewer(interaction.user);
    const author: Author =
      typeof reviewer === 'object' ? reviewer : { id: interaction.user, viewer: EVERYONE, isReviewer: false };
    const sent = messagesOf(db, request.id).flatMap(({ from_asker, text }) => (from_asker ? [text] : []));
    const run = loadRun(db, request.run_id);
    const cited = run?.text?.answer.citations.map(({ doc }) => doc) ?? [];
    if (!mayView(author.viewer, { audiences: audiencesNow(db, [], cited) }))
      throw new Refusal(
        'This question is about a restricted document. Ask a reviewer who may read that to write the answer.',
      );
    const isPublic = run?.privacy === 'public';
    const sentInPrivate = sent.filter((text) => !isPublic || !isSameWording(questionOf(db, request.run_id), text));
    return { author, asker: request.asker, cited, reply: reply?.text ?? '', question: sent[0] ?? '', sentInPrivate };
  }

  async function submit(
    { about, values }: Interaction,
    author: Author,
    sentInPrivate?: string[],
  ): Promise<ActionResult> {
    const { answerId, tried, ...start } = answerPurposeSchema.parse(about);
    const shelf = shelfFor(review, author.viewer);
    const runs = runsBehind(context, start, author);
    const form = readAnswerForm(shelf, answerId, values);
    const find = values.find?.trim();
    if (find && !rulesWithWords(shelf, find).length)
      throw new FormErrors({ find: 'No sentence has these words in this order.' });
    const draft = draftOfAnswer(review, form, { viewer: author.viewer, runs, sentInPrivate });

    const mark = fingerprint(JSON.stringify([draft.answer, find]));
    if (mark === tried) {
      const candidate = start.item ? writeFix(review, start.item, author, draft) : propose(review, author, draft, runs);
      if (author.isReviewer === false)
        return {
          modal: notice('Thank you', 'It goes live once reviewers have approved it. I will tell you what they decide.'),
        };
      return nextStep(context, candidate, author);
    }

    const show = (preview: AnswerFormState['preview']) =>
      answerModal(
        context,
        author,
        form,
        { ...start, tried: typeof preview === 'object' ? mark : undefined },
        { find, preview },
      );
    // What was typed stays in the form, whatever becomes of the trial.
    const withResult = () =>
      tryAnswer(bot, author.viewer, draft.answer, runs[0]).then(
        (result) => show({ text: draft.answer, tried: result, audiences: audiencesOfAnswer(db, draft.answer) }),
        (error) => {
          log.error(errorFields(error), 'preview.failed');
          return show('failed');
        },
      );
    return usesModel(bot.agent) ? { modal: show('asking'), nextModal: withResult } : { modal: await withResult() };
  }

  const changing =
    (change: typeof retireAnswer, title: string, text: string): ReviewListener =>
    async ({ value: id }, reviewer) => {
      change(review, id, reviewer);
      await indexApproved(bot.library);
      return { modal: notice(title, text), replace: true, later: refreshHome(context, reviewer, 'answers') };
    };

  const buttons = forAllReviewers(people, {
    new_answer({ value: runId }, reviewer) {
      const [run] = visibleRuns(db, [runId], reviewer.viewer);
      const form = run ? formForRun(shelfFor(review, reviewer.viewer), run, []) : blankAnswerForm();
      return { modal: answerModal(context, reviewer, form, { runId: run?.id }), replace: true };
    },
    open_answer({ value: id }, { viewer }) {
      const answer = answerFor(review, id, viewer);
      const readable = shelfFor(review, viewer).documents.map((document) => document.id);
      const newRules = newRulesOn(review, answer).filter(({ doc }) => readable.includes(doc));
      return { modal: approvedAnswerView(answer, changesUnder(review, answer), newRules) };
    },
    edit_answer({ value: id }, reviewer) {
      const form = formOfAnswer(shelfFor(review, reviewer.viewer), answerFor(review, id, reviewer.viewer));
      return { modal: answerModal(context, reviewer, form, {}), replace: true };
    },
    retire_answer: changing(retireAnswer, 'Retired', 'The bot no longer gives this answer.'),
    restore_answer: changing(restoreAnswer, 'Restored', 'The bot gives this answer again.'),
    confirm_answer: changing(confirmAnswer, 'Thank you', 'I will ask again in six months.'),
    open_recall: ({ value }, { viewer }) => ({
      modal: recallView(recallFor(db, Number(value), viewer), bot.config.contact),
    }),
    send_recall({ value }, reviewer) {
      const [id, mark = ''] = value.split(' ');
      const people = sendRecall(review, { id: Number(id), mark }, reviewer, (recipient) =>
        inbox.add({
          key: `recall ${id} ${recipient.asker}`,
          lane: `recall ${id}`,
          person: recipient.asker,
          job: { type: 'recall', ...recipient },
        }),
      );
      const text = `I am telling ${count(people, 'person', 'people')}, except any who have left or may no longer read it.`;
      return { modal: notice('On its way', text), replace: true, later: refreshHome(context, reviewer) };
    },
    dismiss_recall({ value }, reviewer) {
      dismissRecall(review, Number(value), reviewer);
      return { modal: notice('Dismissed', 'Nobody is told.'), replace: true, later: refreshHome(context, reviewer) };
    },
  });

  return {
    buttons: {
      ...buttons,
      async approve_reply(click) {
        const replyId = Number(click.value);
        const { author, asker, cited, reply, question } = await authorOfReply(click, replyId);
        const form = {
          ...blankAnswerForm(),
          question: inGeneralTerms({ question, history: [] }),
          answer: withoutAddress(reply, (await people.person(asker)).name),
          audience: audienceFor(shelfFor(review, author.viewer), cited),
        };
        return { modal: answerModal(context, author, form, { replyId }) };
      },
    },
    forms: {
      async answer(form) {
        const { replyId } = answerPurposeSchema.parse(form.about);
        if (!replyId) return forReviewers(people, (_, reviewer) => submit(form, reviewer))(form);
        const { author, sentInPrivate } = await authorOfReply(form, replyId);
        return submit(form, author, sentInPrivate);
      },
    },
  };
}
