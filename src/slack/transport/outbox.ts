import { eraseRequest } from '../../conversations/requests.ts';
import { recordAnswerMessage } from '../../conversations/threads.ts';
import { setPrivate } from '../../runs/runs.ts';
import type { Database } from '../../store/database.ts';
import { DAY_MS } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import type { Log } from '../../support/log.ts';
import { inMessages, plainer } from '../views/messages.ts';
import { errorCode, isRateLimit, isRefusal, type SlackApi } from './api.ts';
import type { MayRead } from './clearance.ts';
import { Clearance } from './clearance.ts';
import { type SlackFields, slackFields } from './failures.ts';
import type { Post } from './post.ts';
import { storedPost } from './post.ts';
import { SerialQueues } from './serial-queues.ts';

const POSTS_AT_ONCE = 32;
const CLOCK_SKEW_SECONDS = 600;
const CANNOT_UPDATE = /^(message_not_found|cant_update_message|edit_window_closed)$/;
/** A key must outlast any job that would queue it again. */
const REMEMBER_KEYS_MS = 30 * DAY_MS;
const NO_LONGER_OPEN =
  'I had something to say here, but it drew on a document that has since been restricted. Please ask again.';
const BAD_BLOCKS = /block|msg_too_long|invalid_arguments|metadata/;

interface Row {
  id: number;
  post: string;
  maybe_sent: number;
  queued_at: number;
}

// Hashed, since a key can name a person.
const storedKey = (key: string) => fingerprint(key, 24);

/** Stores a post for whichever process is sending. One too long for a message becomes several. */
export function queuePost(db: Database, post: Post): void {
  db.write(() => {
    for (const [index, blocks] of (post.blocks ? inMessages(post.blocks) : [undefined]).entries()) {
      const part = index
        ? {
            ...post,
            blocks,
            key: `${post.key}/${index}`,
            slot: post.slot && `${post.slot}/${index}`,
            text: '(continued)',
          }
        : { ...post, blocks };
      const sql = 'INSERT OR IGNORE INTO outbox (key, channel, run_id, post, queued_at) VALUES (?, ?, ?, ?, ?)';
      db.run(sql, storedKey(part.key), post.channel, post.runId ?? null, JSON.stringify(part), Date.now());
    }
  });
}

/** `ts` is null for a post that Slack refused. */
export const deliveryOf = (db: Database, key: string): { waiting: number; ts: string | null } | undefined =>
  db.get('SELECT post IS NOT NULL AS waiting, ts FROM outbox WHERE key = ?', storedKey(key));

// A row that is done keeps its channel only while a reaction may need to find its run: a DM's channel names a person.
const CANCEL = "UPDATE outbox SET post = NULL, run_id = NULL, channel = '' WHERE post IS NOT NULL AND";

/** Drops each waiting post that names this run, and the record of where its answer is. */
export function forgetPostsAbout(db: Database, runId: string): void {
  db.run(`${CANCEL} instr(post, ?)`, `"${runId}"`);
  db.run("UPDATE outbox SET run_id = NULL, channel = '' WHERE run_id = ? AND post IS NULL", runId);
}

export function forgetPostsFor(db: Database, person: string): void {
  db.run(`${CANCEL} instr(post, ?)`, `"${person}"`);
}

/** Done rows that have outlived their use, a few at a time. */
export function* prunePosts(db: Database, now: number, answersBefore: number): Generator<void> {
  const sql = `DELETE FROM outbox WHERE id BETWEEN @from AND @from + 199 AND post IS NULL
               AND queued_at < iif(run_id IS NULL, @keysBefore, @answersBefore)`;
  const keysBefore = now - REMEMBER_KEYS_MS;
  const next = 'SELECT id FROM outbox WHERE id >= ? ORDER BY id LIMIT 1';
  for (let row = db.get<Row>(next, 0); row; row = db.get<Row>(next, row.id + 200))
    yield void db.run(sql, { from: row.id, keysBefore, answersBefore });
}

/** What we have to say in Slack. Each post is stored first, sent in order, and never sent twice. */
export class Outbox {
  readonly #db: Database;
  readonly #api: SlackApi;
  readonly #log?: Log;
  readonly #clearance: Clearance;
  readonly #sentUnnoted = new Map<number, string | undefined>();
  readonly queues: SerialQueues;

  constructor(db: Database, api: SlackApi, log?: Log, mayRead?: MayRead) {
    this.#clearance = new Clearance(db, api, mayRead);
    this.#db = db;
    this.#api = api;
    this.#log = log;
    const hasWork = (channel: string) => this.isWaiting(channel);
    this.queues = new SerialQueues({
      concurrency: POSTS_AT_ONCE,
      hasWork,
      step: (channel) => this.#sendNext(channel),
      log,
    });
  }

  post(post: Post): void {
    queuePost(this.#db, post);
    this.queues.wake(post.channel);
  }

  isWaiting(channel: string): boolean {
    return !!this.#db.value('SELECT 1 FROM outbox WHERE channel = ? AND post IS NOT NULL', channel);
  }

  /** The run that a message of ours answers. */
  runAt(channel: string, ts: string): string | undefined {
    return this.#db.value('SELECT run_id FROM outbox WHERE channel = ? AND ts = ? AND run_id IS NOT NULL', channel, ts);
  }

  /** Takes up what an earlier process, or a command, has queued. */
  resume(): void {
    for (const channel of this.#db.column<string>('SELECT DISTINCT channel FROM outbox WHERE post IS NOT NULL'))
      this.queues.wake(channel);
  }

  async #sendNext(lane: string): Promise<void> {
    const db = this.#db;
    const row = db.get<Row>('SELECT * FROM outbox WHERE channel = ? AND post IS NOT NULL ORDER BY id LIMIT 1', lane);
    if (!row) return;
    const post = storedPost.parse(row.post);
    // On a full disk, a post that has gone out cannot be noted as sent, and must not go again.
    if (!this.#sentUnnoted.has(row.id)) {
      const outcome = await this.#attempt(post, row);
      if (outcome === 'try again') return;
      this.#sentUnnoted.set(row.id, outcome.ts);
    }
    const ts = this.#sentUnnoted.get(row.id);
    db.write(() => {
      // An erasure may have cancelled the post on its way, and then nothing follows it.
      const sequels = ts ? post.ifSent : post.ifRefused;
      if (sequels && deliveryOf(db, post.key)?.waiting) for (const sequel of sequels) this.post(sequel);
      const release = "UPDATE outbox SET run_id = NULL, channel = '' WHERE channel = ? AND run_id = ?";
      if (ts && post.replaces) db.run(`${release} AND ts = ?`, lane, post.replaces, ts);
      if (post.removes) db.run(release, lane, post.removes);
      db.run(
        "UPDATE outbox SET post = NULL, ts = ?, channel = iif(run_id IS NULL, '', channel) WHERE id = ?",
        ts ?? null,
        row.id,
      );
      if (ts && post.runId) recordAnswerMessage(db, post.runId, ts);
      if (!ts && post.opensRequest) eraseRequest(db, post.opensRequest);
      const fill = "INSERT OR REPLACE INTO outbox (key, channel, ts, queued_at) VALUES (?, '', ?, ?)";
      if (ts && post.slot) db.run(fill, storedKey(post.slot), ts, Date.now());
    });
    this.#sentUnnoted.delete(row.id);
  }

  /** Sends a post if it may still be seen. There is no timestamp for one that was refused or is ephemeral. */
  async #attempt(post: Post, row: Row): Promise<{ ts?: string } | 'try again'> {
    const rewrite = (changed: Post) => {
      this.#db.run('UPDATE outbox SET post = ? WHERE id = ? AND post IS NOT NULL', JSON.stringify(changed), row.id);
      return 'try again' as const;
    };
    try {
      if (await this.#clearance.isClosed(post, row.queued_at))
        return post.drawsOn?.orNothing
          ? {}
          : rewrite({ ...post, text: NO_LONGER_OPEN, blocks: undefined, drawsOn: undefined });
      if (!post.removes && (await this.#clearance.isShared(post, row.id)))
        return this.#refused(post, { slack: 'shared_channel' });
      if (post.runId && this.#clearance.isPrivate(post.channel)) setPrivate(this.#db, post.runId);
      return { ts: await this.#deliver(post, row) };
    } catch (error) {
      this.#clearance.forget(post.channel);
      const code = errorCode(error) ?? '';
      if (!isRefusal(error)) throw error;
      if (!post.blocks || !BAD_BLOCKS.test(code)) return this.#refused(post, slackFields(error));
      this.#log?.warn(slackFields(error), 'outbox.simplified');
      return rewrite({ ...post, blocks: plainer(post.blocks) });
    }
  }

  #refused(post: Post, why: SlackFields): { ts?: string } {
    this.#log?.error({ ...why, channel: post.channel, run: post.runId }, 'outbox.refused');
    const { key, orTo, text, runId, drawsOn } = post;
    // Its buttons work only where the question was asked.
    const blocks = post.blocks?.filter(({ type }) => !type.endsWith('actions'));
    if (orTo) this.post({ key: `${key} by DM`, channel: orTo, text, blocks, about: runId, drawsOn });
    return {};
  }

  /** The messages that show a run's answer, in order. */
  #messagesOf(channel: string, runId: string): string[] {
    const sql = 'SELECT ts FROM outbox WHERE channel = ? AND run_id = ? AND ts IS NOT NULL ORDER BY id';
    return this.#db.column(sql, channel, runId);
  }

  /** Undefined if the old message is no longer there to update. */
  async #update(channel: string, ts: string | undefined, { text, blocks }: Post): Promise<string | undefined> {
    if (!ts) return undefined;
    try {
      return (await this.#api.client.chat.update({ channel, ts, text, blocks: blocks ?? [] })).ts;
    } catch (error) {
      if (CANNOT_UPDATE.test(errorCode(error) ?? '')) return undefined;
      throw error;
    }
  }

  async #remove(channel: string, messages: string[]): Promise<undefined> {
    for (const ts of messages) {
      await this.#api.client.chat.delete({ channel, ts }).catch((error) => {
        if (errorCode(error) !== 'message_not_found') throw error;
      });
    }
  }

  async #deliver(post: Post, row: Row): Promise<string | undefined> {
    if (post.removes) return this.#remove(post.channel, this.#messagesOf(post.channel, post.removes));

    const { client } = this.#api;
    const isPerson = /^[UW]/.test(post.channel);
    const channel = isPerson
      ? ((await client.conversations.open({ users: post.channel })).channel?.id ?? '')
      : post.channel;
    const inSlot = post.slot && !post.onlyFor ? (deliveryOf(this.#db, post.slot)?.ts ?? undefined) : undefined;
    if (inSlot && post.anew) await this.#remove(channel, [inSlot]);
    const old = post.replaces ? this.#messagesOf(channel, post.replaces)[0] : inSlot;
    const updated = !post.anew && (await this.#update(channel, old, post));
    if (updated) return updated;

    const thread_ts = post.under ? (deliveryOf(this.#db, post.under)?.ts ?? undefined) : post.thread;
    const message = { channel, thread_ts, text: post.text };
    if (post.onlyFor)
      return void (await client.chat.postEphemeral({ ...message, blocks: post.blocks, user: post.onlyFor }));

    const mark = `post-${fingerprint(post.key)}`;
    const found = row.maybe_sent ? await this.#lookFor(mark, message, row.queued_at) : undefined;
    if (found) return found;
    const setMaybeSent = (value: number) =>
      this.#db.run('UPDATE outbox SET maybe_sent = ? WHERE id = ?', value, row.id);
    setMaybeSent(1);
    try {
      // The mark goes in two places, since Slack may drop metadata and ignores the id of a Markdown block.
      const blocks = post.blocks?.map((block, index, all) =>
        index === all.length - 1 ? { ...block, block_id: mark } : block,
      );
      const metadata = { event_type: 'policybot_post', event_payload: { id: mark } };
      return (await client.chat.postMessage({ ...message, blocks, metadata, unfurl_links: false, unfurl_media: false }))
        .ts;
    } catch (error) {
      if (isRefusal(error) || isRateLimit(error)) setMaybeSent(0);
      throw error;
    }
  }

  /** After a timeout, a 500 or a crash, the post may have gone through all the same. */
  async #lookFor(mark: string, { channel, thread_ts }: { channel: string; thread_ts?: string }, queuedAt: number) {
    const { conversations } = this.#api.client;
    const query = {
      channel,
      oldest: String(Math.floor(queuedAt / 1000) - CLOCK_SKEW_SECONDS),
      include_all_metadata: true,
      limit: 200,
    };
    let cursor: string | undefined;
    do {
      const page = await (thread_ts
        ? conversations.replies({ ...query, cursor, ts: thread_ts })
        : conversations.history({ ...query, cursor })
      ).catch((error) => {
        if (!isRefusal(error)) throw error;
      });
      const ours = page?.messages?.find(
        ({ bot_id, metadata, blocks }) => bot_id && JSON.stringify([metadata, blocks?.at(-1)?.block_id]).includes(mark),
      );
      if (ours) return ours.ts;
      cursor = page?.response_metadata?.next_cursor;
    } while (cursor);
    return undefined;
  }
}
