import { redateExchange } from '../conversations/threads.ts';
import { reviewerIn } from '../conversations/visibility.ts';
import { readFileCases } from '../evals/cases/suite.ts';
import { takeNewlyFixed } from '../feedback/candidates.ts';
import { casesFor } from '../feedback/cases.ts';
import { expireText } from '../privacy/expire.ts';
import { redateRunsAfter } from '../runs/runs.ts';
import { DAY_MS } from '../support/dates.ts';
import { errorFields } from '../support/log.ts';
import { count } from '../support/text.ts';
import type { JobContext } from './context.ts';

/** Evals also run from the command line, so this looks at what is stored rather than waiting to be told. */
export function tellWhatIsFixed({ bot, review }: Pick<JobContext, 'bot' | 'review'>): void {
  bot.db.write(() => {
    for (const candidate of takeNewlyFixed(bot)) review.announce({ type: 'fixed', candidate });
  });
}

export async function reloadCases({ review, evalsDir, log }: Pick<JobContext, 'review' | 'evalsDir' | 'log'>) {
  try {
    review.fileCases = await readFileCases(evalsDir);
  } catch (error) {
    log.warn(errorFields(error), 'evals.unreadable');
  }
}

/** Tells reviewers, once for each set, of files that are withheld and cases that have gone stale. Names stay in Home. */
export async function reportUpkeep({ review, audiences, messenger }: JobContext): Promise<void> {
  const { skipped } = review.library;
  const stale = casesFor(review, reviewerIn(audiences)).filter((entry) => entry.stale);
  if (skipped.length) {
    const text = `${count(skipped.length, 'policy file')} cannot be used, so I am answering without ${skipped.length > 1 ? 'them' : 'it'}. See Skipped files in my Home tab.`;
    await messenger.tellReviewers(`skipped ${JSON.stringify(skipped)}`, text);
  }
  if (stale.length) {
    const text = `A policy changed, and ${count(stale.length, 'test case')} may need mending. See Cases in my Home tab.`;
    await messenger.tellReviewers(`stale ${stale.map((entry) => entry.case.id + entry.version)}`, text);
  }
}

/** Erasing cannot be undone, so it goes by the earlier of two clocks, and waits while Slack's cannot be asked. */
export async function tidyUp({ bot, retentionDays, messenger, keeper, log }: JobContext): Promise<void> {
  const { db } = bot;
  const { time } = await messenger.askSlack();
  if (time) {
    const now = Math.min(bot.now(), time);
    const latest = Math.max(bot.now(), time) + DAY_MS;
    db.write(() => {
      for (const id of redateRunsAfter(db, latest, now)) redateExchange(db, id, now);
    });
    const cutoff = now - retentionDays * DAY_MS;
    await messenger.pruneQueues(now, cutoff);
    const expired = await expireText(db, cutoff);
    if (expired) log.info({ runs: expired }, 'text.expired');
  }
  await keeper.emptyLog();
}

export async function scrubNightly({ keeper, log }: JobContext): Promise<void> {
  if (await keeper.scrub()) log.info({}, 'scrub.done');
  else log.warn({}, 'scrub.unfinished');
}
