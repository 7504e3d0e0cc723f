import type { BotPosts } from './bot-posts.ts';
import type { Channel } from './channel.ts';
import type { Messages } from './messages.ts';
import { type Json, type Message, refuse } from './types.ts';
import type { User } from './workspace.ts';

export interface Origin {
  user: User;
  channel: Channel;
  /** The message that was clicked, or a command's latest reply. */
  message?: Message;
  clicked?: boolean;
}

const USES = 5;
const LIFE_MS = 30 * 60_000;

export class ResponseUrls {
  readonly #base: string;
  readonly #posts: BotPosts;
  readonly #messages: Messages;
  readonly #issued: { origin: Origin; uses: number; expires: number }[] = [];

  constructor(base: string, posts: BotPosts, messages: Messages) {
    this.#base = base;
    this.#posts = posts;
    this.#messages = messages;
  }

  issue(origin: Origin): string {
    return `${this.#base}/respond/${this.#issued.push({ origin, uses: 0, expires: Date.now() + LIFE_MS }) - 1}`;
  }

  use(id: string, args: Json): void {
    const issued = this.#issued[Number(id)] ?? refuse('invalid_url');
    if (Date.now() > issued.expires) refuse('expired_url');
    if (++issued.uses > USES) refuse('used_url');
    this.respond(issued.origin, args);
  }

  respond(origin: Origin, args: Json): void {
    const { user, channel, message } = origin;
    if (args.delete_original) {
      if (message?.ephemeral) user.ephemerals = user.ephemerals.filter((other) => other !== message);
      else if (message) void this.#messages.remove(message);
      return;
    }
    // The worst case for an app that does not say: a reply to a click overwrites what was clicked.
    if (message && (args.replace_original ?? origin.clicked)) this.#posts.update(message, args);
    else {
      const open = args.response_type === 'in_channel';
      const reply = open ? this.#posts.post(channel, args) : this.#posts.whisper(channel, user, args);
      if (!origin.clicked) origin.message = reply;
    }
  }
}
