import { setTimeout } from 'node:timers/promises';
import { accessOf, fullProfile, type Person } from '../conversations/people.ts';
import type { Standing } from '../conversations/unchecked.ts';
import { reviewerIn } from '../conversations/visibility.ts';
import { isReviewer } from '../feedback/reviewers.ts';
import type { Reviewer } from '../feedback/types.ts';
import type { Library } from '../policies/library.ts';
import { countryCode } from '../policies/places.ts';
import { workerType } from '../policies/worker-types.ts';
import type { Database } from '../store/database.ts';
import { Cache } from '../support/cache.ts';
import type { Log } from '../support/log.ts';
import { failureStandsMs, Groups, membersOfChannel } from './groups.ts';
import type { ProfileSource, SlackSettings } from './settings.ts';
import { type Identity, isRefusal, pauseAfter, type SlackApi } from './transport/api.ts';
import { slackFields } from './transport/failures.ts';

/** Anyone can join a review channel that has been made public, so that one is looked at more often. */
const FRESH_FOR_MS = { person: 60_000, channel: 60_000, reviewChannel: 5000 };
const TRIES = 3;
/** How long an asker is kept waiting for another try. */
const PATIENCE_MS = 10_000;
const FAILED = Symbol('failed');

/** `closed` is a channel shared with another organisation, or one that we cannot look into. A group DM is `private`. */
type Place = 'dm' | 'public' | 'private' | 'closed';

export interface SlackReviewer extends Reviewer {
  /** Slack did not say whether they are in some audience, so its items are hidden from them. */
  isAccessUnchecked: boolean;
}

interface Parts {
  db: Database;
  library: Library;
  api: SlackApi;
  identity: Identity;
  settings: SlackSettings;
  log: Log;
}

/** Who people are, what they may read and where they are asking. A look-up that fails grants nothing. */
export class People {
  readonly identity: Identity;
  readonly #parts: Parts;
  readonly #groups: Groups;
  readonly #people = new Cache<Person>(FRESH_FOR_MS.person, failureStandsMs);
  readonly #fields = new Cache<Record<string, { value?: string }>>(FRESH_FOR_MS.person, failureStandsMs);
  readonly #places = new Cache<Place>(FRESH_FOR_MS.channel, failureStandsMs);
  readonly #reviewPlace = new Cache<Place>(FRESH_FOR_MS.reviewChannel, failureStandsMs);

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#groups = new Groups(parts.api.client);
    this.identity = parts.identity;
  }

  /** An outage throws, so that the job waits. A refusal is an answer. */
  #orNothing = (error: unknown): undefined => {
    if (!isRefusal(error)) throw error;
    this.#parts.log.warn(slackFields(error), 'slack.lookup_refused');
  };

  /** Waits out a brief outage or rate limit. `about` is the group or the profile field. */
  async #patiently<Value>(about: string, look: () => Promise<Value>, tries = TRIES): Promise<Value | typeof FAILED> {
    const deadline = performance.now() + PATIENCE_MS;
    for (let attempt = 1; ; attempt++) {
      try {
        return await look();
      } catch (error) {
        this.#parts.log.warn({ about, ...slackFields(error) }, 'slack.lookup_failed');
        const pause = pauseAfter(error, attempt);
        if (attempt === tries || isRefusal(error) || performance.now() + pause > deadline) return FAILED;
        await setTimeout(pause);
      }
    }
  }

  person(id: string): Promise<Person> {
    return this.#people.get(id, async () => {
      const user = (await this.#parts.api.client.users.info({ user: id }).catch(this.#orNothing))?.user;
      const { teamId, enterpriseId } = this.identity;
      const isOurs =
        user?.team_id === teamId || (!!enterpriseId && user?.enterprise_user?.enterprise_id === enterpriseId);
      const isInsider = user && isOurs && !user.is_stranger && !user.is_bot && !user.deleted;
      const kind = !isInsider ? 'outsider' : user.is_restricted || user.is_ultra_restricted ? 'guest' : 'member';
      return { id, kind, name: user?.profile?.display_name || user?.real_name || user?.name || 'someone' };
    });
  }

  async place(channel: string): Promise<Place> {
    if (channel.startsWith('D')) return 'dm';
    const { api, settings } = this.#parts;
    return (channel === settings.reviewChannel ? this.#reviewPlace : this.#places).get(channel, async () => {
      const info = (await api.client.conversations.info({ channel }).catch(this.#orNothing))?.channel;
      if (!info || info.is_ext_shared || info.is_pending_ext_shared) return 'closed';
      return info.is_private || info.is_mpim || info.is_group ? 'private' : 'public';
    });
  }

  /** The names that have the person in one of their groups, and whether some other name might. */
  async #namesHolding(person: string, groupsByName: [string, string[]][], tries?: number) {
    const holds = (group: string) => this.#patiently(group, () => this.#groups.holds(group, person), tries);
    const found = await Promise.all(
      groupsByName.map(async ([name, groups]) => ({ name, replies: await Promise.all(groups.map(holds)) })),
    );
    return {
      names: found.filter(({ replies }) => replies.includes(true)).map(({ name }) => name),
      isUnsure: found.some(({ replies }) => !replies.includes(true) && replies.includes(FAILED)),
    };
  }

  async isIn(channel: string, id: string): Promise<boolean | 'unknown'> {
    const [person, isIn] = await Promise.all([
      this.person(id),
      this.#patiently(channel, () => this.#groups.holds(channel, id), 1),
    ]);
    return isIn === FAILED ? 'unknown' : isIn && person.kind !== 'outsider';
  }

  /** What a person's Slack profile or groups say. */
  async #factAbout(id: string, { profile_field: field, groups }: ProfileSource): Promise<string | typeof FAILED> {
    const look = async () => (await this.#parts.api.client.users.profile.get({ user: id })).profile?.fields ?? {};
    const written =
      field && (await this.#patiently(field, async () => (await this.#fields.get(id, look))[field]?.value));
    if (written) return written;
    const { names, isUnsure } = await this.#namesHolding(id, Object.entries(groups));
    return names[0] ?? (isUnsure ? FAILED : '');
  }

  /** What a person may read, whose rules are theirs, and which of the two Slack would not tell us. */
  async standing(person: Person, inChannel: boolean): Promise<Standing> {
    const { db, library, settings } = this.#parts;
    const wanted = inChannel ? [] : Object.entries(settings.audiences).filter(([name]) => library.restrictsTo(name));
    const unchecked = { access: false, profile: false };
    const [audiences, profile] = await Promise.all([
      this.#namesHolding(person.id, wanted),
      fullProfile(db, person, settings.guests, async (fact) => {
        const written = await this.#factAbout(person.id, settings[fact]);
        if (written !== FAILED) return fact === 'country' ? countryCode(written) : workerType(written) || undefined;
        unchecked.profile = true;
        return undefined;
      }),
    ]);
    unchecked.access = audiences.isUnsure;
    return { access: accessOf(person, audiences.names, settings.guests), profile, unchecked };
  }

  /** The members are asked of Slack afresh every time, so that leaving the review channel takes effect at once. */
  async reviewer(id: string): Promise<SlackReviewer | 'no' | 'unknown'> {
    const { api, settings, log } = this.#parts;
    const channel = settings.reviewChannel;
    if (!channel) return 'no';
    try {
      const members = await membersOfChannel(api.client, channel);
      // Most who open Home are not members, and need no more calls.
      if (!members.has(id)) return 'no';
      const [place, person, audiences] = await Promise.all([
        this.place(channel),
        this.person(id),
        this.#namesHolding(id, Object.entries(settings.audiences), 1),
      ]);
      if (place !== 'private') log.warn({ channel }, 'slack.review_channel_not_private');
      if (!isReviewer(person, { isPrivate: place === 'private', members })) return 'no';
      return { id, viewer: reviewerIn(audiences.names), isAccessUnchecked: audiences.isUnsure };
    } catch (error) {
      log.warn(slackFields(error), 'slack.reviewer_lookup_failed');
      return isRefusal(error) ? 'no' : 'unknown';
    }
  }
}
