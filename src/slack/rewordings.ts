import type { Bot } from '../conversations/bot.ts';
import { rewordWithModel } from '../feedback/suggest.ts';
import type { FullRun } from '../runs/run.ts';

const KEPT_MS = 30 * 60_000;

/** The model rewords a question while the reviewer reads its card, since a form must open within three seconds. */
export class Rewordings {
  readonly #bot: Bot;
  readonly #byRun = new Map<string, string | undefined>();

  constructor(bot: Bot) {
    this.#bot = bot;
  }

  async prepare(run?: FullRun): Promise<void> {
    if (!run || this.#byRun.has(run.id)) return;
    this.#byRun.set(run.id, await rewordWithModel(this.#bot, run));
    setTimeout(() => this.#byRun.delete(run.id), KEPT_MS).unref();
  }

  of(run?: FullRun): string | undefined {
    return run && this.#byRun.get(run.id);
  }
}
