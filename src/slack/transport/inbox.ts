import type * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { DAY_MS } from '../../support/dates.ts';
import { jsonOf } from '../../support/json.ts';
import { errorFields, type Log } from '../../support/log.ts';
import { isSlackError } from './api.ts';
import { SerialQueues } from './serial-queues.ts';

const JOBS_AT_ONCE = 100;
const TRIES_FOR_OUR_OWN_FAULTS = 3;
/** Slack redelivers for a day at most. */
const REMEMBER_KEYS_MS = 3 * DAY_MS;

export interface Envelope<Job> {
  /** The same for every delivery of the same thing. */
  key: string;
  /** Jobs in one lane run in order. */
  lane: string;
  person?: string;
  job: Job;
}

export interface Worker<Job> {
  schema: z.ZodType<Job>;
  /** Must be safe to run again: a crash can come between the work and the note that it was done. */
  handle(job: Job): Promise<void>;
  giveUp(job: Job): void;
}

/** Drops what a person has sent that is still waiting. */
export function cancelJobsFrom(db: Database, person: string): void {
  db.run('UPDATE inbox SET job = NULL, person = NULL WHERE person = ?', person);
}

/** What Slack was told we have. A job is stored before its ack, and its content is dropped once it is done. */
export class Inbox<Job> {
  readonly #db: Database;
  readonly queues: SerialQueues;

  constructor(db: Database, log: Log, worker: Worker<Job>) {
    this.#db = db;
    const next = (lane: string) =>
      db.get<{ id: number; job: string }>(
        'SELECT id, job FROM inbox WHERE lane = ? AND job IS NOT NULL ORDER BY id LIMIT 1',
        lane,
      );
    const stored = jsonOf(worker.schema);
    const step = async (lane: string, attempt: number) => {
      const row = next(lane);
      if (!row) return;
      const job = stored.safeParse(row.job).data;
      if (!job) log.error({ id: row.id }, 'inbox.unreadable');
      try {
        if (job) await worker.handle(job);
      } catch (error) {
        if (isSlackError(error) || attempt + 1 < TRIES_FOR_OUR_OWN_FAULTS) throw error;
        log.error(errorFields(error), 'inbox.gave_up');
        if (job) worker.giveUp(job);
      }
      db.run('UPDATE inbox SET job = NULL, person = NULL WHERE id = ?', row.id);
    };
    this.queues = new SerialQueues({ concurrency: JOBS_AT_ONCE, hasWork: (lane) => this.isWaiting(lane), step, log });
  }

  add({ key, lane, person, job }: Envelope<Job>): void {
    const sql = 'INSERT OR IGNORE INTO inbox (key, lane, person, job, received_at) VALUES (?, ?, ?, ?, ?)';
    if (this.#db.run(sql, key, lane, person ?? null, JSON.stringify(job), Date.now()).changes) this.queues.wake(lane);
  }

  isWaiting(lane: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE lane = ? AND job IS NOT NULL', lane);
  }

  holdsWorkFrom(person: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE job IS NOT NULL AND person = ?', person);
  }

  hasSeen(key: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE key = ?', key);
  }

  /** The lane of what was stored under this key. */
  laneOf(key: string): string | undefined {
    return this.#db.value('SELECT lane FROM inbox WHERE key = ?', key);
  }

  /** Takes up what an earlier process left. */
  resume(): void {
    for (const lane of this.#db.column<string>('SELECT DISTINCT lane FROM inbox WHERE job IS NOT NULL'))
      this.queues.wake(lane);
  }

  prune(): void {
    this.#db.run('DELETE FROM inbox WHERE job IS NULL AND received_at < ?', Date.now() - REMEMBER_KEYS_MS);
  }
}
