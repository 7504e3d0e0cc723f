/** A little over a minute, since Slack counts a call when it arrives and we count it when it leaves. */
const WINDOW_MS = 62_000;

/** What Slack's second tier promises for each method. */
export const TIER_2_PER_MINUTE = 20;

/** Counts calls, to keep them within a rate limit. */
export class Allowance {
  readonly #perMinute: number;
  #calls: number[] = [];

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  /** Counts one call, if there is room for it. */
  take(): boolean {
    const now = performance.now();
    this.#calls = this.#calls.filter((at) => at > now - WINDOW_MS);
    if (this.#calls.length >= this.#perMinute) return false;
    this.#calls.push(now);
    return true;
  }
}
