import { statSync } from 'node:fs';
import { today } from '../../conversations/bot.ts';
import { loadSuite } from '../../evals/cases/suite.ts';
import { readThreshold } from '../../evals/threshold.ts';
import { hasRoom, PROBLEMS, readProblems } from '../../jobs/health.ts';
import { refreshLibrary } from '../../policies/indexing/watch.ts';
import { InputError, messageOf } from '../../support/errors.ts';
import { uniqueBy } from '../../support/lists.ts';
import { count } from '../../support/text.ts';
import { EXIT, show, styled } from '../output/terminal.ts';
import { type CommonOptions, openProject, type Project } from '../project.ts';
import { type Finding, ok, problem, warning } from './doctor-findings.ts';
import { checkModels } from './doctor-models.ts';
import { checkSlack } from './doctor-slack.ts';

async function* checkData({ bot, dataDir }: Project): AsyncGenerator<Finding, void, void> {
  yield bot.db.verify() ? ok('The database is sound.') : problem('The database is damaged. Restore a backup.');
  const own = hasRoom(dataDir) ? [] : [PROBLEMS.diskFull()];
  for (const { text } of uniqueBy([...readProblems(dataDir), ...own], ({ name }) => name)) yield problem(text);
  const { path } = bot.db;
  if (process.platform !== 'win32' && statSync(path).mode & 0o077)
    yield problem(`Others can read ${path}. Run: chmod -R go= ${dataDir}`);
}

async function* checkPolicies(project: Project): AsyncGenerator<Finding, void, void> {
  const { bot, settings, evalsDir } = project;
  if (!bot.library.index.verify()) yield warning('The search index was damaged, and has been built again.');
  await refreshLibrary(bot.library, project);
  const { documents } = bot.library.inventory(today(bot));
  yield documents.length
    ? ok(`${count(documents.length, 'policy', 'policies')} indexed.`)
    : problem(PROBLEMS.noPolicies().text);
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
