import { answerQuestion } from '../src/conversations/answer.ts';
import { rulesCitedBy } from '../src/conversations/likeness.ts';
import { answerFrom, blankAnswerForm } from '../src/feedback/approved/form.ts';
import { publishAnswer } from '../src/feedback/approved/publish.ts';
import { listCandidates, runsOf } from '../src/feedback/candidates.ts';
import { offerRecallsForChanges } from '../src/feedback/recalls/changes.ts';
import { offerRecall, openRecall } from '../src/feedback/recalls/recalls.ts';
import { recallWrongAnswers, termsForAnswer } from '../src/feedback/recalls/wrong-answers.ts';
import type { ReviewContext } from '../src/feedback/types.ts';
import { indexApproved } from '../src/policies/indexing/watch.ts';
import type { Rule } from '../src/policies/types.ts';
import { runsWithText } from '../src/runs/runs.ts';
import { copiesOfHandbook, documentCount, questions } from './corpus.ts';
import { projectWithHistory } from './history.ts';
import { benchProject, ms, printTable, repeat, timed, timeEach } from './tools.ts';

const DOCUMENTS = 10_000;
const RUNS = 270_000;
const SAMPLES = 20;
const FLAGS = 30;

type Project = Awaited<ReturnType<typeof benchProject>>;

const reviewOf = ({ bot }: Project): ReviewContext => ({ ...bot, fileCases: [], reviewersNeeded: 1, announce() {} });

const ask = ({ bot, viewer }: Project, question: string) =>
  answerQuestion(bot, { question, source: 'eval', access: viewer, profile: {} });

function publish(project: Project, question: string, replaces: Rule[]) {
  const review = reviewOf(project);
  const form = { ...blankAnswerForm(), question, answer: 'It is now 17 days.', replaces };
  const text = answerFrom(review, form, { viewer: project.viewer, isPrivateWording: () => false });
  return review.db.writeDurably(() => publishAnswer(review, text, 'bench'));
}

/** Questions with the first rule that each is answered from, no rule twice. */
async function answered(project: Project) {
  const found = new Map<string, { question: string; rule: Rule }>();
  for (const question of questions) {
    const [rule] = (await ask(project, question)).text.answer.citations.flatMap(rulesCitedBy);
    if (rule) found.set(rule.text, { question, rule });
  }
  return [...found.values()].slice(0, SAMPLES);
}

async function goingLive() {
  const project = await benchProject({ policies: copiesOfHandbook(Math.ceil(DOCUMENTS / documentCount)) });
  return timeEach(await answered(project), async ({ question, rule }) => {
    const { id } = publish(project, question, [rule]);
    await indexApproved(project.bot.library);
    const { citations } = (await ask(project, question)).text.answer;
    if (!citations.some(({ doc }) => doc === id)) throw new Error(`"${question}" did not get its approved answer.`);
  });
}

async function findingThoseTold() {
  const project = await projectWithHistory(RUNS);
  const review = reviewOf(project);
  const { db } = review;
  const draft = { case: { must_cite: [], must_contain: [] }, correction: 'It is 17 days.' };
  const byQuestion = await timeEach(listCandidates(db, project.viewer).slice(0, SAMPLES), (candidate) =>
    db.write(() =>
      recallWrongAnswers(
        review,
        { ...candidate, draft: draft as never },
        runsWithText(db, runsOf(db, candidate.id).slice(0, FLAGS)),
      ),
    ),
  );
  const byRule: number[] = [];
  for (const { question, rule } of await answered(project)) {
    const answer = publish(project, question, [rule]);
    byRule.push(await timed(() => offerRecall(review, answer.id, termsForAnswer(review, answer))));
    if (!openRecall(db, answer.id)?.people) throw new Error(`Nobody was found who was told "${rule.text}".`);
  }
  const everyRule = await repeat(3, () => offerRecallsForChanges(project.bot, review, new AbortController().signal));
  return { byRule, byQuestion, everyRule };
}

export async function mending(): Promise<void> {
  const live = await goingLive();
  const { byRule, byQuestion, everyRule } = await findingThoseTold();
  const row = (what: string, times: number[]) => [what, ms(times), ms(times, 1)];
  printTable(
    'Mending',
    ['What', 'p50', 'Slowest'],
    [
      row('From saving an approved answer to giving it, among 10,000 documents', live),
      row('Finding those told a replaced rule, among 270,000 runs', byRule),
      row('Finding those given the same wrong answer to a like question', byQuestion),
      row('Comparing every cited rule with the documents', everyRule),
    ],
  );
}
