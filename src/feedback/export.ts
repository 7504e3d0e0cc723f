import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bot } from '../conversations/bot.ts';
import { EVERYONE, mayView } from '../conversations/visibility.ts';
import { caseFilesIn, readCaseFiles } from '../evals/cases/files.ts';
import { askingKey, type Case } from '../evals/cases/schema.ts';
import { allCases, type SuiteCase } from '../evals/cases/suite.ts';
import type { PublishedAnswer } from '../policies/approved/answers.ts';
import { publishedAnswerSchema } from '../policies/approved/answers.ts';
import type { Knowledge } from '../policies/approved/exported.ts';
import { knowledgeOf, knowledgePath } from '../policies/approved/exported.ts';
import { audiencesOfAnswer } from './approved/status.ts';

const SLACK_TRACE = /slack\.com|slack:\/\/|<[@#!]|\b[UWCGD](?=[A-Z]*\d)[A-Z0-9]{8,}\b/;

export function whyNotExported(entry: SuiteCase): string | undefined {
  if (!mayView(EVERYONE, entry)) return 'it is about a restricted document';
  if (entry.origin.privateWording) return 'it keeps the wording of a private question; a reviewer can reword it';
  return entry.version > 0 && SLACK_TRACE.test(JSON.stringify(entry.case)) ? 'it holds a Slack id or link' : undefined;
}

const withoutEmptyLists = (item: Case) =>
  JSON.stringify(item, (_, value) => (Array.isArray(value) && !value.length ? undefined : value));

/** Writes the database's cases to `promoted.jsonl` under the same ids, keeping lines that came from another database. */
export async function exportCases(bot: Pick<Bot, 'db' | 'library'>, evalsDir: string) {
  const path = join(evalsDir, 'promoted.jsonl');
  const elsewhere = await readCaseFiles(caseFilesIn(evalsDir).filter((file) => file !== path));
  const taken = new Set(elsewhere.flatMap((item) => [item.id, askingKey(item)]));
  const kept: Case[] = [];
  const leftOut: { id: string; reason: string }[] = [];
  for (const entry of allCases(bot, existsSync(path) ? await readCaseFiles([path]) : [])) {
    const inAnotherFile = taken.has(entry.case.id) || taken.has(askingKey(entry.case));
    const reason = inAnotherFile
      ? `another file has it; ${entry.retired ? 'remove' : 'update'} it there`
      : !entry.retired && whyNotExported(entry);
    if (reason) leftOut.push({ id: entry.case.id, reason });
    else if (!entry.retired) kept.push(entry.case);
  }
  mkdirSync(evalsDir, { recursive: true });
  writeFileSync(path, kept.map((item) => `${withoutEmptyLists(item)}\n`).join(''));
  return { path, exported: kept.map(({ id }) => id), leftOut };
}

/** Writes what reviewers have taught the bot, so that CI answers as the serving bot does. A bot that was taught nothing writes no file. */
export function exportKnowledge({ db }: Pick<Bot, 'db'>, evalsDir: string) {
  const known = knowledgeOf(db, evalsDir);
  const isOpen = (answer: PublishedAnswer) => !audiencesOfAnswer(db, answer).length;
  const all = known
    .answers()
    .map((answer) => publishedAnswerSchema.parse(answer))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const knowledge: Knowledge = { answers: all.filter(isOpen), glossary: known.terms() };
  const path = knowledgePath(evalsDir);
  const isWritten = knowledge.answers.length + knowledge.glossary.length > 0 || existsSync(path);
  if (isWritten) writeFileSync(path, `${JSON.stringify(knowledge, null, 2)}\n`);
  return {
    path: isWritten ? path : undefined,
    answers: knowledge.answers.map(({ id }) => id),
    leftOut: all.filter((answer) => !isOpen(answer)).map(({ id }) => ({ id, reason: 'it is restricted' })),
  };
}
