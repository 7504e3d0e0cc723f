import { setTimeout } from 'node:timers/promises';
import type { Log } from '../../support/log.ts';
import { Allowance, TIER_2_PER_MINUTE } from '../transport/allowance.ts';
import { isRefusal, pauseAfter, type SlackApi } from '../transport/api.ts';
import { slackFields } from '../transport/failures.ts';

const LOOK_FOR_ROOM_MS = 1000;

export interface Marked {
  channel: string;
  ts: string;
}

const eyesOn = ({ channel, ts }: Marked) => ({ channel, timestamp: ts, name: 'eyes' });

/** Answers are shown only once checked, so meanwhile a 👀 says that the bot is at work. No post waits for one. */
export class WorkingMarks {
  readonly #api: SlackApi;
  readonly #log: Log;
  /** Slack takes fewer removals than additions, so no more are added than can be removed. */
  readonly #additions = new Allowance(TIER_2_PER_MINUTE);
  readonly #removals = new Allowance(TIER_2_PER_MINUTE);
  readonly #onShow = new Set<Marked>();
  readonly #stopping = new AbortController();
  #removing: Promise<void> = Promise.resolve();

  constructor(api: SlackApi, log: Log) {
    this.#api = api;
    this.#log = log;
  }

  /** Returns what to call when the work is done. */
  show({ channel, ts }: Marked): () => void {
    if (!this.#additions.take()) return () => {};
    const marked = { channel, ts };
    this.#onShow.add(marked);
    const added = this.#api.client.reactions
      .add(eyesOn(marked))
      .catch((error) => this.#log.warn(slackFields(error), 'slack.reaction_failed'));
    // A call that failed may have taken effect all the same.
    return () => this.remove(marked, added);
  }

  remove(marked: Marked, after?: Promise<unknown>): void {
    this.#onShow.add(marked);
    this.#removing = this.#removing.then(() => after).then(() => this.#keepRemoving(marked));
  }

  async #keepRemoving(marked: Marked): Promise<void> {
    const { signal } = this.#stopping;
    for (let attempt = 0; ; ) {
      const pause = this.#removals.take() ? await this.#tryRemoving(marked, attempt++) : LOOK_FOR_ROOM_MS;
      if (pause === undefined) return void this.#onShow.delete(marked);
      await setTimeout(pause, undefined, { signal, ref: false }).catch(() => {});
      if (signal.aborted) return;
    }
  }

  /** Gives the pause before another try, if one is needed. */
  async #tryRemoving(marked: Marked, attempt: number): Promise<number | undefined> {
    try {
      await this.#api.client.reactions.remove(eyesOn(marked));
      return undefined;
    } catch (error) {
      this.#log.warn({ ...slackFields(error), attempt }, 'slack.reaction_failed');
      return isRefusal(error) ? undefined : pauseAfter(error, attempt);
    }
  }

  /** Tries no removal again, and resolves when the calls under way have ended. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#removing;
  }

  /** Those that are still on show. */
  get left(): Marked[] {
    return [...this.#onShow];
  }
}
