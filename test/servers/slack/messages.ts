import { type Channel, drop } from './channel.ts';
import type { Courier, Delivery } from './courier.ts';
import { APP, type Json, type Message, refuse } from './types.ts';
import type { Workspace } from './workspace.ts';

/** Changes to messages, with the events that Slack sends about them. */
export class Messages {
  readonly #workspace: Workspace;
  readonly #courier: Courier;
  readonly #echo: boolean;
  readonly #events = new WeakMap<Message, { event: Json; eventId: string }[]>();

  constructor(workspace: Workspace, courier: Courier, echo: boolean) {
    this.#workspace = workspace;
    this.#courier = courier;
    this.#echo = echo;
  }

  /** Stores a message; `announce` tells the app. */
  post(channel: Channel, { thread_ts, ...fields }: Json & { user: string; text: string }): Message {
    const message: Message = { type: 'message', ...fields, channel: channel.id, ts: this.#workspace.nextTs() };
    // Slack puts a reply to a message that is gone in the channel itself.
    const parent = channel.byTs.get(thread_ts);
    if (parent) message.thread_ts = parent.thread_ts ?? parent.ts;
    channel.store(message);
    if (message.bot_id === APP.botId) this.#workspace.fromBot.push(message);
    return message;
  }

  /** The events of a new message. Their content and ids are fixed at the first call, so a redelivery is the same. */
  eventsOf(message: Message): { event: Json; eventId: string }[] {
    let events = this.#events.get(message);
    if (!events) {
      const made = [{ ...message, event_ts: message.ts }, ...this.#mentionIn(message)];
      events = made.map((event) => ({ event, eventId: this.#workspace.nextId('Ev') }));
      this.#events.set(message, events);
    }
    return events;
  }

  async announce(message: Message, retry = 0): Promise<Delivery[]> {
    if (this.#silent(message)) return [];
    return Promise.all(
      this.eventsOf(message).map(({ event, eventId }) => this.#courier.event(event, { eventId, retry })),
    );
  }

  async change(message: Message, changes: Json): Promise<void> {
    const previous = { ...message };
    Object.assign(message, changes);
    if (this.#silent(message) && changes.edited) return;
    const { channel, ...now } = message;
    const event = this.#hidden('message_changed', previous, { message: now });
    const events = [event, ...(changes.edited ? this.#mentionIn(message) : [])];
    await Promise.all(events.map((event) => this.#courier.event(event)));
  }

  edit(message: Message, changes: Json): Promise<void> {
    return this.change(message, { ...changes, edited: { user: message.user, ts: this.#workspace.nextTs() } });
  }

  async remove(message: Message): Promise<void> {
    const channel = this.#workspace.channel(message.channel);
    drop(this.#workspace.fromBot, message);
    drop(channel.fromBot, message);
    if (channel.repliesTo(message.ts).length > 0) {
      const gone = { blocks: undefined, bot_id: undefined, metadata: undefined, files: undefined, edited: undefined };
      const text = 'This message was deleted.';
      return this.change(message, { ...gone, subtype: 'tombstone', user: 'USLACKBOT', text, hidden: true });
    }
    channel.discard(message);
    if (this.#silent(message)) return;
    await this.#courier.event(this.#hidden('message_deleted', message, { deleted_ts: message.ts }));
  }

  /** Throws at once when refused, so that the API need not wait for the delivery. */
  react(message: Message, user: string, name: string, on: boolean): Promise<Delivery> {
    const before = message.reactions?.find((reaction) => reaction.name === name)?.users ?? [];
    if (before.includes(user) === on) refuse(on ? 'already_reacted' : 'no_reaction');
    const users = on ? [...before, user] : before.filter((other) => other !== user);
    const others = message.reactions?.filter((reaction) => reaction.name !== name) ?? [];
    message.reactions = users.length > 0 ? [...others, { name, users, count: users.length }] : others;
    if (user === APP.botUserId && !this.#echo) return Promise.resolve({ acked: false, ms: 0 });
    return this.#courier.event({
      type: on ? 'reaction_added' : 'reaction_removed',
      user,
      reaction: name,
      item: { type: 'message', channel: message.channel, ts: message.ts },
      item_user: message.user,
      event_ts: this.#workspace.nextTs(),
    });
  }

  #silent(message: Message): boolean {
    return message.bot_id === APP.botId && !this.#echo;
  }

  #hidden(subtype: string, { channel, ...previous }: Message, more: Json): Json {
    const ts = this.#workspace.nextTs();
    return { type: 'message', subtype, hidden: true, channel, ts, event_ts: ts, previous_message: previous, ...more };
  }

  #mentionIn(message: Message): Json[] {
    const mentioned = message.text.includes(`<@${APP.botUserId}>`) || message.text.includes(`<@${APP.botUserId}|`);
    // Reports differ on whether a group DM gets this event, so an app must do without it.
    if (!mentioned || this.#workspace.channel(message.channel).type.endsWith('im')) return [];
    return [{ ...message, type: 'app_mention', event_ts: message.ts }];
  }
}
