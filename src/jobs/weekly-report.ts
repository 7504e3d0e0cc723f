import { setTimeout } from 'node:timers/promises';
import { reportIfDue } from '../report/weekly.ts';
import type { JobContext } from './context.ts';

const PAUSE_MS = 25;
/** However busy the bot is, the suite still inches on. */
const LONGEST_WAIT_MS = 3000;

export async function weeklyReport({ bot, messenger, log, evalsDir, evalOptions, report, signal }: JobContext) {
  const { channel, schedule } = report;
  if (!channel) return;
  async function giveWay(): Promise<void> {
    const deadline = performance.now() + LONGEST_WAIT_MS;
    do await setTimeout(PAUSE_MS);
    while (!messenger.isQuietFor(PAUSE_MS) && performance.now() < deadline && !signal.aborted);
  }
  const options = { ...evalOptions, concurrency: 2, giveWay, signal };
  await reportIfDue({ bot, evalsDir, log, options }, schedule, (due, slot) => {
    messenger.postReport(`report ${slot}`, due, channel);
    log.info({ slot }, 'report.queued');
  });
}
