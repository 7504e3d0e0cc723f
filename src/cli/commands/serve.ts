import { resolve } from 'node:path';
import pino from 'pino';
import { startJobs } from '../../jobs/schedule.ts';
import { reloadCases } from '../../jobs/upkeep.ts';
import { watchHealth } from '../../jobs/watch-health.ts';
import { refreshLibrary, WHILE_SERVING, watchSources } from '../../policies/indexing/watch.ts';
import { markAsServed } from '../../policies/restrictions.ts';
import { createSlackApp } from '../../slack/app.ts';
import type { SlackSettings } from '../../slack/settings.ts';
import { startKeeper } from '../../store/keeper.ts';
import { tryLock } from '../../store/lock.ts';
import { InputError } from '../../support/errors.ts';
import { errorFields, type Log } from '../../support/log.ts';
import { untilTerminated } from '../output/terminal.ts';
import { type Project, requirePolicies } from '../project.ts';
import type { Settings } from '../settings.ts';

const slackSettings = (settings: Settings): SlackSettings => ({
  reviewChannel: settings.review.channel,
  helpChannels: settings.answer_in,
  reviewersNeeded: settings.review.reviewers,
  audiences: settings.audiences,
  country: settings.people.country,
  workerType: settings.people.worker_type,
  guests: settings.guests,
  owners: settings.owners,
  questionsPerHour: settings.limits.questions_per_hour,
  retentionDays: settings.retention_days,
});

/** Starts the bot, and holds the lock that keeps a second one off the same data until it stops. */
export async function startServing(project: Project, log: Log, grace = WHILE_SERVING) {
  const { bot, settings, environment, evalsDir, policiesDir, dataDir } = project;
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = environment;
  if (!botToken || !(appToken || signingSecret)) {
    throw new InputError(
      'Serving needs SLACK_BOT_TOKEN, and SLACK_APP_TOKEN or SLACK_SIGNING_SECRET, in the environment or .env. "policybot init" shows how to get them.',
    );
  }
  const unlock = tryLock(dataDir, 'serve');
  if (!unlock) throw new InputError(`Another "policybot serve" is already running on ${dataDir}. Stop it first.`);
  const keeper = startKeeper(bot.db, (error) => log.error(errorFields(error), 'keeper.failed'));
  try {
    const location = { policiesDir, dataDir };
    markAsServed(bot.db, resolve(policiesDir));
    bot.library.index.verify();
    await refreshLibrary(bot.library, location);
    requirePolicies(project);
    await bot.config.claude?.warmUp();
    for (const skipped of bot.library.skipped) log.warn({ path: skipped.path }, 'policies.skipped');
    const transport = {
      botToken,
      appToken,
      signingSecret,
      apiUrl: environment.SLACK_API_URL,
      proxy: project.proxy,
      port: environment.PORT,
      host: environment.LISTEN_HOST,
    };
    const whatIsWrong = (): string[] => health.problems().map(({ text }) => text);
    const slack = await createSlackApp({ bot, log, keeper, transport, whatIsWrong, settings: slackSettings(settings) });
    const { review, messenger } = slack;
    const health = watchHealth({ bot, messenger, log });
    await health.askServices();
    await reloadCases({ review, evalsDir, log });
    const port = await slack.start();
    const jobs = startJobs(
      {
        bot,
        review,
        messenger,
        keeper,
        health,
        log,
        evalsDir,
        evalOptions: project.evalOptions,
        report: { channel: settings.report.channel, schedule: { ...settings.report, timeZone: settings.time_zone } },
        audiences: Object.keys(settings.audiences),
        retentionDays: settings.retention_days,
      },
      (signal, afterLook) => watchSources(bot.library, location, { grace, signal, afterLook }),
    );
    log.info(
      { agent: bot.agent, transport: appToken ? 'socket' : 'http', port, documents: bot.library.size },
      'serving',
    );

    async function stop(): Promise<void> {
      await slack.stop(jobs.stop()).finally(keeper.stop).finally(unlock);
      log.info({}, 'stopped');
    }
    return { port, idle: slack.idle, viewsIdle: slack.viewsIdle, runJobs: jobs.runNow, scrub: keeper.scrub, stop };
  } catch (error) {
    await keeper.stop().finally(unlock);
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
