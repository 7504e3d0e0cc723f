// npm run bench:search -- POLICY_FOLDER QUESTIONS.jsonl

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { quoteOf } from '../src/agent/citations.ts';
import { openInquiry } from '../src/agent/inquiry.ts';
import { quotesFor } from '../src/agent/quote/quote.ts';
import type { Ask } from '../src/conversations/answer.ts';
import { findPassages, readMessage } from '../src/conversations/answer.ts';
import type { Bot } from '../src/conversations/bot.ts';
import { today } from '../src/conversations/bot.ts';
import { scanFolder } from '../src/policies/sources/folder-scan.ts';
import { share } from '../src/support/lists.ts';
import { percent, readTextFile } from '../src/support/text.ts';
import { lastUserText, reads, startClaude } from '../test/servers/claude/index.ts';
import { holdsEvidence, type Question, readQuestions } from './questions.ts';
import { benchProject, ms, printTable, timeEach } from './tools.ts';

type Search = (question: string) => string[] | Promise<string[]>;

const [folder, questionFile] = process.argv.slice(2);
if (!folder || !questionFile) throw new Error('Usage: npm run bench:search -- POLICY_FOLDER QUESTIONS.jsonl');
const questions = readQuestions(questionFile);
const answerable = questions.filter(({ gold }) => gold.length);

const askOf = (question: string): Ask => ({ question, source: 'cli', access: { audiences: [] }, profile: {} });
const ours = (bot: Bot) => async (question: string) =>
  (await findPassages(bot, askOf(question))).map(({ text }) => text);

function plainFts5(texts: string[]): Search {
  const db = new Sqlite(':memory:');
  db.exec("CREATE VIRTUAL TABLE sections USING fts5 (text, tokenize = 'porter')");
  const insert = db.prepare('INSERT INTO sections VALUES (?)');
  for (const section of texts.flatMap((text) => text.split(/^(?=#)/m))) insert.run(section);
  const select = db
    .prepare<[string], string>('SELECT text FROM sections WHERE sections MATCH ? ORDER BY rank LIMIT 30')
    .pluck();
  return (question) => select.all((question.match(/\w+/g) ?? ['_']).map((word) => `"${word}"`).join(' OR '));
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
const contenders: Record<string, Search> = { policybot: ours(bot), 'plain FTS5': plainFts5(texts) };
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

const quoted: { covered: boolean; isRight: boolean; answers: boolean }[] = [];
for (const question of questions) {
  const { reading, shelf, trace } = await readMessage(bot, askOf(question.q));
  const task = { question: question.q, history: [], profile: {}, inChannel: false, shelf };
  const inquiry = openInquiry(task, reading, bot.config, trace);
  const isRight = holdsEvidence(question, quotesFor(inquiry, 0).map(quoteOf));
  quoted.push({ covered: question.gold.length > 0, isRight, answers: quotesFor(inquiry).length > 0 });
}
const of = (all: typeof quoted, test: (item: (typeof quoted)[number]) => boolean) =>
  `${all.filter(test).length} of ${all.length} (${percent(share(all, test))})`;
printTable(
  'The quote agent',
  ['Measure', ''],
  [
    [
      'Would quote the answer if it never declined',
      of(
        quoted.filter(({ covered }) => covered),
        ({ isRight }) => isRight,
      ),
    ],
    [
      'Still gives those answers',
      of(
        quoted.filter(({ covered, isRight }) => covered && isRight),
        ({ answers }) => answers,
      ),
    ],
    [
      'Declines what is not covered',
      of(
        quoted.filter(({ covered }) => !covered),
        ({ answers }) => !answers,
      ),
    ],
  ],
);
await claude.close();
