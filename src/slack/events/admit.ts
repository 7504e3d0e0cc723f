import * as z from 'zod';
import { exchangeAt, exchangesIn } from '../../conversations/threads.ts';
import { isOwedWelcome } from '../../conversations/welcome.ts';
import { correctionAt } from '../../feedback/signals.ts';
import type { Context } from '../context.ts';
import type { People } from '../people.ts';
import type { Envelope } from '../transport/inbox.ts';
import type { Job, Said } from './jobs.ts';

export const messageSchema = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  subtype: z.string().optional(),
  text: z.string().default(''),
  edited: z.object({ ts: z.string() }).optional().catch(undefined),
  files: z.array(z.unknown()).catch([]),
  /** Link previews come here too. Only a forwarded message is something that the writer attached. */
  attachments: z.array(z.object({ is_share: z.boolean().optional() })).catch([]),
});

const eventSchema = z.discriminatedUnion('type', [
  messageSchema.extend({
    type: z.enum(['message', 'app_mention']),
    channel: z.string(),
    message: messageSchema.optional(),
    /** Slack sometimes sends `[]` here. */
    previous_message: messageSchema.optional().catch(undefined),
    deleted_ts: z.string().optional(),
  }),
  z.object({
    type: z.enum(['reaction_added', 'reaction_removed']),
    user: z.string(),
    reaction: z.string(),
    item: z.object({ channel: z.string(), ts: z.string() }),
    item_user: z.string().optional(),
    event_ts: z.string().optional(),
  }),
  z.object({
    type: z.literal('app_home_opened'),
    user: z.string(),
    channel: z.string().optional(),
    tab: z.string().optional(),
  }),
]);

export const envelopeSchema = z.object({
  event_id: z.string(),
  is_ext_shared_channel: z.boolean().optional(),
  event: eventSchema,
});

export type SlackEnvelope = z.output<typeof envelopeSchema>;
type MessageEvent = Extract<SlackEnvelope['event'], { type: 'message' | 'app_mention' }>;
type ReactionEvent = Extract<SlackEnvelope['event'], { reaction: string }>;
type SlackMessage = z.output<typeof messageSchema>;

const HUMAN_SUBTYPES = [undefined, 'thread_broadcast', 'file_share', 'me_message'];
const VOTES: Record<string, 'up' | 'down'> = { '+1': 'up', thumbsup: 'up', '-1': 'down', thumbsdown: 'down' };

export const messageKey = (channel: string, ts: string): string => `${channel}:${ts}`;
export const millisecondsOf = (ts: string | undefined): number => Math.floor(Number(ts) * 1000) || Date.now();
export const mentionsBot = (people: People, text: string): boolean =>
  new RegExp(`<@${people.identity.userId}[|>]`).test(text);

/** A DM is one conversation. In a channel, each thread is. */
const laneOf = (channel: string, { ts, thread_ts }: Pick<SlackMessage, 'ts' | 'thread_ts'>) =>
  channel.startsWith('D') ? channel : messageKey(channel, thread_ts ?? ts);

export const isFromPerson = (people: People, message: SlackMessage): message is SlackMessage & { user: string } =>
  !message.bot_id &&
  !!message.user &&
  message.user !== people.identity.userId &&
  HUMAN_SUBTYPES.includes(message.subtype);

export const saidIn = (channel: string, message: SlackMessage & { user: string }): Said => ({
  channel,
  ts: message.ts,
  thread: message.thread_ts === message.ts ? undefined : message.thread_ts,
  user: message.user,
  text: message.text,
  hasAttachment: message.files.length > 0 || message.attachments.some(({ is_share }) => is_share) || undefined,
});

/** Whether a person is talking to the bot, or in one of its threads. Other talk is never stored. */
function concernsUs({ db, people, inbox }: Context, channel: string, message: SlackMessage): boolean {
  if (channel.startsWith('D') || mentionsBot(people, message.text)) return true;
  if (!message.thread_ts) return false;
  return (
    inbox.isWaiting(laneOf(channel, message)) ||
    inbox.hasSeen(messageKey(channel, message.thread_ts)) ||
    exchangesIn(db, channel, message.thread_ts).length > 0
  );
}

const overheardKey = (key: string) => `${key}:overheard`;

/** Its own key and lane keep it from making its thread one of ours, as a message to the bot would. */
function admitOverheard({ settings, inbox, overheard }: Context, said: Said): Envelope<Job> | undefined {
  const { channel, ts, thread, user } = said;
  const key = overheardKey(messageKey(channel, ts));
  if (thread || !settings.helpChannels.includes(channel) || inbox.hasSeen(key)) return undefined;
  overheard.set(messageKey(channel, ts), said);
  return { key, lane: key, person: user, job: { type: 'overheard', channel, ts } };
}

const deletionKey = (key: string) => `${key}:deleted`;

function admitDeletion(context: Context, channel: string, ts: string, was?: SlackMessage): Envelope<Job> | undefined {
  const { db, inbox, people } = context;
  const key = messageKey(channel, ts);
  const exchange = exchangeAt(db, channel, ts);
  // After an outage Slack retries each event by itself, so a deletion can come before its message.
  const mayYetArrive = was ? isFromPerson(people, was) && concernsUs(context, channel, was) : channel.startsWith('D');
  const isInHelpChannel = context.settings.helpChannels.includes(channel);
  if (!exchange && !inbox.hasSeen(key) && !correctionAt(db, key) && !mayYetArrive && !isInHelpChannel) return undefined;
  // It must wait behind the message itself, though Slack may not say which thread that was in.
  const lane =
    inbox.laneOf(key) ??
    inbox.laneOf(overheardKey(key)) ??
    laneOf(channel, { ts, thread_ts: was?.thread_ts ?? exchange?.thread ?? undefined });
  return { key: deletionKey(key), lane, job: { type: 'deletion', channel, ts } };
}

function admitMessage(
  context: Context,
  event: MessageEvent,
  { event_id, is_ext_shared_channel: shared }: SlackEnvelope,
): Envelope<Job> | undefined {
  const { channel, previous_message: previous } = event;
  if (event.deleted_ts) return admitDeletion(context, channel, event.deleted_ts, previous);
  const isEdit = event.subtype === 'message_changed';
  const message = isEdit ? event.message : event;
  // A deleted message that has replies stays behind as a tombstone.
  if (message?.subtype === 'tombstone') return admitDeletion(context, channel, message.ts, previous);
  if (!message || !isFromPerson(context.people, message)) return undefined;
  // A question that a colleague passed on has an answer, though it never mentioned the bot.
  const wasAnswered = () => isEdit && exchangeAt(context.db, channel, message.ts);
  const key = messageKey(channel, message.ts);
  if (context.inbox.hasSeen(deletionKey(key))) return undefined;

  const said = { ...saidIn(channel, message), shared };
  if (!concernsUs(context, channel, message) && !wasAnswered())
    return isEdit ? undefined : admitOverheard(context, said);
  const place = { lane: laneOf(channel, message), person: message.user };
  // A mention arrives as two events, and again after an edit: the message is the key, not the event.
  if (!isEdit) return { ...place, key, job: { type: 'message', ...said } };
  // Slack also "changes" a message when it gets a reply or a link preview.
  const mayBeReworded = previous ? previous.text !== message.text : message.edited || wasAnswered();
  if (!mayBeReworded) return undefined;
  // Later changes carry the time of the last edit too, so that edit is read once.
  const editKey = message.edited ? `${key}:edited:${message.edited.ts}` : event_id;
  return { ...place, key: editKey, job: { type: 'edit', ...said, at: millisecondsOf(event.ts) } };
}

function admitReaction(
  { outbox, people }: Context,
  event: ReactionEvent,
  { event_id }: SlackEnvelope,
): Envelope<Job> | undefined {
  const { channel, ts } = event.item;
  const name = event.reaction.replace(/::skin-tone-\d.*/s, '');
  const vote = Object.hasOwn(VOTES, name) ? VOTES[name] : undefined;
  // After an unclear failure, an answer can be on show before we know its timestamp.
  const mayBeUnrecorded = () =>
    (event.item_user ?? people.identity.userId) === people.identity.userId && outbox.isWaiting(channel);
  if (!vote || !(outbox.runAt(channel, ts) || mayBeUnrecorded())) return undefined;
  const job = {
    channel,
    ts,
    vote,
    user: event.user,
    withdrawn: event.type === 'reaction_removed',
    at: millisecondsOf(event.event_ts),
  };
  return { key: event_id, lane: `votes:${channel}`, person: event.user, job: { type: 'vote', ...job } };
}

/** The job that an event calls for, if any. This runs before the ack, so it only reads our own tables. */
export function admit(context: Context, envelope: SlackEnvelope): Envelope<Job> | undefined {
  const { event } = envelope;
  if (event.type === 'app_home_opened') {
    const { user, channel, tab } = event;
    if (tab !== 'messages' || !channel || !isOwedWelcome(context.db, user, channel)) return undefined;
    return { key: envelope.event_id, lane: channel, person: user, job: { type: 'welcome', channel, user } };
  }
  return 'reaction' in event ? admitReaction(context, event, envelope) : admitMessage(context, event, envelope);
}
