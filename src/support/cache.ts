const MOST_ENTRIES = 5000;

/**
 * Remembers look-ups for a while, counted from when each began. Callers share one that is under way.
 * The clock is monotonic, so setting the machine's back lets nothing outlive its time.
 */
export class Cache<Value> {
  readonly #entries = new Map<string, { until: number; value: Promise<Value> }>();
  readonly #freshForMs: number;
  readonly #failureStandsMs: (error: unknown) => number;

  /** A failure is remembered for `failureStandsMs`, and never for longer than a result. */
  constructor(freshForMs: number, failureStandsMs: (error: unknown) => number = () => 0) {
    this.#freshForMs = freshForMs;
    this.#failureStandsMs = failureStandsMs;
  }

  has(key: string): boolean {
    return (this.#entries.get(key)?.until ?? 0) > performance.now();
  }

  get(key: string, look: () => Promise<Value>): Promise<Value> {
    const known = this.#entries.get(key);
    if (known && known.until > performance.now()) return known.value;
    if (this.#entries.size >= MOST_ENTRIES) this.#entries.clear();
    const entry = { until: performance.now() + this.#freshForMs, value: look() };
    this.#entries.set(key, entry);
    entry.value.catch((error) => {
      entry.until = Math.min(entry.until, performance.now() + this.#failureStandsMs(error));
    });
    return entry.value;
  }
}
