import { setMaxListeners } from 'node:events';
import { setImmediate, setTimeout } from 'node:timers/promises';
import PQueue from 'p-queue';
import { errorFields, type Log } from '../../support/log.ts';
import { pauseAfter } from './api.ts';
import { slackFields } from './failures.ts';

/** Many queues, each named by a `lane` such as a channel. It works through each in order, and several at once. A step that throws is tried again after a pause. */
export class SerialQueues {
  readonly #running = new Map<string, Promise<void>>();
  readonly #queue: PQueue;
  readonly #stopping = new AbortController();
  readonly #step: (lane: string, attempt: number) => Promise<void>;
  readonly #hasWork: (lane: string) => boolean;
  readonly #log?: Log;
  #lastStepAt = 0;

  constructor(options: {
    concurrency: number;
    hasWork(lane: string): boolean;
    step(lane: string, attempt: number): Promise<void>;
    log?: Log;
  }) {
    this.#queue = new PQueue({ concurrency: options.concurrency });
    this.#step = options.step;
    this.#hasWork = options.hasWork;
    this.#log = options.log;
    setMaxListeners(0, this.#stopping.signal);
  }

  /** No step is under way or waiting for its turn, and none has ended just now. One in a pause does not count. */
  isQuietFor(ms: number): boolean {
    return this.#queue.size + this.#queue.pending === 0 && performance.now() - this.#lastStepAt > ms;
  }

  wake(lane: string): void {
    if (!this.#running.has(lane) && !this.#stopping.signal.aborted) this.#running.set(lane, this.#work(lane));
  }

  async #work(lane: string): Promise<void> {
    const { signal } = this.#stopping;
    // Lets the ack go out, and the caller's transaction end, before any work starts.
    await setImmediate();
    for (let attempt = 0; !signal.aborted && this.#hasWork(lane); ) {
      try {
        await this.#queue.add(async () => signal.aborted || this.#step(lane, attempt));
        this.#lastStepAt = performance.now();
        attempt = 0;
      } catch (error) {
        this.#log?.warn({ ...errorFields(error), ...slackFields(error), attempt }, 'slack.will_retry');
        await setTimeout(pauseAfter(error, attempt++), undefined, { signal }).catch(() => {});
      }
    }
    this.#running.delete(lane);
  }

  async idle(lane?: string): Promise<void> {
    if (lane !== undefined) return this.#running.get(lane);
    while (this.#running.size) await Promise.all(this.#running.values());
  }

  /** Finishes the steps under way. The rest stay stored for the next start. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.idle();
  }
}
