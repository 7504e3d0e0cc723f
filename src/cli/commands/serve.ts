import pino from 'pino';
import { refreshInBackground, WHILE_SERVING } from '../../policies/indexing/watch.ts';
import { type Serving, serve as serveSlack } from '../../slack/serve.ts';
import { checkpointInBackground } from '../../store/checkpoints.ts';
import { tryLock } from '../../store/lock.ts';
import { InputError } from '../../support/errors.ts';
import { errorFields, type Log } from '../../support/log.ts';
import { untilTerminated } from '../output/terminal.ts';
import { type Project, requirePolicies } from '../project.ts';

/** Starts the bot, and holds the lock that keeps a second one off the same data until it stops. */
export async function startServing(project: Project, log: Log, grace = WHILE_SERVING): Promise<Serving> {
  const { bot, settings, environment, evalsDir, policiesDir, dataDir } = project;
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = environment;
  if (!botToken || !(appToken || signingSecret)) {
    throw new InputError(
      'Serving needs SLACK_BOT_TOKEN, and SLACK_APP_TOKEN or SLACK_SIGNING_SECRET, in the environment or .env. "policybot init" shows how to get them.',
    );
  }
  const unlock = tryLock(dataDir, 'serve');
  if (!unlock) throw new InputError(`Another "policybot serve" is already running on ${dataDir}. Stop it first.`);
  try {
    const location = { policiesDir, dataDir };
    await refreshInBackground(bot.library.index, location);
    requirePolicies(project);
    await bot.config.claude?.warmUp();
    for (const skipped of bot.library.skipped) log.warn({ path: skipped.path }, 'policies.skipped');
    const serving = await serveSlack({
      bot,
      log,
      folder: { location, grace },
      reviewersNeeded: settings.review.reviewers,
      transport: {
        botToken,
        appToken,
        signingSecret,
        apiUrl: environment.SLACK_API_URL,
        port: environment.PORT,
        host: environment.LISTEN_HOST,
      },
      report: {
        channel: settings.report.channel,
        schedule: { ...settings.report, timeZone: settings.time_zone },
        evalsDir,
        options: project.evalOptions,
      },
      settings: {
        reviewChannel: settings.review.channel,
        audiences: settings.audiences,
        country: settings.people.country,
        workerType: settings.people.worker_type,
        guests: settings.guests,
        owners: settings.owners,
        questionsPerHour: settings.limits.questions_per_hour,
        retentionDays: settings.retention_days,
      },
    });
    const stopCheckpoints = checkpointInBackground(bot.db, (error) =>
      log.error(errorFields(error), 'checkpoints.failed'),
    );
    return { ...serving, stop: () => serving.stop().finally(stopCheckpoints).finally(unlock) };
  } catch (error) {
    unlock();
    throw error;
  }
}

export async function serve(project: Project): Promise<void> {
  const log = pino(
    { base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    process.stderr,
  );
  const serving = await startServing(project, log);
  await untilTerminated();
  await serving.stop();
}
