import { exchangeAt } from '../../conversations/threads.ts';
import { recordSignal, removeCorrection, voteOf } from '../../feedback/signals.ts';
import { eraseRuns, flushDeleted } from '../../privacy/erase.ts';
import type { Context } from '../context.ts';
import { tellFlagger } from '../news.ts';
import { cancelPostsAbout } from '../transport/outbox.ts';
import { escapeText } from '../views/text.ts';
import { messageKey } from './admit.ts';
import type { Job, Vote } from './jobs.ts';
import { onCommand, onEdit, onMessage } from './message.ts';

async function onVote(
  context: Context,
  { channel, ts = '', user, vote, withdrawn, reason, text, at, ...given }: Vote,
): Promise<void> {
  const { desk, outbox, people } = context;
  if (!given.runId && !outbox.runAt(channel, ts)) await outbox.queues.idle(channel);
  const runId = given.runId ?? outbox.runAt(channel, ts);
  if (!runId || !people.isServed(await people.person(user))) return;
  const current = voteOf(desk.bot.db, runId, user);
  // Taking back a 👎 leaves a later 👍 standing.
  if (withdrawn && current && current.kind !== vote) return;
  const status = recordSignal(desk, { run_id: runId, person: user, kind: withdrawn ? 'none' : vote, reason, text, at });
  const standing = voteOf(desk.bot.db, runId, user);
  if (standing?.kind === 'down')
    tellFlagger(context, { runId, person: user, status, key: `${runId} ${user} ${standing.at}`, vote: standing });
}

/** Deleting a message in Slack deletes our copy. */
function onDeletion({ desk }: Context, channel: string, ts: string): void {
  const exchange = exchangeAt(desk.bot.db, channel, ts);
  if (exchange) {
    cancelPostsAbout(desk.bot.db, exchange.run_id);
    eraseRuns(desk.bot.db, [exchange.run_id]);
  }
  removeCorrection(desk, messageKey(channel, ts));
  flushDeleted(desk.bot.db);
}

export async function handleJob(context: Context, job: Job): Promise<void> {
  switch (job.type) {
    case 'message':
      return onMessage(context, job);
    case 'edit':
      return onEdit(context, job);
    case 'command':
      return onCommand(context, job);
    case 'vote':
      return onVote(context, job);
    case 'deletion':
      return onDeletion(context, job.channel, job.ts);
  }
}

/** A question never meets silence, even when the fault is ours. */
export function apologise({ outbox, desk }: Context, job: Job): void {
  const text = escapeText(
    `Something went wrong on my side, and I couldn't answer that. Please ask again, or ask ${desk.bot.config.contact}.`,
  );
  if (job.type === 'command') outbox.post({ key: `sorry ${job.id}`, channel: job.user, text });
  if (job.type !== 'message') return;
  const onlyFor = job.channel.startsWith('D') ? undefined : job.user;
  outbox.post({
    key: `sorry ${messageKey(job.channel, job.ts)}`,
    channel: job.channel,
    thread: job.thread,
    onlyFor,
    text,
  });
}
