/** What an app sends is checked at run time, so it is left untyped here. */
export type Json = Record<string, any>;

/** A stored message. It is live: an edit or a reaction changes this same object. */
export interface Message extends Json {
  type: 'message';
  channel: string;
  ts: string;
  text: string;
  user: string;
  thread_ts?: string;
  bot_id?: string;
  blocks?: Json[];
  metadata?: { event_type: string; event_payload: Json };
  reactions?: { name: string; users: string[]; count: number }[];
  ephemeral?: true;
}

/** A Home tab or a modal. It is live too. */
export interface View extends Json {
  id: string;
  type: 'home' | 'modal';
  hash: string;
  blocks: Json[];
  /** What the person has typed or chosen, by block id and action id. */
  state: { values: Record<string, Json> };
}

export type Ref = string | { id: string };
export const idOf = (ref: Ref) => (typeof ref === 'string' ? ref : ref.id);

export interface Refusal {
  method: string;
  error: string;
  problems: string[];
  args: Json;
}

/** Becomes an `ok: false` response. */
export class SlackError extends Error {
  readonly problems: string[];
  readonly extras: Json;

  constructor(code: string, problems: string[] = [], extras: Json = {}) {
    super(code);
    this.problems = problems;
    this.extras = extras;
  }
}

export function refuse(code: string, problems?: string[], extras?: Json): never {
  throw new SlackError(code, problems, extras);
}

export const APP = {
  teamId: 'T0000TEAM',
  appId: 'A00000APP',
  botId: 'B00000BOT',
  botUserId: 'U00000BOT',
  domain: 'example',
  botToken: 'xoxb-test',
  appToken: 'xapp-test',
  signingSecret: 'test-signing-secret',
};
