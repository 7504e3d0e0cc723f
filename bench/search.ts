// npm run bench:search -- POLICY_FOLDER QUESTIONS.jsonl
// npm run bench:search -- OR_SHARC_RULES.json QUESTIONS.jsonl

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../src/agent/types.ts';
import { answerQuestion, findPassages } from '../src/conversations/answer.ts';
import type { Bot } from '../src/conversations/bot.ts';
import { today } from '../src/conversations/bot.ts';
import { scanFolder } from '../src/policies/sources/folder-scan.ts';
import { quantile, share } from '../src/support/lists.ts';
import { percent, readTextFile } from '../src/support/text.ts';
import { lastUserText, reads, startClaude } from '../test/servers/claude/index.ts';
import { orSharc } from './or-sharc.ts';
import { plainFts5 } from './plain-fts5.ts';
import { askOf, holdsEvidence, type Question, readQuestions } from './questions.ts';
import { benchProject, ms, printTable, timeEach } from './tools.ts';

type Search = (question: string) => string[] | Promise<string[]>;

const [folder, questionFile] = process.argv.slice(2);
if (!folder || !questionFile) throw new Error('Usage: npm run bench:search -- POLICY_FOLDER QUESTIONS.jsonl');
if (folder.endsWith('.json')) {
  await orSharc(folder, questionFile);
  process.exit();
}
const questions = readQuestions(questionFile);
const answerable = questions.filter(({ gold }) => gold.length);

const ours = (bot: Bot) => async (question: string) =>
  (await findPassages(bot, askOf(question))).map(({ text }) => text);

function sectionsByFts5(texts: string[]): Search {
  const sections = texts.flatMap((text) => text.split(/^(?=#)/m));
  const search = plainFts5(sections);
  return (question) => search(question).map((position) => sections[position] ?? '');
}

// The rewrites in the question file stand in for the small model's.
const claude = await startClaude((request) => {
  const { message: question } = JSON.parse(lastUserText(request));
  const keywords = questions.find(({ q }) => q === question)?.rewrite ?? '';
  return reads({ question, keywords });
});
const { bot } = await benchProject({ policies: folder });
const keyed = await benchProject(
  { policies: folder },
  { ANTHROPIC_API_KEY: claude.apiKey, ANTHROPIC_BASE_URL: claude.url },
);

// The peers read text files as they are, and get Word and PDF through our readers.
const texts = (await scanFolder(folder)).files.map(({ path }) => {
  const id = bot.library.inventory(today(bot)).documents.find((document) => document.path === path)?.id ?? '';
  return /\.(pdf|docx)$/i.test(path)
    ? bot.library
        .shelf({ audiences: [] }, '9999-01-01')
        .read(id)
        .map(({ text }) => text)
        .join('\n\n')
    : readTextFile(join(folder, path));
});
const contenders: Record<string, Search> = { policybot: ours(bot), 'plain FTS5': sectionsByFts5(texts) };
if (questions.some(({ rewrite }) => rewrite)) contenders['policybot, rewrites replayed'] = ours(keyed.bot);
if (existsSync(new URL('peers/node_modules', import.meta.url))) {
  const { langchainSearch } = await import(new URL('peers/langchain.mjs', import.meta.url).href);
  contenders['LangChain BM25'] = await langchainSearch(texts, (text: string) => text);
  contenders['LangChain BM25, lower-cased'] = await langchainSearch(texts, (text: string) =>
    text.toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, ' '),
  );
} else console.error('To run LangChain beside it: npm install --prefix bench/peers');

const rows = [];
for (const [name, search] of Object.entries(contenders)) {
  const results = new Map<Question, string[]>();
  let errors = 0;
  // Other questions load the code, so that no timed question has been asked before.
  for (const text of texts.slice(0, 100)) await search(text.slice(-80).replace(/\W+/g, ' ') || 'policy');
  const times = await timeEach(answerable, async (question) => {
    try {
      results.set(question, await search(question.q));
    } catch {
      errors++;
    }
  });
  const found = (budget: number) =>
    percent(share(answerable, (question) => holdsEvidence(question, results.get(question) ?? [], budget)));
  rows.push([name, found(8000), found(1000), ms(times), ms(times, 0.95), errors]);
}
printTable(
  `Evidence found, ${answerable.length} questions`,
  ['Search', 'In 8,000', 'In 1,000', 'p50', 'p95', 'Threw'],
  rows,
);

const replies = new Map<Question, Answer>();
for (const question of questions) replies.set(question, (await answerQuestion(bot, askOf(question.q))).text.answer);
const of = (all: Question[], test: (reply: Answer, question: Question) => boolean) => {
  const holds = (question: Question) => test(replies.get(question) as Answer, question);
  return `${all.filter(holds).length} of ${all.length} (${percent(share(all, holds))})`;
};
const declines = ({ outcome }: Answer) => outcome === 'not_covered';
const uncovered = questions.filter(({ gold }) => !gold.length);
printTable(
  'The keyless reply',
  ['Measure', ''],
  [
    ['Holds the evidence', of(answerable, ({ text }, question) => holdsEvidence(question, [text]))],
    ['Declines what is covered', of(answerable, declines)],
    ['Declines what is not covered', of(uncovered, declines)],
    [
      'Median length',
      quantile(
        [...replies.values()].map(({ text }) => text.length),
        0.5,
      ),
    ],
  ],
);
await claude.close();
