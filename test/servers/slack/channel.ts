import { APP, idOf, type Message, type Ref } from './types.ts';

/** How many of the messages, which are in time order, come before `ts` (or at it too). */
export function countBefore(messages: Message[], ts: string, orAt = false): number {
  let [low, high] = [0, messages.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const gap = Number(messages[middle]!.ts) - Number(ts);
    if (gap < 0 || (orAt && gap === 0)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function drop(messages: Message[], message: Message): void {
  const at = countBefore(messages, message.ts);
  if (messages[at] === message) messages.splice(at, 1);
}

export class Channel {
  readonly id: string;
  readonly name: string;
  type: 'channel' | 'group' | 'im' | 'mpim';
  readonly members = new Set<string>();
  /** Shared with another organisation through Slack Connect. */
  shared = false;
  archived = false;
  readonly byTs = new Map<string, Message>();
  readonly topLevel: Message[] = [];
  readonly fromBot: Message[] = [];
  readonly #replies = new Map<string, Message[]>();

  constructor(id: string, name: string, type: Channel['type']) {
    this.id = id;
    this.name = name;
    this.type = type;
  }

  get hasBot(): boolean {
    return this.members.has(APP.botUserId);
  }

  add(...members: Ref[]): void {
    for (const member of members) this.members.add(idOf(member));
  }

  remove(...members: Ref[]): void {
    for (const member of members) this.members.delete(idOf(member));
  }

  repliesTo(ts: string): Message[] {
    return this.#replies.get(ts) ?? [];
  }

  store(message: Message): void {
    this.byTs.set(message.ts, message);
    if (message.bot_id === APP.botId) this.fromBot.push(message);
    const parent = this.byTs.get(message.thread_ts ?? '');
    if (!parent || message.subtype === 'thread_broadcast') this.topLevel.push(message);
    if (!parent) return;
    const replies = this.repliesTo(parent.ts);
    replies.push(message);
    this.#replies.set(parent.ts, replies);
    message.parent_user_id = parent.user;
    Object.assign(parent, { thread_ts: parent.ts, reply_count: replies.length, latest_reply: message.ts });
  }

  discard(message: Message): void {
    this.byTs.delete(message.ts);
    drop(this.topLevel, message);
    drop(this.fromBot, message);
    const parent = this.byTs.get(message.thread_ts ?? '');
    if (!parent) return;
    drop(this.repliesTo(parent.ts), message);
    parent.reply_count = this.repliesTo(parent.ts).length;
  }
}
