import { cardFor, shelfFor, visibleRuns } from '../../feedback/card.ts';
import { type CaseForm, formOf } from '../../feedback/case-form.ts';
import { caseFor, editCase, findCase, setRetired } from '../../feedback/cases.ts';
import { awaitsCaseFrom, giveVerdict, proposeCase, reviewsOf, writeCase } from '../../feedback/review.ts';
import { acceptBaseline } from '../../feedback/reviewers.ts';
import { formForFlag, formForGoodAnswer, rewordWithModel } from '../../feedback/suggest.ts';
import { askAgain, forgetWord, teachWord } from '../../feedback/teach.ts';
import type { Candidate, Reviewer, ReviewVerdict } from '../../feedback/types.ts';
import { addedTerms } from '../../policies/company-terms.ts';
import { fingerprint } from '../../support/ids.ts';
import type { Context } from '../context.ts';
import { notice } from '../views/blocks.ts';
import { cardView, newAnswerView, outcomeView, teachView } from '../views/card.ts';
import { caseFormView, type Purpose, purposeSchema, readCaseForm } from '../views/case-form.ts';
import type { HomePlace } from '../views/review-home.ts';
import { showHome } from './home.ts';
import { type ActionResult, forReviewers, type Interaction, type Listeners } from './router.ts';

const REWORDINGS_KEPT_MS = 30 * 60_000;
const BLANK_FORM: CaseForm = { question: '', mustSay: [], mustNotSay: [], correction: '' };

type ReviewListener = (interaction: Interaction, reviewer: Reviewer) => ActionResult | undefined;

export function reviewListeners(context: Context): Listeners {
  const { bot, db, review, people, outbox } = context;
  // The model rewords a question while the reviewer reads its card, since the form must open within three seconds.
  const reworded = new Map<string, string | undefined>();

  const refresh =
    ({ id }: Reviewer, tab: HomePlace['tab'] = 'todo') =>
    () =>
      showHome(context, id, { tab, page: 0 });
  const formView = ({ viewer }: Reviewer, form: CaseForm, purpose: Purpose) =>
    caseFormView(bot.library, shelfFor(review, viewer), form, purpose);

  function nextStep(candidate: Candidate, reviewer: Reviewer): ActionResult {
    const later = refresh(reviewer);
    if (!awaitsCaseFrom(db, candidate, reviewer.id)) {
      const added = findCase(review, candidate.case_id, reviewer.viewer);
      return { modal: outcomeView(candidate, added?.case), later };
    }
    const {
      runs: [run],
      comments,
    } = cardFor(review, candidate.id, reviewer.viewer);
    const form = run ? formForFlag(shelfFor(review, reviewer.viewer), run.text, comments) : BLANK_FORM;
    const question = reworded.get(run?.id ?? '') ?? form.question;
    return { modal: formView(reviewer, { ...form, question }, { for: 'flag', id: candidate.id }), later };
  }

  const buttons: Record<string, ReviewListener> = {
    open_card({ value }, { viewer }) {
      const card = cardFor(review, Number(value), viewer);
      const [run] = card.runs;
      const later = async () => {
        if (!run || reworded.has(run.id)) return;
        reworded.set(run.id, await rewordWithModel(bot, run));
        setTimeout(() => reworded.delete(run.id), REWORDINGS_KEPT_MS).unref();
      };
      return { modal: cardView(card, reviewsOf(db, card.candidate.id)), later };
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
    verdict: ({ about, values }, reviewer) =>
      nextStep(giveVerdict(review, Number(about), reviewer, values.verdict as ReviewVerdict), reviewer),
    case({ about, values }, reviewer) {
      const purpose = purposeSchema.parse(about);
      const form = readCaseForm(shelfFor(review, reviewer.viewer), values);
      if (purpose.for === 'flag') return nextStep(writeCase(review, purpose.id, reviewer, form), reviewer);
      if (purpose.for === 'proposal') return nextStep(proposeCase(review, reviewer, form, purpose.runId), reviewer);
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

  const guarded = (listeners: Record<string, ReviewListener>) =>
    Object.fromEntries(Object.entries(listeners).map(([id, listener]) => [id, forReviewers(people, listener)]));
  return { buttons: guarded(buttons), forms: guarded(forms) };
}
