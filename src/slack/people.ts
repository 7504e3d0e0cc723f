import { setTimeout } from 'node:timers/promises';
import type { WebClient } from '@slack/web-api';
import type { Person } from '../conversations/people.ts';
import { accessOf, fullProfile } from '../conversations/people.ts';
import { reviewerIn } from '../conversations/visibility.ts';
import { isReviewer } from '../feedback/reviewers.ts';
import type { Reviewer } from '../feedback/types.ts';
import { countryCode } from '../policies/places.ts';
import type { Access } from '../policies/types.ts';
import { workerType } from '../policies/worker-types.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import type { Log } from '../support/log.ts';
import type { Profile } from '../understanding/reading.ts';
import type { ProfileSource, SlackSettings } from './settings.ts';
import { errorCode, type Identity, isRefusal, pauseAfter, type SlackApi } from './transport/api.ts';

/** As fresh as Slack's rate limit for each look-up allows. */
const FRESH_FOR_MS = { person: 60_000, channel: 5000, userGroup: 20_000 };
const LONGEST_PAUSE_MS = 10_000;
const MOST_REMEMBERED = 5000;

/** Who people are, what they may read and where they are asking. A look-up that fails grants nothing. */
export class People {
  readonly identity: Identity;
  readonly #db: Database;
  readonly #api: SlackApi;
  readonly #settings: SlackSettings;
  readonly #log: Log;
  readonly #remembered = new Map<string, { until: number; value: Promise<unknown> }>();

  constructor(parts: { db: Database; api: SlackApi; identity: Identity; settings: SlackSettings; log: Log }) {
    this.#db = parts.db;
    this.#api = parts.api;
    this.#settings = parts.settings;
    this.#log = parts.log;
    this.identity = parts.identity;
  }

  #remember<Value>(key: string, freshForMs: number, look: () => Promise<Value>): Promise<Value> {
    const known = this.#remembered.get(key);
    if (known && known.until > Date.now()) return known.value as Promise<Value>;
    if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
    const value = look();
    this.#remembered.set(key, { until: Date.now() + freshForMs, value });
    value.catch(() => this.#remembered.delete(key));
    return value;
  }

  /** An outage throws, so that the job waits. A refusal is an answer. */
  #orNothing = (error: unknown): undefined => {
    if (!isRefusal(error)) throw error;
    this.#log.warn({ slack: errorCode(error) }, 'slack.lookup_refused');
  };

  person(id: string): Promise<Person> {
    return this.#remember(`person ${id}`, FRESH_FOR_MS.person, async () => {
      const user = (await this.#api.client.users.info({ user: id }).catch(this.#orNothing))?.user;
      const { teamId, enterpriseId } = this.identity;
      const isOurs =
        user?.team_id === teamId || (!!enterpriseId && user?.enterprise_user?.enterprise_id === enterpriseId);
      const isInsider = user && isOurs && !user.is_stranger && !user.is_bot && !user.deleted;
      const kind = !isInsider ? 'outsider' : user.is_restricted || user.is_ultra_restricted ? 'guest' : 'member';
      return { id, kind, name: user?.profile?.display_name || user?.real_name || user?.name || 'someone' };
    });
  }

  /** `closed` is a channel shared with another organisation, or one that we cannot look into. */
  async place(channel: string): Promise<'dm' | 'public' | 'private' | 'closed'> {
    if (channel.startsWith('D')) return 'dm';
    return this.#remember(`channel ${channel}`, FRESH_FOR_MS.channel, async () => {
      const info = (await this.#api.client.conversations.info({ channel }).catch(this.#orNothing))?.channel;
      if (!info || info.is_ext_shared || info.is_pending_ext_shared) return 'closed';
      return info.is_private || info.is_mpim || info.is_group ? 'private' : 'public';
    });
  }

  /** A brief outage or rate limit is waited out. After that the group counts as empty. */
  async #members(group: string, tries: number): Promise<Set<string>> {
    const freshForMs = FRESH_FOR_MS[group.startsWith('S') ? 'userGroup' : 'channel'];
    try {
      return await this.#remember(`group ${group}`, freshForMs, () => membersOf(this.#api.quick, group));
    } catch (error) {
      this.#log.warn({ group, slack: errorCode(error) }, 'slack.group_lookup_failed');
      if (tries === 1 || isRefusal(error) || pauseAfter(error, 1) > LONGEST_PAUSE_MS) return new Set();
      await setTimeout(pauseAfter(error, 1));
      return this.#members(group, tries - 1);
    }
  }

  async #namesHolding(person: string, groupsByName: Record<string, string[]>, tries = 3): Promise<string[]> {
    const names = Object.entries(groupsByName).flatMap(([name, groups]) =>
      groups.map(async (group) => ((await this.#members(group, tries)).has(person) ? [name] : [])),
    );
    return unique((await Promise.all(names)).flat());
  }

  async access(person: Person, inChannel: boolean): Promise<Access> {
    const audiences = inChannel ? [] : await this.#namesHolding(person.id, this.#settings.audiences);
    return accessOf(person, audiences, this.#settings.guests);
  }

  /** What a person's Slack profile or groups say. */
  async #factAbout(id: string, { profile_field, groups }: ProfileSource): Promise<string> {
    const look = async () =>
      (await this.#api.client.users.profile.get({ user: id }).catch(this.#orNothing))?.profile?.fields;
    const fields = profile_field ? await this.#remember(`fields ${id}`, FRESH_FOR_MS.person, look) : undefined;
    return fields?.[profile_field ?? '']?.value || (await this.#namesHolding(id, groups))[0] || '';
  }

  profile(person: Person): Promise<Profile> {
    return fullProfile(this.#db, person, this.#settings.guests, async (fact) => {
      const written = await this.#factAbout(person.id, this.#settings[fact]);
      return fact === 'country' ? countryCode(written) : workerType(written) || undefined;
    });
  }

  /** Asked of Slack afresh every time, so that leaving the review channel takes effect at once. */
  async reviewer(id: string): Promise<Reviewer | 'no' | 'unknown'> {
    const channel = this.#settings.reviewChannel;
    if (!channel) return 'no';
    try {
      const [members, place, person] = await Promise.all([
        membersOf(this.#api.quick, channel),
        this.place(channel),
        this.person(id),
      ]);
      if (place !== 'private') this.#log.warn({ channel }, 'slack.review_channel_not_private');
      if (!isReviewer(person, { isPrivate: place === 'private', members })) return 'no';
      return { id, viewer: reviewerIn(await this.#namesHolding(id, this.#settings.audiences, 1)) };
    } catch (error) {
      this.#log.warn({ slack: errorCode(error) }, 'slack.reviewer_lookup_failed');
      return isRefusal(error) ? 'no' : 'unknown';
    }
  }
}

export async function membersOf(client: WebClient, group: string): Promise<Set<string>> {
  if (group.startsWith('S')) return new Set((await client.usergroups.users.list({ usergroup: group })).users);
  const members = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.conversations.members({ channel: group, limit: 1000, cursor });
    for (const member of page.members ?? []) members.add(member);
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return members;
}
