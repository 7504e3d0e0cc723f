import PQueue from 'p-queue';
import type * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { isDiskError } from '../../store/database.ts';
import { DAY_MS } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import { errorFields, type Log } from '../../support/log.ts';
import { isSlackError } from './api.ts';
import { SerialQueues } from './serial-queues.ts';

const JOBS_AT_ONCE = 100;
const CRASHES_TO_SUSPECT = 2;
const CRASHES_TO_SET_ASIDE = 4;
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
  /** It kept failing, or the process kept dying with it in hand. */
  giveUp(job: Job, why: 'failed' | 'crashed'): void;
}

interface Row {
  id: number;
  job: string;
  crashes: number;
}

// Hashed, since a key can name a DM's channel.
const storedKey = (key: string) => fingerprint(key, 24);
const FINISH = "UPDATE inbox SET job = NULL, person = NULL, lane = ''";

/** Drops what a person has sent that is still waiting. */
export function cancelJobsFrom(db: Database, person: string): void {
  db.run(`${FINISH} WHERE job IS NOT NULL AND person = ?`, person);
}

/** Done rows that Slack can no longer deliver again, a few at a time. */
export function* pruneJobs(db: Database, now: number): Generator<void> {
  const sql = 'DELETE FROM inbox WHERE job IS NULL AND received_at < ? LIMIT 200';
  while (db.run(sql, now - REMEMBER_KEYS_MS).changes) yield;
}

/** What Slack was told we have. A job is stored before its ack, and its content is dropped once it is done. */
export class Inbox<Job> {
  readonly #db: Database;
  readonly #log: Log;
  readonly #worker: Worker<Job>;
  readonly #storedJob: z.ZodType<Job>;
  /** Jobs that were in hand at several crashes run one at a time, so that the next crash is laid at one door. */
  readonly #suspects = new PQueue({ concurrency: 1 });
  /** For jobs that this process has begun: how many crashes they had seen before it. */
  readonly #crashesBefore = new Map<number, number>();
  readonly queues: SerialQueues;

  constructor(db: Database, log: Log, worker: Worker<Job>) {
    this.#db = db;
    this.#log = log;
    this.#worker = worker;
    this.#storedJob = jsonOf(worker.schema);
    const step = (lane: string, attempt: number) => this.#workOn(lane, attempt);
    this.queues = new SerialQueues({ concurrency: JOBS_AT_ONCE, hasWork: (lane) => this.isWaiting(lane), step, log });
  }

  async #workOn(lane: string, attempt: number): Promise<void> {
    const db = this.#db;
    const row = db.get<Row>(
      'SELECT id, job, crashes FROM inbox WHERE lane = ? AND job IS NOT NULL ORDER BY id LIMIT 1',
      lane,
    );
    if (!row) return;
    // An answer that could not be stored would only be paid for again.
    if (!db.canWrite()) throw new Error('The disk is full.');
    const job = this.#storedJob.safeParse(row.job).data;
    const crashes = this.#crashesBefore.get(row.id) ?? row.crashes;
    this.#crashesBefore.set(row.id, crashes);

    if (!job) this.#log.error({ id: row.id }, 'inbox.unreadable');
    else if (crashes >= CRASHES_TO_SET_ASIDE) {
      this.#log.error({ id: row.id, crashes }, 'inbox.set_aside');
      this.#worker.giveUp(job, 'crashed');
    } else {
      const work = () => this.#handle(job, { ...row, crashes }, attempt);
      await (crashes >= CRASHES_TO_SUSPECT ? this.#suspects.add(work) : work());
    }
    db.run(`${FINISH} WHERE id = ?`, row.id);
    this.#crashesBefore.delete(row.id);
  }

  /** A crash is counted beforehand, since nothing can count it afterwards, and taken back if the process lives. */
  async #handle(job: Job, { id, crashes }: Row, attempt: number): Promise<void> {
    const setCrashes = (count: number) => this.#db.run('UPDATE inbox SET crashes = ? WHERE id = ?', count, id);
    setCrashes(crashes + 1);
    try {
      await this.#worker.handle(job);
    } catch (error) {
      if (isDiskError(error)) throw error;
      setCrashes(crashes);
      if (isSlackError(error) || attempt + 1 < TRIES_FOR_OUR_OWN_FAULTS) throw error;
      this.#log.error(errorFields(error), 'inbox.gave_up');
      this.#worker.giveUp(job, 'failed');
    }
  }

  add({ key, lane, person, job }: Envelope<Job>): void {
    const sql = 'INSERT OR IGNORE INTO inbox (key, lane, person, job, received_at) VALUES (?, ?, ?, ?, ?)';
    const { changes } = this.#db.run(sql, storedKey(key), lane, person ?? null, JSON.stringify(job), Date.now());
    if (changes) this.queues.wake(lane);
  }

  isWaiting(lane: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE lane = ? AND job IS NOT NULL', lane);
  }

  holdsWorkFrom(person: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE job IS NOT NULL AND person = ?', person);
  }

  hasSeen(key: string): boolean {
    return !!this.#db.value('SELECT 1 FROM inbox WHERE key = ?', storedKey(key));
  }

  /** The lane of the job with this key, while it waits. */
  laneOf(key: string): string | undefined {
    return this.#db.value('SELECT lane FROM inbox WHERE key = ? AND job IS NOT NULL', storedKey(key));
  }

  /** Takes up what an earlier process left. */
  resume(): void {
    for (const lane of this.#db.column<string>('SELECT DISTINCT lane FROM inbox WHERE job IS NOT NULL'))
      this.queues.wake(lane);
  }
}
