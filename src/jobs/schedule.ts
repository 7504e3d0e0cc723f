import cron from 'node-cron';
import { today } from '../conversations/bot.ts';
import { Background } from '../support/background.ts';
import { errorFields } from '../support/log.ts';
import type { JobContext } from './context.ts';
import { followUp, remindOwners } from './follow-up.ts';
import { reloadCases, reportUpkeep, scrubNightly, tellWhatIsFixed, tidyUp } from './upkeep.ts';
import type { Health } from './watch-health.ts';
import { weeklyReport } from './weekly-report.ts';

interface ScheduledJob {
  name: string;
  /** A cron expression, in the bot's time zone. */
  when: string;
  /** It also runs when the bot starts. */
  atStart?: boolean;
  run(context: JobContext & { health: Health }): unknown;
}

const JOBS: ScheduledJob[] = [
  {
    name: 'upkeep',
    when: '17 * * * *',
    atStart: true,
    async run(context) {
      await reloadCases(context);
      await reportUpkeep(context);
      await tidyUp(context);
    },
  },
  // The report's time is checked each minute rather than scheduled, since cron skips an hour that spring removes.
  { name: 'report', when: '* * * * *', atStart: true, run: weeklyReport },
  { name: 'reminders', when: '5 * * * *', atStart: true, run: remindOwners },
  { name: 'digest', when: '0 9 * * 1-5', run: ({ messenger }) => messenger.postDigest() },
  { name: 'scrub', when: '43 3 * * *', run: scrubNightly },
  { name: 'health', when: '* * * * *', run: ({ health }) => health.askServices() },
];

/** Keeps the index up to date until the signal is aborted, calling back after each look at the policies. */
export type Watcher = (signal: AbortSignal, afterLook: (error?: unknown) => void) => Promise<void>;

/** Starts everything that a serving bot does by the clock. */
export function startJobs(parts: Omit<JobContext, 'signal'> & { health: Health }, watch: Watcher) {
  const stopping = new AbortController();
  const context = { ...parts, signal: stopping.signal };
  const { bot, log, messenger, health } = context;
  const background = new Background((name, error) => log.error(errorFields(error), `${name}.failed`));
  const start = (job: ScheduledJob) => background.run(job.name, () => job.run(context));

  const stateOfIndex = () => bot.library.version + JSON.stringify(bot.library.skipped);
  let indexed = stateOfIndex();
  let followedUp: { knowledge?: string; day?: string } = {};
  const followUpChanges = () =>
    background.run('follow_up', async () => {
      const state = { knowledge: stateOfIndex() + bot.library.glossaryVersion, day: today(bot) };
      const isNews = state.knowledge !== followedUp.knowledge;
      if (!isNews && state.day === followedUp.day) return;
      // One that fails is tried again at the next change, and not at every look.
      followedUp = state;
      await followUp(context);
      // What midnight brings can wait for the morning's digest.
      if (isNews) messenger.postDigest();
    });
  const afterLook = (error?: unknown) =>
    background.run('look', async () => {
      await health.check(error);
      if (!bot.db.canWrite()) return;
      if (stateOfIndex() !== indexed) await reportUpkeep(context);
      indexed = stateOfIndex();
      void followUpChanges();
      tellWhatIsFixed(context);
      messenger.sendQueued();
    });

  const options = { timezone: bot.timeZone, missedExecutionTolerance: 30_000, suppressMissedWarning: true };
  const timers = JOBS.map((job) => cron.schedule(job.when, () => start(job), options));
  const first = JOBS.filter(({ atStart }) => atStart);
  background.run('watch', () => watch(stopping.signal, afterLook));
  for (const job of first) start(job);

  return {
    /** Does now what is done at the start, and each morning. */
    async runNow(): Promise<void> {
      await Promise.all(first.map(({ name }) => background.idle(name)));
      await Promise.all([...first.map(start), health.askServices()]);
      await afterLook();
      await background.idle('follow_up');
      await followUpChanges();
      messenger.postDigest();
    },
    /** Starts nothing more, and resolves when the work in hand has ended. */
    async stop(): Promise<void> {
      stopping.abort();
      await Promise.all(timers.map((timer) => timer.destroy()));
      await background.idle();
      health.stop();
    },
  };
}
