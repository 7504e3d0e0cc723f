import { answerQuestion } from '../../conversations/answer.ts';
import type { Bot } from '../../conversations/bot.ts';
import { today } from '../../conversations/bot.ts';
import { rulesCitedBy } from '../../conversations/likeness.ts';
import type { Viewer } from '../../conversations/visibility.ts';
import type { AnswerText } from '../../policies/approved/answers.ts';
import { answerTextSchema, approvedAnswer } from '../../policies/approved/answers.ts';
import { isAtOdds } from '../../policies/rules.ts';
import { appliesTo } from '../../policies/scope.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Rule } from '../../policies/types.ts';
import type { FullRun, RunText } from '../../runs/run.ts';
import { clip, wordingKey } from '../../support/text.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import type { Card } from '../card.ts';
import { inGeneralTerms } from '../suggest.ts';
import { backingFor, claimedFigures, rulesAskedAbout } from '../support.ts';
import type { DraftCase, ReviewContext } from '../types.ts';
import { originOf, repeatsSource } from '../wording.ts';
import type { AnswerForm } from './form.ts';
import { ANSWER_LIMITS, answerFrom, asTheyStand, blankAnswerForm } from './form.ts';
import { caseForAnswer } from './publish.ts';
import { answerFor, audiencesOfAnswer } from './status.ts';

const GREETINGS = ['hi', 'hello', 'hey', 'dear', 'thanks'];

export const rulesCitedIn = (runs: FullRun[]): Rule[] =>
  runs
    .slice(0, 1)
    .flatMap(({ text }) => text.answer.citations.filter(({ approved }) => !approved).flatMap(rulesCitedBy));

/** What it replaces and has since changed is left out, for the author to choose again. */
export const formOfAnswer = (shelf: Shelf, text: AnswerText): AnswerForm => ({
  ...answerTextSchema.parse(text),
  replaces: asTheyStand(shelf, text.replaces),
});

/** An answer that follows from a restricted document starts out as restricted. */
export function audienceFor(shelf: Shelf, documents: (string | undefined)[]): string[] {
  const drawnOn = shelf.documents.filter(({ id }) => documents.includes(id));
  return drawnOn.flatMap(({ audience }) => audience.filter((name) => shelf.audiences.includes(name))).slice(0, 1);
}

/** The right answer is filled in only from a policy that backs a correction: the correction alone is a claim. */
export function formForRun(shelf: Shelf, { text }: FullRun, comments: Card['comments']): AnswerForm {
  const claims = comments.flatMap((comment) => (comment.text && !comment.support?.found ? [comment.text] : []));
  const claimed = claims.flatMap((claim) => claimedFigures(claim, text).fresh.map(({ written }) => written)).join(', ');
  const [main] = text.answer.citations;
  const disputed = main && !main.approved ? rulesAskedAbout(shelf, text).filter((rule) => isAtOdds(rule, claimed)) : [];
  const backing = backingFor(text, comments);
  const source = backing?.passage.document;
  return {
    ...blankAnswerForm(),
    question: clip(inGeneralTerms(text), ANSWER_LIMITS.question),
    answer: backing?.text ?? '',
    countries: source?.countries.length ? source.countries : undefined,
    workerTypes: source?.workerTypes.length ? source.workerTypes : undefined,
    audience: audienceFor(shelf, [source?.id, ...text.answer.citations.map(({ doc }) => doc)]),
    replaces: disputed.length === 1 && !backing ? asTheyStand(shelf, disputed) : [],
  };
}

/** Checks the form, and gives the draft that reviewers are to agree on. `sentInPrivate` is any other wording to keep out. */
export function draftOfAnswer(
  context: ReviewContext,
  form: AnswerForm,
  { viewer, runs, sentInPrivate = [] }: { viewer: Viewer; runs: FullRun[]; sentInPrivate?: string[] },
): DraftCase & { answer: AnswerText } {
  const known = approvedAnswer(context.db, form.id) && answerFor(context, form.id, viewer);
  const isPublished = (words: string) => !!known && [known.question, ...known.wordings].includes(words);
  const isPrivateWording = (words: string) =>
    !isPublished(words) &&
    (originOf(context.db, words, runs).privateWording || sentInPrivate.some(repeatsSource(words)));
  const answer = answerFrom(context, form, { viewer, isPrivateWording });
  const origin = originOf(context.db, answer.question, runs);
  // An edit may open an answer to reviewers who could not read it before.
  const replacesAnswer = known && !audiencesOfAnswer(context.db, known).length ? known.answer : undefined;
  return { answer, case: caseForAnswer(context, answer), origin, correction: answer.answer, replacesAnswer };
}

/** What the bot would answer if this were published. Its text is not stored. */
export async function tryAnswer(bot: Bot, viewer: Viewer, text: AnswerText, run?: FullRun): Promise<RunText> {
  const covered = { country: text.countries[0], workerType: text.workerTypes[0] };
  const asked = run && appliesTo(profileAsSubject(run.text.profile), text) ? run.text : undefined;
  const tried = await answerQuestion(bot, {
    question: asked?.question ?? text.question,
    history: asked?.history,
    profile: {
      country: asked?.profile.country ?? covered.country,
      workerType: asked?.profile.workerType ?? covered.workerType,
    },
    access: viewer,
    source: 'eval',
    figuresOnly: true,
    trying: { ...text, approvedOn: today(bot) },
  });
  return tried.text;
}

/** A reply without the greeting or name that it opens with. */
export function withoutAddress(reply: string, name: string): string {
  const [opening = ''] = /^[^,!\n]{1,40}[,!\n]\s*/.exec(reply) ?? [];
  const words = wordingKey(opening).split(' ');
  const isAddress = words.every((word) => [...GREETINGS, ...wordingKey(name).split(' ')].includes(word));
  const rest = opening && isAddress ? reply.slice(opening.length) : reply;
  return rest === reply ? reply : rest.charAt(0).toUpperCase() + rest.slice(1);
}
