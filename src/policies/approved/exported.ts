import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { describeIssues, InputError } from '../../support/errors.ts';
import { jsonOf } from '../../support/json.ts';
import { once, unique } from '../../support/lists.ts';
import { readTextFile } from '../../support/text.ts';
import { addedTerms } from '../company-terms.ts';
import { servedFolder } from '../restrictions.ts';
import type { PublishedAnswer } from './answers.ts';
import { approvedAnswers, publishedAnswerSchema } from './answers.ts';

/** What reviewers have taught the bot, in a file that CI can have without the database. */
const knowledgeSchema = z.object({ answers: z.array(publishedAnswerSchema), glossary: z.array(z.string()) });

export type Knowledge = z.output<typeof knowledgeSchema>;

export const knowledgePath = (evalsDir: string): string => join(evalsDir, 'approved-answers.json');

export function readKnowledge(evalsDir: string): Knowledge {
  const path = knowledgePath(evalsDir);
  if (!existsSync(path)) return { answers: [], glossary: [] };
  const parsed = jsonOf(knowledgeSchema).safeParse(readTextFile(path));
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${path} is not as "policybot answers export" writes it (${describeIssues(parsed.error)}). Export it again.`,
  );
}

/**
 * The database's, with those of an export. A database that has been served ignores exports: nothing reaches
 * employees that its own reviewers have not agreed.
 */
export function knowledgeOf(db: Database, evalsDir: string) {
  const fromFile = once(() => readKnowledge(evalsDir));
  const exported = (): Knowledge => (servedFolder(db) ? { answers: [], glossary: [] } : fromFile());
  return {
    terms: (): string[] => unique([...addedTerms(db), ...exported().glossary]).sort(),
    answers(): PublishedAnswer[] {
      const own = approvedAnswers(db);
      const others = exported().answers.filter(({ id }) => !own.some((answer) => answer.id === id));
      return [...own.filter(({ retired }) => !retired), ...others];
    },
  };
}
