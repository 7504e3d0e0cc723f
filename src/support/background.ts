/** Work that nobody waits for. Each name runs once at a time, and what it throws goes to `onError`. */
export class Background {
  readonly #running = new Map<string, Promise<void>>();
  readonly #onError: (name: string, error: unknown) => void;

  constructor(onError: (name: string, error: unknown) => void) {
    this.#onError = onError;
  }

  /** Starts the work, or joins it if it is under way. */
  run(name: string, work: () => unknown): Promise<void> {
    const run =
      this.#running.get(name) ??
      (async () => void (await work()))()
        .catch((error) => this.#onError(name, error))
        .finally(() => this.#running.delete(name));
    this.#running.set(name, run);
    return run;
  }

  async idle(name?: string): Promise<void> {
    await (name ? this.#running.get(name) : Promise.all(this.#running.values()));
  }
}
