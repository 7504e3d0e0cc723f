import { Channel } from './channel.ts';
import type { Ping } from './pings.ts';
import type { Grants } from './scopes.ts';
import { APP, idOf, type Json, type Message, type Ref, type Refusal, refuse, type View } from './types.ts';

export interface User {
  id: string;
  name: string;
  teamId: string;
  guest?: boolean;
  bot?: boolean;
  deactivated?: boolean;
  tz?: string;
  profileFields?: Record<string, string>;
  ephemerals: Message[];
  modals: View[];
  home?: View;
}

/** Who and what is in the workspace. */
export class Workspace {
  readonly grants: Grants;
  readonly users = new Map<string, User>();
  readonly channels = new Map<string, Channel>();
  readonly groups = new Map<string, { id: string; members: Set<string> }>();
  readonly fromBot: Message[] = [];
  readonly pings: Ping[] = [];
  readonly refusals: Refusal[] = [];
  readonly refusedBlockTypes = new Set<string>();
  readonly #dms = new Map<string, Channel>();
  #ids = 0;
  #micros = 0;

  constructor(grants: Grants) {
    this.grants = grants;
    this.addUser({ id: APP.botUserId, name: 'policybot', bot: true });
  }

  nextId(prefix: string): string {
    return prefix + String(++this.#ids).padStart(9, '0');
  }

  nextTs(): string {
    this.#micros = Math.max(this.#micros + 1, Date.now() * 1000);
    return String(this.#micros).replace(/\d{6}$/, '.$&');
  }

  addUser(details: Partial<User> & { name: string }): User {
    const user = { teamId: APP.teamId, ephemerals: [], modals: [], ...details, id: details.id ?? this.nextId('U') };
    this.users.set(user.id, user);
    return user;
  }

  addChannel(name: string, type: Channel['type'], id = this.nextId(type === 'im' ? 'D' : 'C')): Channel {
    const channel = new Channel(id, name, type);
    this.channels.set(id, channel);
    return channel;
  }

  user(id: string): User {
    return this.users.get(id) ?? refuse('user_not_found');
  }

  channel(ref: Ref): Channel {
    return this.channels.get(idOf(ref)) ?? refuse('channel_not_found');
  }

  message({ channel, ts }: Json): Message {
    return this.channel(channel).byTs.get(ts) ?? refuse('message_not_found');
  }

  dmWith(user: User): Channel {
    let channel = this.#dms.get(user.id);
    if (!channel) {
      channel = this.addChannel('directmessage', 'im');
      channel.add(user, APP.botUserId);
      this.#dms.set(user.id, channel);
    }
    return channel;
  }

  /** A channel as the bot finds it: a private one that it is not in does not exist. */
  visibleChannel(id: string | undefined): Channel {
    const channel = this.channel(id ?? '');
    return channel.hasBot || channel.type === 'channel' ? channel : refuse('channel_not_found');
  }

  joinedChannel(id: string | undefined): Channel {
    const channel = this.visibleChannel(id);
    return channel.hasBot ? channel : refuse('not_in_channel');
  }

  requireScope(...anyOf: string[]): void {
    if (anyOf.length === 0 || anyOf.some((scope) => this.grants.scopes.includes(scope))) return;
    refuse('missing_scope', [], { needed: anyOf.join(','), provided: this.grants.scopes.join(',') });
  }
}
