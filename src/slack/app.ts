import { setTimeout } from 'node:timers/promises';
import type { Bot } from '../conversations/bot.ts';
import { mayView, reviewerIn } from '../conversations/visibility.ts';
import type { Keeper } from '../store/keeper.ts';
import { Background } from '../support/background.ts';
import { orLate } from '../support/deadline.ts';
import { InputError } from '../support/errors.ts';
import { errorFields, type Log } from '../support/log.ts';
import { answerListeners, listenForCommand } from './actions/answers.ts';
import { approvedListeners } from './actions/approved.ts';
import { homeListeners, showHome } from './actions/home.ts';
import { requestListeners } from './actions/requests.ts';
import { reviewListeners } from './actions/review.ts';
import { route, trackInteractions } from './actions/router.ts';
import type { Context } from './context.ts';
import { admit } from './events/admit.ts';
import { readEnvelope } from './events/envelope.ts';
import type { Job } from './events/jobs.ts';
import { jobSchema } from './events/jobs.ts';
import { giveUp, handleJob, leaveMarksForNextStart } from './events/worker.ts';
import { WorkingMarks } from './events/working.ts';
import { messengerFor } from './messenger.ts';
import { announce } from './notify.ts';
import { People } from './people.ts';
import { Rewordings } from './rewordings.ts';
import type { SlackSettings } from './settings.ts';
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
import { slackFields } from './transport/failures.ts';
import { Inbox } from './transport/inbox.ts';
import { Outbox } from './transport/outbox.ts';

const GRACE_MS = { work: 25_000, posts: 4000 };

export interface ServeOptions {
  bot: Bot;
  transport: Transport;
  settings: SlackSettings;
  keeper: Keeper;
  /** For `/healthz`. */
  whatIsWrong(): string[];
  log: Log;
}

async function waitForSlack(api: SlackApi, log: Log) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await identify(api);
    } catch (error) {
      log.warn({ ...errorFields(error), ...slackFields(error) }, 'slack.unreachable');
      if (isRefusal(error) || isBadToken(error))
        throw new InputError(
          `Slack refused SLACK_BOT_TOKEN (${errorCode(error)}). "policybot doctor" says how to mend it.`,
        );
      await setTimeout(pauseAfter(error, attempt));
    }
  }
}

async function createContext({ bot, transport, settings, keeper, log }: ServeOptions): Promise<Context> {
  const { db, library, now, timeZone } = bot;
  const { reviewersNeeded } = settings;
  const api = connectToSlack(transport, log);
  const context: Context = {
    db,
    bot,
    settings,
    api,
    keeper,
    log,
    review: {
      db,
      library,
      now,
      timeZone,
      reviewersNeeded,
      fileCases: [],
      announce: (event) => announce(context, event),
    },
    people: new People({ db, library, api, settings, log, identity: await waitForSlack(api, log) }),
    inbox: new Inbox<Job>(db, log, {
      schema: jobSchema,
      handle: (job) => handleJob(context, job),
      giveUp: (job, why) => giveUp(context, job, why),
    }),
    outbox: new Outbox(db, api, log, async (id, audiences) => {
      const { access } = await context.people.standing(await context.people.person(id), false);
      return mayView(reviewerIn(access.audiences), { audiences });
    }),
    working: new WorkingMarks(api, log),
    rewordings: new Rewordings(bot),
    overheard: new Map(),
  };
  return context;
}

/** The Slack app, wired but not yet listening. */
export async function createSlackApp(options: ServeOptions) {
  const context = await createContext(options);
  const { api, inbox, outbox, people, log } = context;
  const homes = new Background((_, error) =>
    log.error({ ...errorFields(error), ...slackFields(error) }, 'home.failed'),
  );

  function store(body: unknown): void {
    const envelope = readEnvelope(body, log);
    const admitted = envelope && admit(context, envelope);
    if (admitted) inbox.add(admitted);
    const event = envelope?.event;
    if (event?.type === 'app_home_opened' && event.tab !== 'messages')
      homes.run(event.user, () => showHome(context, event.user));
  }

  const bolt = createBolt(options.transport, {
    api,
    log,
    store,
    identity: people.identity,
    whatIsWrong: options.whatIsWrong,
  });
  trackInteractions(bolt.app, homes);
  listenForCommand(bolt.app, context);
  for (const listeners of [answerListeners, requestListeners, homeListeners, reviewListeners, approvedListeners])
    route(bolt.app, api, listeners(context));

  return {
    review: context.review,
    messenger: messengerFor(context),
    /** Resolves to the port that it listens on. */
    async start(): Promise<number | undefined> {
      const port = await bolt.start();
      inbox.resume();
      outbox.resume();
      return port;
    },
    async idle(): Promise<void> {
      await inbox.queues.idle();
      await outbox.queues.idle();
    },
    /** Resolves when no click, form or Home tab is being dealt with. */
    viewsIdle: () => homes.idle(),
    /** Takes no more events, and finishes the work in hand and `otherWork`. What is left stays stored for the next start. */
    async stop(otherWork: Promise<unknown>): Promise<void> {
      await bolt.stop();
      await orLate(GRACE_MS.work, Promise.all([inbox.queues.idle(), homes.idle(), otherWork]));
      const stopped = inbox.queues.stop();
      await orLate(GRACE_MS.posts, outbox.queues.idle());
      await orLate(500, Promise.all([stopped, outbox.queues.stop(), context.working.stop()]));
      leaveMarksForNextStart(context);
    },
  };
}
