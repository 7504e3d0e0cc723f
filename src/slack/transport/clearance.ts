import { restrictionsOn } from '../../policies/restrictions.ts';
import type { Database } from '../../store/database.ts';
import { MEMBERSHIP_FRESH_MS } from '../groups.ts';
import type { SlackApi } from './api.ts';
import type { Post } from './post.ts';

/** A look-up serves the posts that were waiting when it began, for this long. */
const SHARING_FRESH_MS = 3000;

/** Whether someone is in all of these audiences now. */
export type MayRead = (person: string, audiences: string[][]) => Promise<boolean>;

/** A post can wait for hours, so who may see it is decided again as it is sent. */
export class Clearance {
  readonly #db: Database;
  readonly #api: SlackApi;
  readonly #mayRead?: MayRead;
  readonly #foundOurs = new Map<string, { at: number; upToPost: number; isPrivate: boolean }>();

  constructor(db: Database, api: SlackApi, mayRead?: MayRead) {
    this.#db = db;
    this.#api = api;
    this.#mayRead = mayRead;
  }

  /** Whether another organisation would read it. A DM, or a message for one of our own people alone, never is. */
  async isShared({ channel, onlyFor }: Post, postId: number): Promise<boolean> {
    if (onlyFor || /^[DUW]/.test(channel)) return false;
    const known = this.#foundOurs.get(channel);
    if (known && postId <= known.upToPost && performance.now() - known.at < SHARING_FRESH_MS) return false;

    const look = { at: performance.now(), upToPost: this.#db.value<number>('SELECT max(id) FROM outbox') ?? 0 };
    const info = (await this.#api.client.conversations.info({ channel })).channel;
    if (!info || info.is_ext_shared || info.is_pending_ext_shared) return true;
    this.#foundOurs.set(channel, { ...look, isPrivate: !!info.is_private });
    return false;
  }

  /** As the last look found it, which is later than the one that the question was recorded by. */
  isPrivate(channel: string): boolean {
    return !!this.#foundOurs.get(channel)?.isPrivate;
  }

  /** After a failed send, the retry looks again. */
  forget(channel: string): void {
    this.#foundOurs.delete(channel);
  }

  /** Whether it draws on a document that its reader may no longer read. */
  async isClosed({ drawsOn }: Post, queuedAt: number): Promise<boolean> {
    if (!drawsOn) return false;
    const { documents, audiences, reader } = drawsOn;
    const checked = new Set(audiences.map(String));
    const now = restrictionsOn(this.#db, documents);
    const isStale = Math.abs(Date.now() - queuedAt) > MEMBERSHIP_FRESH_MS;
    const unchecked = isStale ? [...audiences, ...now] : now.filter((audience) => !checked.has(String(audience)));
    return unchecked.length > 0 && !(reader && (await this.#mayRead?.(reader, unchecked)));
  }
}
