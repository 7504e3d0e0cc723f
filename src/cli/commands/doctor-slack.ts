import { parse } from 'yaml';
import { clockProblem } from '../../jobs/health.ts';
import { Groups } from '../../slack/groups.ts';
import { connectToSlack } from '../../slack/transport/api.ts';
import { slackFields } from '../../slack/transport/failures.ts';
import { whyUnreachable } from '../../support/errors.ts';
import { unique } from '../../support/lists.ts';
import { readPackageFile } from '../../support/package.ts';
import { count } from '../../support/text.ts';
import type { Project } from '../project.ts';
import { type Finding, ok, problem, warning } from './doctor-findings.ts';

/** An app made from an earlier manifest lacks these, and does all else without them. */
const GROUP_DM_SCOPES = ['mpim:history', 'mpim:read'];

function why(error: unknown): string {
  const { slack, status, requestId } = slackFields(error);
  const reason = slack ?? (status ? `HTTP ${status}` : (whyUnreachable(error) ?? 'Slack cannot be reached'));
  return requestId ? `${reason}, request ${requestId}` : reason;
}

/** A token is at fault only if Slack itself says so. */
function tokenProblem(name: string, error: unknown, help: string): Finding {
  const remedy = slackFields(error).slack ? help : 'Check the network, and HTTPS_PROXY if you need a proxy.';
  return problem(`${name} does not work (${why(error)}). ${remedy}`);
}

export async function* checkSlack({ environment, proxy, settings }: Project): AsyncGenerator<Finding, void, void> {
  const {
    SLACK_BOT_TOKEN: botToken,
    SLACK_APP_TOKEN: appToken,
    SLACK_SIGNING_SECRET: secret,
    SLACK_API_URL: apiUrl,
  } = environment;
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
      (error) => tokenProblem('SLACK_APP_TOKEN', error, appTokenHelp),
    );
  }
  if (!botToken) return yield problem(`SLACK_BOT_TOKEN is not set. ${botTokenHelp}`);

  const { client, lastReplyAt } = connectToSlack({ botToken, apiUrl, proxy });
  const auth = await client.auth.test().catch((error) => tokenProblem('SLACK_BOT_TOKEN', error, botTokenHelp));
  if ('level' in auth) return yield auth;
  for (const { text } of clockProblem(Date.now(), lastReplyAt())) yield problem(text);
  const granted = auth.response_metadata?.scopes;
  const wanted: string[] = parse(readPackageFile('manifest.yml')).oauth_config.scopes.bot;
  const lacks = (scope: string) => !!granted && !granted.includes(scope);
  const missing = wanted.filter((scope) => lacks(scope) && !GROUP_DM_SCOPES.includes(scope));
  yield missing.length
    ? problem(`The app lacks the scopes ${missing.join(', ')}. Add them under "OAuth & Permissions", and reinstall it.`)
    : ok(`SLACK_BOT_TOKEN works in ${auth.team}.`);
  if (GROUP_DM_SCOPES.some(lacks))
    yield warning(
      `Group DMs are not answered. To switch that on, add the scopes ${GROUP_DM_SCOPES.join(' and ')} under "OAuth & Permissions" and the bot event message.mpim under "Event Subscriptions", and reinstall the app.`,
    );

  const owners = Object.entries(settings.owners)
    .filter(([, id]) => /^[CG]/.test(id))
    .map(([name, id]) => [`owners.${name}`, id]);
  for (const [name, channel] of [
    ['review.channel', settings.review.channel],
    ['report.channel', settings.report.channel],
    ...owners,
    ...settings.answer_in.map((id) => ['answer_in', id]),
  ]) {
    const info = channel && (await client.conversations.info({ channel }).then((reply) => reply.channel, why));
    if (!info)
      yield warning(
        `${name} is not set in policybot.yml, so ${name === 'review.channel' ? 'nobody can review feedback' : 'no report is posted'}.`,
      );
    else if (typeof info === 'string' || info.is_member === false)
      yield problem(`The bot is not in ${name} (${channel}). Check the id, then type /invite @policybot there.`);
    else if (info.is_archived) yield problem(`${name} is archived. Choose another channel.`);
    else if (info.is_ext_shared) yield problem(`${name} is shared with another organisation. Choose another channel.`);
    else if (name === 'review.channel' && !info.is_private)
      yield problem(
        'review.channel is public, so anyone could join it and nobody counts as a reviewer. Make it private.',
      );
    else yield ok(`${name} is #${info.name}.`);
  }
  const directory = new Groups(client);
  const reviewers =
    settings.review.channel && (await directory.membersOf(settings.review.channel).catch(() => undefined));
  if (reviewers && reviewers.size - 1 < settings.review.reviewers) {
    yield problem(
      `A verdict needs ${settings.review.reviewers} reviewers, and review.channel has fewer people. Invite more, or set review.reviewers to 1.`,
    );
  }
  const groups = [settings.audiences, settings.people.country.groups, settings.people.worker_type.groups].flatMap(
    (named) => Object.values(named).flat(),
  );
  for (const group of unique(groups)) {
    const members = await directory.membersOf(group).catch(why);
    yield typeof members === 'string'
      ? problem(
          `The members of ${group} cannot be read (${members}). Check the id, and invite the bot if it is a private channel.`,
        )
      : ok(`${group} has ${count(members.size, 'member')}.`);
  }
}
