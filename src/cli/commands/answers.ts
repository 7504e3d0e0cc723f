import { describeScope } from '../../agent/languages/phrasebook.ts';
import { ruleId } from '../../conversations/likeness.ts';
import { readFileCases } from '../../evals/cases/suite.ts';
import { answerFrom, rulesWithWords } from '../../feedback/approved/form.ts';
import { publishAnswer, restoreAnswer, retireAnswer } from '../../feedback/approved/publish.ts';
import { answersFor } from '../../feedback/approved/status.ts';
import { OPERATOR } from '../../feedback/audit.ts';
import { shelfFor } from '../../feedback/card.ts';
import { FormErrors, Refusal } from '../../feedback/errors.ts';
import type { ReviewContext, Reviewer } from '../../feedback/types.ts';
import { newAnswerId } from '../../policies/approved/answers.ts';
import { indexApproved } from '../../policies/indexing/watch.ts';
import { spellRule } from '../../policies/rules.ts';
import type { Scope } from '../../policies/scope.ts';
import { appliesTo } from '../../policies/scope.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Rule } from '../../policies/types.ts';
import { InputError } from '../../support/errors.ts';
import { uniqueBy } from '../../support/lists.ts';
import { clip, oneLine } from '../../support/text.ts';
import { headedTable, show } from '../output/terminal.ts';
import type { CommonOptions, Project } from '../project.ts';
import { loadPolicies, noteRestrictions, requireWorkerType } from '../project.ts';

interface AddOptions extends CommonOptions {
  question: string;
  answer: string;
  country?: string[];
  workerType?: string[];
  expires?: string;
  replaces?: string[];
  wording?: string[];
}

const MATCHES_NAMED = 5;

/** The operator needs no second reviewer, and nobody is in Slack to be told. The serving bot follows up by itself. */
async function asOperator<Result>(
  project: Project,
  act: (context: ReviewContext, operator: Reviewer) => Result,
): Promise<Result> {
  await loadPolicies(project);
  const context = {
    ...project.bot,
    fileCases: await readFileCases(project.evalsDir),
    reviewersNeeded: 1,
    announce() {},
  };
  try {
    const result = project.bot.db.writeDurably(() => act(context, { id: OPERATOR, viewer: project.viewer }));
    await indexApproved(project.bot.library);
    return result;
  } catch (error) {
    throw error instanceof Refusal || error instanceof FormErrors ? new InputError(error.message) : error;
  }
}

function ruleWithWords(shelf: Shelf, words: string, scope: Scope): Rule {
  const isForThem = ({ doc }: Rule) =>
    shelf.documents.some((document) => document.id === doc && appliesTo(scope, document));
  const [rule, ...others] = rulesWithWords(shelf, words).filter(isForThem);
  if (!rule) throw new InputError(`No sentence or row that is in force for these people has the words "${words}".`);
  if (!others.length) return rule;
  const named = [rule, ...others]
    .slice(0, MATCHES_NAMED)
    .map((one) => `  ${one.doc} · ${one.section}: ${clip(spellRule(one), 200)}`);
  throw new InputError(
    `${others.length + 1} sentences or rows have the words "${words}". Give more of the one that you mean.\n${named.join('\n')}`,
  );
}

export async function add(project: Project, options: AddOptions): Promise<void> {
  const { viewer } = project;
  const { question, answer, country: countries, workerType: workerTypes, expires } = options;
  const added = await asOperator(project, (context, operator) => {
    const shelf = shelfFor(context, viewer);
    for (const type of workerTypes ?? []) requireWorkerType(shelf, type);
    const scope = { countries: countries ?? [], workerTypes: workerTypes ?? [] };
    const replaces = uniqueBy(
      (options.replaces ?? []).map((words) => ruleWithWords(shelf, words, scope)),
      ruleId,
    );
    const form = {
      id: newAnswerId(),
      question,
      answer,
      wordings: options.wording ?? [],
      countries,
      workerTypes,
      expires,
      replaces,
      audience: viewer.audiences,
    };
    return publishAnswer(context, answerFrom(context, form, { viewer, isPrivateWording: () => false }), operator.id);
  });
  const lines = [
    `${added.id} is live for ${describeScope(added) || 'everyone'}.`,
    ...added.replaces.map((rule) => `It replaces, in ${rule.doc}: ${spellRule(rule)}`),
  ];
  show(options, { id: added.id }, () => lines.join('\n'));
}

export async function list(project: Project, options: CommonOptions): Promise<void> {
  await noteRestrictions(project);
  const answers = answersFor(project.bot, project.viewer).map((listed) => {
    const { id, question, answer, status, countries, workerTypes, audience, expires, approvedOn, caseId } = listed;
    const replaces = listed.replaces.map(({ doc, section, text }) => ({ doc, section, text }));
    return {
      id,
      question,
      answer,
      status,
      countries,
      worker_types: workerTypes,
      audience,
      expires,
      replaces,
      approved_on: approvedOn,
      case_id: caseId,
    };
  });
  const rows = answers.map(({ id, status, approved_on, question, answer }) => [
    id,
    status,
    approved_on,
    clip(question, 50),
    clip(oneLine(answer), 60),
  ]);
  show(options, { answers }, () =>
    rows.length
      ? headedTable(['Id', 'Status', 'Approved', 'Question', 'Answer'], rows)
      : 'There are no approved answers.',
  );
}

export async function retire(project: Project, options: CommonOptions, id: string): Promise<void> {
  await asOperator(project, (context, operator) => retireAnswer(context, id, operator));
  show(options, { id, status: 'retired' }, () => `${id} is retired.`);
}

export async function restore(project: Project, options: CommonOptions, id: string): Promise<void> {
  await asOperator(project, (context, operator) => restoreAnswer(context, id, operator));
  show(options, { id, status: 'live' }, () => `${id} is live again.`);
}
