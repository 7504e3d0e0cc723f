import type { Trace } from '../traces/trace.ts';
import type { LimitSettings } from './types.ts';

/** The rest of the time is kept for the last turn. */
const SEARCHING_SHARE_OF_TIME = 0.7;

/** How much of its turns, time and tokens a run has left. */
export class Limits {
  readonly #settings: LimitSettings;
  readonly #trace: Trace;
  #turns = 0;
  #capped = false;

  constructor(settings: LimitSettings, trace: Trace) {
    this.#settings = settings;
    this.#trace = trace;
  }

  /** Counts a call to the answering model. Past the last turn there is room for one retry, and no more. */
  takeTurn(): boolean {
    return this.#turns++ <= this.#settings.steps;
  }

  get msLeft(): number {
    return this.#settings.seconds * 1000 - this.#trace.elapsedMs;
  }

  /** Turns that may be spent on searching, before the last one. */
  get spareTurns(): number {
    const { steps, tokens, seconds } = this.#settings;
    const { tokens_in, tokens_out, duration_ms } = this.#trace.totals;
    const isSpent = tokens_in + tokens_out >= tokens || duration_ms >= seconds * 1000 * SEARCHING_SHARE_OF_TIME;
    return isSpent ? 0 : Math.max(0, steps - 1 - this.#turns);
  }

  /** Notes that a limit kept the run from doing what it wanted. */
  cap(): void {
    this.#capped = true;
  }

  get wasCapped(): boolean {
    return this.#capped;
  }
}

/** Each check gets one retry in a conversation. */
export class Retries {
  readonly #failed = new Set<string>();

  attemptAt(check: string): number {
    return this.#failed.has(check) ? 2 : 1;
  }

  /** Notes how a check went. False if it has now failed twice running. */
  allow(check: string, passed: boolean): boolean {
    const failedBefore = this.#failed.delete(check);
    if (!passed) this.#failed.add(check);
    return passed || !failedBefore;
  }
}
