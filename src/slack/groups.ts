import type { WebClient } from '@slack/web-api';
import { Cache } from '../support/cache.ts';
import { Allowance, TIER_2_PER_MINUTE } from './transport/allowance.ts';
import { isRateLimit, isRefusal } from './transport/api.ts';

/** The docs promise this figure. */
export const MEMBERSHIP_FRESH_MS = 20_000;
/** That the bot can see a channel grants nothing, so it may be older. */
const SIGHT_FRESH_MS = 60_000;
/** Ends a wait just before the caller who was told of it tries again. */
const TIMER_SLACK_MS = 50;

/** Asking again at once would get the same reply, and use up the rate limit. */
export function failureStandsMs(error: unknown): number {
  if (isRateLimit(error)) return error.retryAfter * 1000 - TIMER_SLACK_MS;
  return isRefusal(error) ? MEMBERSHIP_FRESH_MS : 0;
}

const isUserGroup = (group: string) => group.startsWith('S');

export async function membersOfChannel(client: WebClient, channel: string): Promise<Set<string>> {
  const members = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.conversations.members({ channel, limit: 1000, cursor });
    for (const member of page.members ?? []) members.add(member);
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return members;
}

/** Who is in which channel or user group, asked in the ways that keep within Slack's rate limits. A look-up that fails throws. */
export class Groups {
  readonly #client: WebClient;
  readonly #userGroups = new Cache<Map<string | undefined, Set<string>>>(MEMBERSHIP_FRESH_MS, failureStandsMs);
  readonly #members = new Cache<Set<string>>(MEMBERSHIP_FRESH_MS, failureStandsMs);
  readonly #channelsOf = new Cache<Set<string> | undefined>(MEMBERSHIP_FRESH_MS, failureStandsMs);
  readonly #inSight = new Cache<unknown>(SIGHT_FRESH_MS, failureStandsMs);
  /** Slack's page for `users.conversations` says tier 3, and its Java SDK tier 2. */
  readonly #personalLookUps = new Allowance(TIER_2_PER_MINUTE);

  constructor(client: WebClient) {
    this.#client = client;
  }

  async membersOf(group: string): Promise<Set<string>> {
    const client = this.#client;
    if (!isUserGroup(group)) return this.#members.get(group, () => membersOfChannel(client, group));
    const listed = await this.#userGroups.get('all', async () => {
      const { usergroups = [] } = await client.usergroups.list({ include_users: true });
      return new Map(usergroups.map(({ id, users }) => [id, new Set(users)]));
    });
    // Asked for by its id, a group that the list leaves out gives its members or the reason why not.
    const alone = async () => new Set((await client.usergroups.users.list({ usergroup: group })).users);
    return listed.get(group) ?? this.#members.get(group, alone);
  }

  /**
   * One call lists a person's channels, however many and large they are. When too many people ask for that,
   * each channel's members are listed instead, which costs the same however many ask.
   */
  async holds(group: string, person: string): Promise<boolean> {
    const channels =
      isUserGroup(group) || this.#members.has(group)
        ? undefined
        : await this.#channelsOf.get(person, () => this.#listChannelsOf(person));
    if (!channels) return (await this.membersOf(group)).has(person);
    if (channels.has(group)) return true;
    // The list also leaves out a channel that the bot cannot see, and that is a failure rather than a no.
    await this.#inSight.get(group, () => this.#client.conversations.members({ channel: group, limit: 1 }));
    return false;
  }

  /** Undefined if the rate limit leaves no room. */
  async #listChannelsOf(user: string): Promise<Set<string> | undefined> {
    const channels = new Set<string>();
    const query = { user, types: 'public_channel,private_channel', limit: 999 };
    let cursor: string | undefined;
    do {
      if (!this.#personalLookUps.take()) return undefined;
      const page = await this.#client.users.conversations({ ...query, cursor });
      for (const { id } of page.channels ?? []) if (id) channels.add(id);
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return channels;
  }
}
