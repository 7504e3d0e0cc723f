import { existsSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import type { Bot } from '../../conversations/bot.ts';
import { COMMON_WORKER_TYPES } from '../../policies/worker-types.ts';
import { InputError } from '../../support/errors.ts';
import { didYouMean } from '../../support/text.ts';
import { caseAudiences } from '../redact.ts';
import { caseFilesIn, readCaseFiles } from './files.ts';
import { type PromotedCase, promotedCases } from './promoted.ts';
import { askingKey, type Case } from './schema.ts';
import { rememberedSources } from './stale.ts';

/** A case from a file has version 0. */
export type SuiteCase = PromotedCase;

export const readFileCases = (evalsDir: string): Promise<Case[]> => readCaseFiles(caseFilesIn(evalsDir));

/** The files' cases and the database's, retired ones too. Where both have an id, the database's copy wins. */
export function allCases(bot: Pick<Bot, 'db'>, fileCases: Case[]): SuiteCase[] {
  const origin = { wordedLike: [], privateWording: false };
  const fromFiles = fileCases.map((item) => ({
    case: item,
    version: 0,
    retired: false,
    audiences: [],
    origin,
    createdAt: 0,
  }));
  const byId = new Map([...fromFiles, ...promotedCases(bot.db)].map((entry) => [entry.case.id, entry]));
  return [...byId.values()].map((entry) => {
    const { must_cite: cited } = entry.case;
    const sources = cited.length ? cited : (rememberedSources(bot.db, entry.case) ?? []).map(({ doc }) => doc);
    return { ...entry, audiences: caseAudiences(bot.db, entry.case, entry.audiences, sources) };
  });
}

/** Another case in use that asks the same question, from the same asker. */
export function twinOf(item: Case, cases: SuiteCase[]): SuiteCase | undefined {
  const key = askingKey(item);
  return cases.find((other) => !other.retired && other.case.id !== item.id && askingKey(other.case) === key);
}

export interface Selection {
  evalsDir: string;
  files?: string[];
  /** Part of an id, or a kind. */
  filter?: string;
}

export interface Suite {
  cases: SuiteCase[];
  /** Only a whole suite can be a baseline, or show that a case was retired. */
  whole: boolean;
}

/** A mistyped worker type hides every scoped document, and the case would then test nothing. */
function checkAsker({ library }: Bot, { id, worker_type: type }: Case): void {
  const known = [...COMMON_WORKER_TYPES, ...library.openScopes.workerTypes];
  if (type && !known.includes(type) && known.some((name) => distance(name, type) <= 2)) {
    throw new InputError(
      `Case "${id}" has the worker type "${type}", which no policy names.${didYouMean(type, known)}`,
    );
  }
}

export async function loadSuite(bot: Bot, { evalsDir, files = [], filter }: Selection): Promise<Suite> {
  const missing = files.find((path) => !existsSync(path));
  if (missing) throw new InputError(`There is no file at ${missing}.`);
  const fileCases = await readCaseFiles((files.length ? files : [evalsDir]).flatMap(caseFilesIn));
  for (const item of fileCases) checkAsker(bot, item);
  const active = (cases: Case[]) => allCases(bot, cases).filter(({ retired }) => !retired);
  const named = new Set(fileCases.map(({ id }) => id));
  const chosen = active(fileCases).filter(({ case: item }) => !files.length || named.has(item.id));
  const cases = chosen.filter(({ case: item }) => !filter || item.id.includes(filter) || item.kind === filter);
  if (filter && !cases.length) throw new InputError(`No case matches the filter "${filter}".`);

  // Named files are the whole suite when they leave none of it out.
  const suite = files.length ? active(await readFileCases(evalsDir).catch(() => [])) : chosen;
  const ids = new Set(cases.map((entry) => entry.case.id));
  return { cases, whole: cases.length === chosen.length && suite.every((entry) => ids.has(entry.case.id)) };
}
