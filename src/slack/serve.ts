import { setTimeout } from 'node:timers/promises';
import cron from 'node-cron';
import type { Bot } from '../conversations/answer.ts';
import type { GracePeriods } from '../policies/indexing/changes.ts';
import type { IndexLocation } from '../policies/indexing/index-file.ts';
import { watchSources } from '../policies/indexing/watch.ts';
import { scrub } from '../privacy/erase.ts';
import { InputError } from '../support/errors.ts';
import { errorFields, type Log } from '../support/log.ts';
import { answerListeners, listenForCommand } from './actions/answers.ts';
import { homeListeners, showHome } from './actions/home.ts';
import { reviewListeners } from './actions/review.ts';
import { route } from './actions/router.ts';
import { reloadCases, reportUpkeep, tellWhatIsFixed, tidyUp, type WeeklyReport, weeklyReport } from './chores.ts';
import type { Context, SlackSettings } from './context.ts';
import { admit, envelopeSchema } from './events/admit.ts';
import type { Job } from './events/jobs.ts';
import { apologise, handleJob } from './events/worker.ts';
import { announce } from './news.ts';
import { People } from './people.ts';
import {
  connectToSlack,
  errorCode,
  identify,
  isBadToken,
  isRefusal,
  pauseAfter,
  type SlackApi,
} from './transport/api.ts';
import { createBolt, type Transport } from './transport/bolt.ts';
import { Inbox } from './transport/inbox.ts';
import { Outbox } from './transport/outbox.ts';

const GRACE_MS = { work: 25_000, posts: 4000 };

export interface ServeOptions {
  bot: Bot;
  transport: Transport;
  settings: SlackSettings;
  reviewersNeeded: number;
  report: WeeklyReport;
  folder: { location: IndexLocation; grace: GracePeriods };
  log: Log;
}

async function waitForSlack(api: SlackApi, log: Log) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await identify(api);
    } catch (error) {
      if (isRefusal(error) || isBadToken(error))
        throw new InputError(
          `Slack refused SLACK_BOT_TOKEN (${errorCode(error)}). "policybot doctor" says how to mend it.`,
        );
      log.warn(errorFields(error), 'slack.unreachable');
      await setTimeout(pauseAfter(error, attempt));
    }
  }
}

async function createContext({ bot, transport, settings, reviewersNeeded, log }: ServeOptions): Promise<Context> {
  const { db } = bot;
  const api = connectToSlack(transport, log);
  const context: Context = {
    settings,
    api,
    log,
    desk: { bot, reviewersNeeded, fileCases: [], announce: (news) => announce(context, news) },
    people: new People({ db, api, settings, log, identity: await waitForSlack(api, log) }),
    inbox: new Inbox<Job>(db, log, {
      handle: (job) => handleJob(context, job),
      giveUp: (job) => apologise(context, job),
    }),
    outbox: new Outbox(db, api, log),
  };
  return context;
}

export type Serving = Awaited<ReturnType<typeof serve>>;

export async function serve(options: ServeOptions) {
  const context = await createContext(options);
  const { api, inbox, outbox, people, log } = context;
  const stopping = new AbortController();
  const { signal } = stopping;

  /** Runs background work once at a time, and logs what it throws. */
  const running = new Map<string, Promise<void>>();
  const chore = (name: string, work: () => unknown): Promise<void> => {
    const run =
      running.get(name) ??
      (async () => void (await work()))()
        .catch((error) => log.error({ ...errorFields(error), slack: errorCode(error) }, `${name.split(' ')[0]}.failed`))
        .finally(() => running.delete(name));
    running.set(name, run);
    return run;
  };

  function store(body: unknown): void {
    const envelope = envelopeSchema.safeParse(body).data;
    const admitted = envelope && admit(context, envelope);
    if (admitted) inbox.add(admitted);
    const event = envelope?.event;
    if (event?.type === 'app_home_opened' && event.tab !== 'messages')
      chore(`home ${event.user}`, () => showHome(context, event.user));
  }

  const bolt = createBolt(options.transport, { api, log, store, identity: people.identity });
  listenForCommand(bolt.app, context);
  for (const listeners of [answerListeners, homeListeners, reviewListeners])
    route(bolt.app, context, listeners(context));

  const everyMinute = () => chore('report', () => weeklyReport(context, options.report, signal));
  const everyHour = () =>
    chore('upkeep', async () => {
      await reloadCases(context, options.report.evalsDir);
      reportUpkeep(context);
      await tidyUp(context);
    });
  await reloadCases(context, options.report.evalsDir);
  const port = await bolt.start();
  inbox.resume();
  outbox.resume();

  const everyNight = () => chore('scrub', () => scrub(options.bot.db));
  // The report's time is checked each minute rather than scheduled, since cron skips an hour that spring removes.
  const timers = Object.entries({ '* * * * *': everyMinute, '17 * * * *': everyHour, '43 3 * * *': everyNight }).map(
    ([when, work]) =>
      cron.schedule(when, work, {
        timezone: options.bot.timeZone,
        missedExecutionTolerance: 30_000,
        suppressMissedWarning: true,
      }),
  );
  const { library } = options.bot;
  const stateOfIndex = () => library.version + JSON.stringify(library.skipped);
  let indexed = stateOfIndex();
  const afterLook = (error?: unknown) =>
    chore('look', () => {
      if (error) log.error(errorFields(error), 'policies.unreadable');
      if (stateOfIndex() !== indexed) reportUpkeep(context);
      indexed = stateOfIndex();
      tellWhatIsFixed(context);
      outbox.resume();
    });
  chore('watch', () =>
    watchSources(options.bot.library.index, options.folder.location, {
      grace: options.folder.grace,
      signal,
      afterLook,
    }),
  );
  everyHour();
  everyMinute();
  log.info(
    {
      agent: options.bot.agent,
      transport: options.transport.appToken ? 'socket' : 'http',
      port,
      documents: library.size,
    },
    'serving',
  );

  return {
    port,
    /** Does now what the timers do. */
    async runChores(): Promise<void> {
      await Promise.all([running.get('report'), running.get('upkeep')]);
      await Promise.all([everyHour(), everyMinute()]);
      await afterLook();
    },
    async idle(): Promise<void> {
      await inbox.queues.idle();
      await outbox.queues.idle();
    },
    /** Takes no more events, and finishes the work in hand. What is left stays stored for the next start. */
    async stop(): Promise<void> {
      const within = (ms: number, work: Promise<unknown>) =>
        Promise.race([work, setTimeout(ms, undefined, { ref: false })]);
      stopping.abort();
      await Promise.all([bolt.stop(), ...timers.map((timer) => timer.destroy())]);
      await within(GRACE_MS.work, Promise.all([inbox.queues.idle(), ...running.values()]));
      const stopped = inbox.queues.stop();
      await within(GRACE_MS.posts, outbox.queues.idle());
      await within(500, Promise.all([stopped, outbox.queues.stop()]));
      log.info({}, 'stopped');
    },
  };
}
