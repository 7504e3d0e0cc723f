import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { today } from '../../conversations/bot.ts';
import { loadSuite } from '../../evals/cases/suite.ts';
import { readThreshold } from '../../evals/threshold.ts';
import { hasRoom, PROBLEMS, readProblems } from '../../jobs/health.ts';
import { refreshLibrary } from '../../policies/indexing/watch.ts';
import { membersOf } from '../../slack/people.ts';
import { connectToSlack, errorCode } from '../../slack/transport/api.ts';
import { InputError, messageOf, whyUnreachable } from '../../support/errors.ts';
import { unique, uniqueBy } from '../../support/lists.ts';
import { readPackageFile } from '../../support/package.ts';
import { count } from '../../support/text.ts';
import { EXIT, show, styled } from '../output/terminal.ts';
import { type CommonOptions, openProject, type Project } from '../project.ts';
import { type Finding, ok, problem, warning } from './doctor-findings.ts';
import { checkModels } from './doctor-models.ts';

async function* checkData({ bot, dataDir }: Project): AsyncGenerator<Finding, void, void> {
  yield bot.db.verify() ? ok('The database is sound.') : problem('The database is damaged. Restore a backup.');
  const own = hasRoom(dataDir) ? [] : [PROBLEMS.diskFull()];
  for (const { text } of uniqueBy([...readProblems(dataDir), ...own], ({ name }) => name)) yield problem(text);
  const path = join(dataDir, 'policybot.db');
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

async function* checkSlack({ environment, proxy, settings }: Project): AsyncGenerator<Finding, void, void> {
  const {
    SLACK_BOT_TOKEN: botToken,
    SLACK_APP_TOKEN: appToken,
    SLACK_SIGNING_SECRET: secret,
    SLACK_API_URL: apiUrl,
  } = environment;
  const why = (error: unknown) => errorCode(error) ?? whyUnreachable(error) ?? 'Slack cannot be reached';
  const botTokenHelp = 'Copy the Bot User OAuth Token (xoxb-…) from the app\'s "OAuth & Permissions" page to .env.';
  const appTokenHelp =
    'Make an app-level token (xapp-…) with connections:write under "Basic Information", and copy it to .env.';
  if (!appToken)
    yield secret
      ? ok('Events will arrive over HTTP, at /slack/events.')
      : problem(`SLACK_APP_TOKEN is not set. ${appTokenHelp}`);
  else {
    const opened = connectToSlack({ botToken: appToken, apiUrl, proxy }).client.apps.connections.open();
    yield await opened.then(
      () => ok('SLACK_APP_TOKEN works.'),
      (error) => problem(`SLACK_APP_TOKEN does not work (${why(error)}). ${appTokenHelp}`),
    );
  }
  if (!botToken) return yield problem(`SLACK_BOT_TOKEN is not set. ${botTokenHelp}`);

  const { client } = connectToSlack({ botToken, apiUrl, proxy });
  const auth = await client.auth.test().catch(why);
  if (typeof auth === 'string') return yield problem(`SLACK_BOT_TOKEN does not work (${auth}). ${botTokenHelp}`);
  const granted = auth.response_metadata?.scopes;
  const wanted: string[] = parse(readPackageFile('manifest.yml')).oauth_config.scopes.bot;
  const missing = wanted.filter((scope) => granted && !granted.includes(scope));
  yield missing.length
    ? problem(`The app lacks the scopes ${missing.join(', ')}. Add them under "OAuth & Permissions", and reinstall it.`)
    : ok(`SLACK_BOT_TOKEN works in ${auth.team}.`);

  const owners = Object.entries(settings.owners)
    .filter(([, id]) => /^[CG]/.test(id))
    .map(([name, id]) => [`owners.${name}`, id]);
  for (const [name, channel] of [
    ['review.channel', settings.review.channel],
    ['report.channel', settings.report.channel],
    ...owners,
  ]) {
    const info = channel && (await client.conversations.info({ channel }).then((reply) => reply.channel, why));
    if (!info)
      yield warning(
        `${name} is not set in policybot.yml, so ${name === 'review.channel' ? 'nobody can review feedback' : 'no report is posted'}.`,
      );
    else if (typeof info === 'string' || info.is_member === false)
      yield problem(`The bot is not in ${name} (${channel}). Check the id, then type /invite @policybot there.`);
    else if (info.is_ext_shared) yield problem(`${name} is shared with another organisation. Choose another channel.`);
    else if (name === 'review.channel' && !info.is_private)
      yield problem(
        'review.channel is public, so anyone could join it and nobody counts as a reviewer. Make it private.',
      );
    else yield ok(`${name} is #${info.name}.`);
  }
  const reviewers =
    settings.review.channel && (await membersOf(client, settings.review.channel).catch(() => undefined));
  if (reviewers && reviewers.size - 1 < settings.review.reviewers) {
    yield problem(
      `A verdict needs ${settings.review.reviewers} reviewers, and review.channel has fewer people. Invite more, or set review.reviewers to 1.`,
    );
  }
  const groups = [settings.audiences, settings.people.country.groups, settings.people.worker_type.groups].flatMap(
    (named) => Object.values(named).flat(),
  );
  for (const group of unique(groups)) {
    const members = await membersOf(client, group).catch(why);
    yield typeof members === 'string'
      ? problem(
          `The members of ${group} cannot be read (${members}). Check the id, and invite the bot if it is a private channel.`,
        )
      : ok(`${group} has ${count(members.size, 'member')}.`);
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
