export interface KeeperData {
  path: string;
  /** The main thread counts up in it while it is alive. */
  heartbeat: Int32Array;
  frozenAfterMs: number;
}

export type Chore = 'emptyLog' | 'scrub';

export type KeeperRequest = { id: number; chore: Chore } | 'stop';

export interface KeeperReply {
  id: number;
  isDone: boolean;
  error?: unknown;
}
