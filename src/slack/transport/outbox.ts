import type { KnownBlock } from '@slack/types';
import * as z from 'zod';
import { recordAnswerMessage } from '../../conversations/threads.ts';
import type { Database } from '../../store/database.ts';
import { DAY_MS } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import type { Log } from '../../support/log.ts';
import { inMessages, plainer } from '../views/messages.ts';
import { errorCode, isRateLimit, isRefusal, type SlackApi } from './api.ts';
import { slackFields } from './failures.ts';
import { SerialQueues } from './serial-queues.ts';

const POSTS_AT_ONCE = 32;
const CLOCK_SKEW_SECONDS = 600;
const CANNOT_UPDATE = /^(message_not_found|cant_update_message|edit_window_closed)$/;
const BAD_BLOCKS = /block|msg_too_long|invalid_arguments|metadata/;

const singlePostSchema = z.object({
  /** Queuing the same key twice posts once. */
  key: z.string(),
  /** A channel, or a person for their DM. */
  channel: z.string(),
  /** Already escaped. */
  text: z.string(),
  blocks: z.array(z.custom<KnownBlock>()).optional(),
  thread: z.string().optional(),
  /** Goes in the thread of the post with this key. */
  under: z.string().optional(),
  /** Shown to this person alone. */
  onlyFor: z.string().optional(),
  /** The run that this is the answer of. */
  runId: z.string().optional(),
  /** Takes the place of this run's answer, if that is still on show. */
  replaces: z.string().optional(),
  /** Posts nothing, but deletes whatever is left on show of this run's answer. */
  removes: z.string().optional(),
  /** The run whose words it repeats. Erasing that run cancels the post. */
  about: z.string().optional(),
  /** Who gets it in a DM if the channel refuses it. */
  orTo: z.string().optional(),
});
const postSchema = singlePostSchema.extend({
  /** Queued once Slack has taken this post. */
  ifSent: z.array(singlePostSchema).optional(),
  /** Queued once it is certain that this post will not be shown. */
  ifRefused: z.array(singlePostSchema).optional(),
});
const storedPost = jsonOf(postSchema);

export type Post = z.output<typeof postSchema>;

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
      const part = index ? { ...post, blocks, key: `${post.key}/${index}`, text: '(continued)' } : { ...post, blocks };
      const sql = 'INSERT OR IGNORE INTO outbox (key, channel, run_id, post, queued_at) VALUES (?, ?, ?, ?, ?)';
      db.run(sql, storedKey(part.key), post.channel, post.runId ?? null, JSON.stringify(part), Date.now());
    }
  });
}

/** `ts` is null for a post that Slack refused. */
export const deliveryOf = (db: Database, key: string): { waiting: number; ts: string | null } | undefined =>
  db.get('SELECT post IS NOT NULL AS waiting, ts FROM outbox WHERE key = ?', storedKey(key));

/** Drops each waiting post that names this run or person. */
export function cancelPostsAbout(db: Database, id: string): void {
  db.run('UPDATE outbox SET post = NULL WHERE post IS NOT NULL AND instr(post, ?)', `"${id}"`);
}

export function deletePostsTo(db: Database, person: string): void {
  db.run('DELETE FROM outbox WHERE channel = ?', person);
}

/** What we have to say in Slack. Each post is stored first, sent in order, and never sent twice. */
export class Outbox {
  readonly #db: Database;
  readonly #api: SlackApi;
  readonly #log?: Log;
  readonly queues: SerialQueues;

  constructor(db: Database, api: SlackApi, log?: Log) {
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

  prune(): void {
    this.#db.run(
      'DELETE FROM outbox WHERE post IS NULL AND run_id IS NULL AND queued_at < ?',
      Date.now() - 30 * DAY_MS,
    );
  }

  async #sendNext(lane: string): Promise<void> {
    const db = this.#db;
    const row = db.get<Row>('SELECT * FROM outbox WHERE channel = ? AND post IS NOT NULL ORDER BY id LIMIT 1', lane);
    if (!row) return;
    const post = storedPost.parse(row.post);
    let ts: string | undefined;
    try {
      ts = await this.#deliver(post, row);
    } catch (error) {
      const code = errorCode(error) ?? '';
      if (!isRefusal(error)) throw error;
      if (post.blocks && BAD_BLOCKS.test(code)) {
        const simpler = JSON.stringify({ ...post, blocks: plainer(post.blocks) });
        db.run('UPDATE outbox SET post = ? WHERE id = ? AND post IS NOT NULL', simpler, row.id);
        this.#log?.warn(slackFields(error), 'outbox.simplified');
        return;
      }
      this.#log?.error({ ...slackFields(error), channel: post.channel, run: post.runId }, 'outbox.refused');
      // Its buttons work only where the question was asked.
      const blocks = post.blocks?.filter(({ type }) => !type.endsWith('actions'));
      if (post.orTo)
        this.post({ key: `${post.key} by DM`, channel: post.orTo, text: post.text, blocks, about: post.runId });
    }
    db.write(() => {
      // An erasure may have cancelled the post on its way, and then nothing follows it.
      const sequels = ts ? post.ifSent : post.ifRefused;
      if (sequels && deliveryOf(db, post.key)?.waiting) for (const sequel of sequels) this.post(sequel);
      if (ts && post.replaces)
        db.run('UPDATE outbox SET run_id = NULL WHERE channel = ? AND ts = ? AND run_id = ?', lane, ts, post.replaces);
      db.run('UPDATE outbox SET post = NULL, ts = ? WHERE id = ?', ts ?? null, row.id);
      if (ts && post.runId) recordAnswerMessage(db, post.runId, ts);
    });
  }

  /** The messages that show a run's answer, in order. */
  #messagesOf(channel: string, runId: string): string[] {
    const sql = 'SELECT ts FROM outbox WHERE channel = ? AND run_id = ? AND ts IS NOT NULL ORDER BY id';
    return this.#db.column(sql, channel, runId);
  }

  /** Undefined if the old answer is no longer there to update. */
  async #update({ channel, text, blocks }: Post, runId: string): Promise<string | undefined> {
    const [ts] = this.#messagesOf(channel, runId);
    if (!ts) return undefined;
    try {
      return (await this.#api.client.chat.update({ channel, ts, text, blocks: blocks ?? [] })).ts;
    } catch (error) {
      if (CANNOT_UPDATE.test(errorCode(error) ?? '')) return undefined;
      throw error;
    }
  }

  async #remove(channel: string, runId: string): Promise<undefined> {
    for (const ts of this.#messagesOf(channel, runId)) {
      await this.#api.client.chat.delete({ channel, ts }).catch((error) => {
        if (errorCode(error) !== 'message_not_found') throw error;
      });
    }
  }

  async #deliver(post: Post, row: Row): Promise<string | undefined> {
    if (post.removes) return this.#remove(post.channel, post.removes);
    const updated = post.replaces && (await this.#update(post, post.replaces));
    if (updated) return updated;

    const { client } = this.#api;
    const isPerson = /^[UW]/.test(post.channel);
    const channel = isPerson
      ? ((await client.conversations.open({ users: post.channel })).channel?.id ?? '')
      : post.channel;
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
