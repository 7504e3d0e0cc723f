import type { Signal } from '../../feedback/signals.ts';

/** A message that concerns the bot. `thread` is the thread that it is in, if any. */
export interface Said {
  channel: string;
  ts: string;
  thread?: string;
  user: string;
  /** As Slack sent it, with its escapes and mentions. */
  text: string;
  /** Slack flagged the channel as shared with another organisation. */
  shared?: boolean;
}

export interface Vote {
  channel: string;
  user: string;
  /** The answer: its run if a button said so, else its message. */
  runId?: string;
  ts?: string;
  vote: 'up' | 'down';
  withdrawn?: boolean;
  reason?: Signal['reason'];
  text?: string;
  at: number;
}

export type Job =
  | ({ type: 'message' } & Said)
  | ({ type: 'edit'; at: number; wasRefused: boolean } & Said)
  | { type: 'deletion'; channel: string; ts: string }
  | { type: 'command'; id: string; user: string; text: string }
  | ({ type: 'vote' } & Vote);
