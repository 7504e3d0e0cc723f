import { statSync } from 'node:fs';
import { join } from 'node:path';
import { hasPrice } from '../../claude/prices.ts';
import { today } from '../../conversations/bot.ts';
import { loadSuite } from '../../evals/cases/suite.ts';
import { readThreshold } from '../../evals/threshold.ts';
import { InputError, messageOf } from '../../support/errors.ts';
import { unique } from '../../support/lists.ts';
import { count } from '../../support/text.ts';
import { EXIT, show, styled } from '../output/terminal.ts';
import { type CommonOptions, indexPolicies, openProject, type Project } from '../project.ts';
import { type Finding, ok, problem, warning } from './doctor-findings.ts';
import { checkSlack } from './doctor-slack.ts';

async function* checkData({ bot, dataDir }: Project): AsyncGenerator<Finding, void, void> {
  const integrity = bot.db.sqlite.pragma('quick_check', { simple: true });
  yield integrity === 'ok'
    ? ok('The database is sound.')
    : problem(`The database is damaged (${integrity}). Restore a backup.`);
  const path = join(dataDir, 'policybot.db');
  if (process.platform !== 'win32' && statSync(path).mode & 0o077)
    yield problem(`Others can read ${path}. Run: chmod -R go= ${dataDir}`);
}

async function* checkPolicies(project: Project): AsyncGenerator<Finding, void, void> {
  const { bot, settings, evalsDir } = project;
  await indexPolicies(project);
  const { documents } = bot.library.inventory(today(bot));
  yield (documents.length ? ok : problem)(`${count(documents.length, 'policy', 'policies')} indexed.`);
  for (const { path, reason } of bot.library.skipped) yield warning(`${path} is skipped: ${reason}.`);
  for (const id of settings.guests.documents) {
    if (!documents.some((document) => document.id === id))
      yield problem(`guests.documents names "${id}", which is not a document. See "policybot policies".`);
  }
  if (!settings.confidential_route)
    yield warning(
      'Set confidential_route in policybot.yml: who someone can tell, in confidence, of harassment or bullying.',
    );
  if (!settings.crisis_route)
    yield warning(
      'Set crisis_route in policybot.yml: a counsellor or helpline that someone in a crisis can reach at any hour.',
    );
  await readThreshold(evalsDir);
  const { cases } = await loadSuite(bot, { evalsDir });
  yield cases.length
    ? ok(`${count(cases.length, 'eval case')}.`)
    : warning('There are no eval cases yet. Reviewers can write them in Slack.');
}

async function* checkModels({ bot, settings }: Project): AsyncGenerator<Finding, void, void> {
  if (!bot.config.claude)
    return yield warning(
      'There is no ANTHROPIC_API_KEY, so the bot will quote the policies instead of writing answers. Add one to .env.',
    );
  for (const model of unique([settings.model, settings.small_model, settings.judge_model])) {
    const found = await bot.config.claude.describeModel(model);
    if (found.ok)
      yield found.retiresAt
        ? warning(`${model} retires on ${found.retiresAt.slice(0, 10)}. Choose another in policybot.yml.`)
        : ok(`${model} is available.`);
    else if (found.failure === 'rejected')
      yield problem(`The API does not know the model ${model} (${found.detail}). Check its name in policybot.yml.`);
    else if (found.failure === 'account')
      return yield problem(`Anthropic refused ANTHROPIC_API_KEY (${found.detail}). Check the key and its billing.`);
    else
      return yield problem(`Anthropic cannot be reached (${found.detail}). Check the network and ANTHROPIC_BASE_URL.`);
    if (!hasPrice(model, settings.prices))
      yield warning(`${model} has no known price, so it counts as the dearest. Add it under prices in policybot.yml.`);
  }
}

export async function doctor(options: CommonOptions): Promise<number> {
  const findings: Finding[] = [];
  const report = (error: unknown) =>
    void findings.push(problem(error instanceof InputError ? error.message : `A check failed: ${messageOf(error)}`));
  const project = await openProject(options).catch(report);
  if (project) {
    for (const check of [checkData, checkPolicies, checkModels, checkSlack]) {
      try {
        for await (const finding of check(project)) findings.push(finding);
      } catch (error) {
        report(error);
      }
    }
    await project.close();
  }
  const marks = { ok: styled('green', '✓'), warning: styled('yellow', '!'), problem: styled('red', '✗') };
  const isReady = findings.every(({ level }) => level !== 'problem');
  show(options, { ready: isReady, findings }, () =>
    [
      ...findings.map(({ level, text }) => `${marks[level]} ${text}`),
      isReady ? '\nReady to serve.' : '\nNot ready to serve.',
    ].join('\n'),
  );
  return isReady ? EXIT.ok : EXIT.badInput;
}
