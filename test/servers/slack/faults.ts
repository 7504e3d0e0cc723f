/** A fault strikes before the call takes effect, unless it says `after`. `retryAfter` is in seconds. */
export type Fault =
  | { status: number; retryAfter?: number; after?: boolean }
  | { error: string; after?: boolean }
  | { delayMs: number; after?: boolean }
  | { drop: 'before' | 'after' };

export type Chaos = (method: string) => Fault | undefined;

export const strikesAfter = (fault: Fault) => ('drop' in fault ? fault.drop === 'after' : fault.after === true);

export class Faults {
  chaos?: Chaos;
  /** Calls to these methods wait. */
  readonly holds = new Map<string, Promise<void>>();
  #planned: { method: string; fault: Fault; times: number }[] = [];

  plan(method: string, fault: Fault, times: number): void {
    this.#planned.push({ method, fault, times });
  }

  /** Returns what lets the calls go on. */
  hold(method: string): () => void {
    let release = () => {};
    this.holds.set(method, new Promise((resolve) => (release = resolve)));
    return release;
  }

  next(method: string): Fault | undefined {
    const planned = this.#planned.find((entry) => entry.method === method && entry.times > 0);
    if (!planned) return this.chaos?.(method);
    planned.times--;
    return planned.fault;
  }

  heal(): void {
    this.#planned = [];
    this.chaos = undefined;
  }
}
