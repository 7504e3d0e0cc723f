import { setTimeout } from 'node:timers/promises';
import { reviewerIn } from '../conversations/visibility.ts';
import { readFileCases } from '../evals/cases/suite.ts';
import type { EvalOptions } from '../evals/runner.ts';
import { takeNewlyFixed } from '../feedback/candidates.ts';
import { casesFor } from '../feedback/cases.ts';
import { flushDeleted } from '../privacy/erase.ts';
import { expireText } from '../privacy/expire.ts';
import type { Schedule } from '../report/schedule.ts';
import { reportIfDue } from '../report/weekly.ts';
import { DAY_MS } from '../support/dates.ts';
import { errorFields } from '../support/log.ts';
import { count } from '../support/text.ts';
import type { Context } from './context.ts';
import { announce } from './news.ts';
import { reportPosts } from './views/report.ts';

const PAUSE_MS = 25;
/** However busy the bot is, the suite still inches on. */
const LONGEST_WAIT_MS = 3000;

export interface WeeklyReport {
  channel?: string;
  schedule: Schedule;
  evalsDir: string;
  options: EvalOptions;
}

export async function weeklyReport(
  context: Context,
  { channel, schedule, evalsDir, options }: WeeklyReport,
  signal: AbortSignal,
) {
  if (!channel) return;
  const giveWay = async () => {
    await setTimeout(PAUSE_MS);
    for (
      let waited = 0;
      !context.inbox.queues.isQuietFor(PAUSE_MS) && waited < LONGEST_WAIT_MS && !signal.aborted;
      waited += PAUSE_MS
    )
      await setTimeout(PAUSE_MS);
  };
  const job = {
    bot: context.desk.bot,
    evalsDir,
    log: context.log,
    options: { ...options, concurrency: 2, giveWay, signal },
  };
  await reportIfDue(job, schedule, (report, slot) => {
    for (const post of reportPosts(report, channel, `report ${slot}`)) context.outbox.post(post);
    context.log.info({ slot }, 'report.queued');
  });
}

/** Evals also run from the command line, so this looks at what is stored rather than waiting to be told. */
export function tellWhatIsFixed(context: Context): void {
  const { bot } = context.desk;
  bot.db.write(() => {
    for (const candidate of takeNewlyFixed(bot)) announce(context, { type: 'fixed', candidate });
  });
}

export async function reloadCases({ desk, log }: Context, evalsDir: string): Promise<void> {
  try {
    desk.fileCases = await readFileCases(evalsDir);
  } catch (error) {
    log.warn(errorFields(error), 'evals.unreadable');
  }
}

/** Tells reviewers, once for each set, of files that are withheld and cases that have gone stale. Names stay in Home. */
export function reportUpkeep({ desk, settings, outbox }: Context): void {
  const channel = settings.reviewChannel;
  if (!channel) return;
  const { skipped } = desk.bot.library;
  const stale = casesFor(desk, reviewerIn(Object.keys(settings.audiences))).filter((entry) => entry.stale);
  if (skipped.length) {
    const text = `${count(skipped.length, 'policy file')} cannot be used, so I am answering without ${skipped.length > 1 ? 'them' : 'it'}. See Skipped files in my Home tab.`;
    outbox.post({ key: `skipped ${JSON.stringify(skipped)}`, channel, text });
  }
  if (stale.length) {
    const text = `A policy changed, and ${count(stale.length, 'test case')} may need mending. See Cases in my Home tab.`;
    outbox.post({ key: `stale ${stale.map((entry) => entry.case.id + entry.version)}`, channel, text });
  }
}

export async function tidyUp({ desk, settings, inbox, outbox, log }: Context): Promise<void> {
  const { db, now } = desk.bot;
  inbox.prune();
  outbox.prune();
  const expired = await expireText(db, now() - settings.retentionDays * DAY_MS);
  if (expired) log.info({ runs: expired }, 'text.expired');
  flushDeleted(db);
}
