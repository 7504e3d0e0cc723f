import type { Json } from './types.ts';

const MINUTE_MS = 60_000;

/** Slack gives tier 1 a burst of no stated size, and its special tier "several hundred" calls. */
const PER_MINUTE = { 1: 10, 2: 20, 3: 50, 4: 100, special: 300 };
/** One a second, with bursts allowed. */
const POSTS_PER_CHANNEL = 60;

/** From Slack's method pages. Where the Java SDK's `rate_limit_tiers.json` differs, the stricter of the two. */
export const METHOD_TIERS: Record<string, keyof typeof PER_MINUTE> = {
  'apps.connections.open': 1,
  'auth.test': 'special',
  'chat.delete': 3,
  'chat.getPermalink': 'special',
  'chat.postEphemeral': 4,
  'chat.postMessage': 'special',
  'chat.update': 3,
  'conversations.history': 3,
  'conversations.info': 3,
  'conversations.members': 4,
  'conversations.open': 3,
  'conversations.replies': 3,
  'reactions.add': 3,
  'reactions.remove': 2,
  'usergroups.list': 2,
  'usergroups.users.list': 2,
  'users.conversations': 2,
  'users.info': 4,
  'users.profile.get': 4,
  'views.open': 4,
  'views.publish': 4,
  'views.push': 4,
  'views.update': 4,
};

/** Allows each method the calls that its tier promises in any one minute, and no more. */
export class RateLimits {
  readonly #calls = new Map<string, number[]>();

  /** Counts a call. If there is no room for it, gives the seconds until there is. */
  retryAfter(method: string, args: Json): number | undefined {
    const tier = METHOD_TIERS[method];
    if (!tier) return undefined;
    const now = performance.now();
    const limits = [{ calls: this.#recent(method, now), most: PER_MINUTE[tier] }];
    if (method === 'chat.postMessage')
      limits.push({ calls: this.#recent(`${method} ${args.channel}`, now), most: POSTS_PER_CHANNEL });
    const full = limits.find(({ calls, most }) => calls.length >= most);
    if (full) return Math.ceil((full.calls[0]! + MINUTE_MS - now) / 1000);
    for (const { calls } of limits) calls.push(now);
    return undefined;
  }

  #recent(key: string, now: number): number[] {
    const calls = (this.#calls.get(key) ?? []).filter((at) => at > now - MINUTE_MS);
    this.#calls.set(key, calls);
    return calls;
  }
}
