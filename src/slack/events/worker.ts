import { helpLine } from '../../agent/help.ts';
import { ENGLISH } from '../../agent/languages/phrasebook.ts';
import { today } from '../../conversations/bot.ts';
import { isServed, markWelcomed } from '../../conversations/people.ts';
import { isOwedWelcome, welcomeFor } from '../../conversations/welcome.ts';
import { castVote, removeCorrection } from '../../feedback/signals.ts';
import { eraseMessage } from '../../privacy/erase.ts';
import { newId } from '../../support/ids.ts';
import type { Context } from '../context.ts';
import { tellFlagger } from '../notify.ts';
import { forgetPostsAbout } from '../transport/outbox.ts';
import { markdownMessage } from '../views/answer.ts';
import { escapeText } from '../views/text.ts';
import { messageKey } from './admit.ts';
import type { Job, Vote } from './jobs.ts';
import { onCommand, onEdit, onMessage, onOverheard } from './message.ts';
import { onRecall } from './recall.ts';

async function onVote(context: Context, { channel, ts = '', user, runId: given, ...vote }: Vote): Promise<void> {
  const { review, outbox, people, settings } = context;
  if (!given && !outbox.runAt(channel, ts)) await outbox.queues.idle(channel);
  const runId = given ?? outbox.runAt(channel, ts);
  if (!runId || !isServed(await people.person(user), settings.guests)) return;
  const flag = castVote(review, { ...vote, run_id: runId, person: user });
  if (!flag) return;
  const { status, standing } = flag;
  tellFlagger(context, { runId, person: user, status, key: `${runId} ${user} ${standing.at}`, vote: standing });
}

/** Deleting a message in Slack deletes our copy. */
function onDeletion({ db, review, keeper }: Context, channel: string, ts: string): void {
  db.writeDurably(() => {
    for (const runId of eraseMessage(db, channel, ts)) forgetPostsAbout(db, runId);
    removeCorrection(review, messageKey(channel, ts));
  });
  void keeper.emptyLog();
}

async function onFirstOpening({ bot, db, people, settings, outbox }: Context, channel: string, user: string) {
  const person = await people.person(user);
  if (!isServed(person, settings.guests) || !isOwedWelcome(db, user, channel)) return;
  const { access, profile } = await people.standing(person, false);
  const text = welcomeFor(bot, access, profile);
  db.write(() => {
    markWelcomed(db, user);
    outbox.post({ key: `welcome ${user}`, channel, ...markdownMessage(text) });
  });
}

export async function handleJob(context: Context, job: Job): Promise<void> {
  switch (job.type) {
    case 'message':
      return onMessage(context, job);
    case 'edit':
      return onEdit(context, job);
    case 'overheard':
      return onOverheard(context, job);
    case 'recall':
      return onRecall(context, job);
    case 'command':
      return onCommand(context, job);
    case 'vote':
      return onVote(context, job);
    case 'deletion':
      return onDeletion(context, job.channel, job.ts);
    case 'welcome':
      return onFirstOpening(context, job.channel, job.user);
    case 'unmark':
      return context.working.remove(job);
  }
}

/** For a bot that has stopped: the next start removes each 👀 that is still on show. */
export function leaveMarksForNextStart({ working, inbox }: Context): void {
  for (const { channel, ts } of working.left)
    inbox.add({ key: `unmark ${newId()}`, lane: 'unmark', job: { type: 'unmark', channel, ts } });
}

/** A question never meets silence, even when the fault is ours. */
function apologise({ outbox, bot: { config } }: Context, job: Job): void {
  const sorry = `Something went wrong on my side, and I couldn't answer that. Please ask again, or ask ${config.contact}.`;
  const text = escapeText(`${sorry}\n\n${helpLine(ENGLISH, config)}`);
  if (job.type === 'command') outbox.post({ key: `sorry ${job.id}`, channel: job.user, text });
  if (job.type !== 'message') return;
  const { channel, ts, thread, user } = job;
  const onlyFor = channel.startsWith('D') ? undefined : user;
  outbox.post({ key: `sorry ${messageKey(channel, ts)}`, channel, thread, onlyFor, text });
}

/** Reviewers learn that a job was set aside, but nothing of it. */
export function giveUp(context: Context, job: Job, why: 'failed' | 'crashed'): void {
  const { outbox, settings, bot } = context;
  apologise(context, job);
  if (why !== 'crashed' || !settings.reviewChannel) return;
  const text =
    'I kept crashing while I worked on one message, so I have set it aside. Please tell whoever runs policybot: the log has "inbox.set_aside".';
  outbox.post({ key: `set aside ${today(bot)}`, channel: settings.reviewChannel, text });
}
