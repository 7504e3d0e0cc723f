// npm run bench:approved -- HANDBOOK ANSWERS.jsonl OTHER-QUESTIONS.jsonl [--show]
// Publishes the answers, and asks each one's other wordings and then the other questions, without a key.

import * as z from 'zod';
import { print } from '../src/cli/output/terminal.ts';
import { answerQuestion, findPassages } from '../src/conversations/answer.ts';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { answerFrom, blankAnswerForm, rulesWithWords } from '../src/feedback/approved/form.ts';
import { publishAnswer } from '../src/feedback/approved/publish.ts';
import { shelfFor } from '../src/feedback/card.ts';
import { indexApproved } from '../src/policies/indexing/watch.ts';
import { sum } from '../src/support/lists.ts';
import { readQuestions } from './questions.ts';
import { benchProject, printTable } from './tools.ts';

const answerSchema = z.object({
  question: z.string(),
  answer: z.string(),
  replaces: z.string().optional(),
  wordings: z.array(z.string()),
});

const [policies, answersFile = '', othersFile = '', show] = process.argv.slice(2);
const { bot, viewer } = await benchProject({ policies });
const review = { ...bot, fileCases: [], reviewersNeeded: 1, announce() {} };

const published = readJsonLines(answersFile).map(({ fields }) => {
  const { question, answer, replaces: words, wordings } = answerSchema.parse(fields);
  const replaces = words ? rulesWithWords(shelfFor(review, viewer), words).slice(0, 1) : [];
  if (words && !replaces.length) print(`No sentence has "${words}", so that answer replaces none.`);
  const form = { ...blankAnswerForm(), question, answer, replaces };
  const { id } = publishAnswer(review, answerFrom(review, form, { viewer, isPrivateWording: () => false }), 'bench');
  return { id, question, wordings };
});
await indexApproved(bot.library);

async function approvedFor(question: string) {
  const { text } = await answerQuestion(bot, { question, source: 'eval', access: viewer, profile: {} });
  return text.answer.citations.filter(({ approved }) => approved);
}

const results = { own: 0, wordings: 0, another: 0, found: 0, others: 0 };
for (const { id, question, wordings } of published) {
  if ((await approvedFor(question))[0]?.doc === id) results.own++;
  for (const wording of wordings) {
    const [given] = await approvedFor(wording);
    const passages = await findPassages(bot, { question: wording, source: 'eval', access: viewer, profile: {} });
    if (passages.some(({ document }) => document.id === id)) results.found++;
    if (given?.doc === id) results.wordings++;
    else if (given) results.another++;
    if (show && given?.doc !== id) print(`Missed: ${wording}\n   for: ${question}`);
  }
}
const others = readQuestions(othersFile);
for (const { q } of others) {
  const [given] = await approvedFor(q);
  if (given) results.others++;
  if (given) print(`Asked: ${q}\n  got: ${given.section}`);
}

const total = sum(published.map(({ wordings }) => wordings.length));
printTable(
  'Approved answers, without a key',
  ['Measure', 'Count', 'Of'],
  [
    ['Its own question gets it', results.own, published.length],
    ['Another wording gets it', results.wordings, total],
    ['Another wording gets a different approved answer', results.another, total],
    ['It is among the passages that a model would be given', results.found, total],
    ['Other questions that get one (listed above)', results.others, others.length],
  ],
);
process.exit();
