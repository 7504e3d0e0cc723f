import { setTimeout } from 'node:timers/promises';
import type { Database } from './database.ts';

const BATCH_MS = 8;
/** A writer that finds the lock taken tries again only now and then, so the lock must be free most of the time. */
const REST_FACTOR = 2;

/** Does long work as many short transactions, so that no other writer waits long. Each step must be quick. */
export async function inBatches(db: Database, steps: Iterator<unknown>, signal?: AbortSignal): Promise<void> {
  for (let isDone = false; !isDone && !signal?.aborted; ) {
    const started = performance.now();
    isDone = db.write(() => {
      while (performance.now() - started < BATCH_MS) if (steps.next().done) return true;
      return !!steps.next().done;
    });
    if (!isDone) await setTimeout(REST_FACTOR * (performance.now() - started));
  }
}

export function* stepsOver<Item>(items: Iterable<Item>, work: (item: Item) => void): Generator<void> {
  for (const item of items) yield work(item);
}
