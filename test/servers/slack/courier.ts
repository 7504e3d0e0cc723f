import { setTimeout as sleep } from 'node:timers/promises';
import { receives } from './scopes.ts';
import type { Ack, Sockets } from './socket.ts';
import { APP, type Json } from './types.ts';
import { Webhook } from './webhook.ts';
import type { Workspace } from './workspace.ts';

export interface Delivery extends Ack {
  /** From the first attempt to the ack, or to giving up. */
  ms: number;
}

export interface DeliverOptions {
  eventId?: string;
  /** Slack's retry number, from 1. */
  retry?: number;
  envelopeExtras?: Json;
}

export interface CourierOptions {
  /** Send an unacked event again until it is acked: every 100 ms, or as often as given. */
  autoRetry?: boolean | { everyMs: number };
  /** Slack's three seconds, unless given. */
  ackTimeoutMs?: number;
}

/** Carries events and interactions to the app, over whichever transport it uses. */
export class Courier {
  readonly #workspace: Workspace;
  readonly #sockets: Sockets;
  readonly #options: CourierOptions;
  readonly #underWay = new Set<Promise<unknown>>();
  #webhook?: Webhook;
  #closed = false;

  constructor(workspace: Workspace, sockets: Sockets, options: CourierOptions) {
    this.#workspace = workspace;
    this.#sockets = sockets;
    this.#options = options;
  }

  deliverTo(url: string | undefined): void {
    this.#webhook?.close();
    this.#webhook = url ? new Webhook(url) : undefined;
  }

  async event(event: Json, { eventId, retry = 0, envelopeExtras }: DeliverOptions = {}): Promise<Delivery> {
    const channel = this.#workspace.channels.get(event.channel ?? event.item?.channel);
    const typed = event.type === 'message' ? { channel_type: channel?.type, ...event } : event;
    if (!receives(this.#workspace.grants, typed) || channel?.hasBot === false) return { acked: false, ms: 0 };
    const payload = {
      type: 'event_callback',
      team_id: APP.teamId,
      api_app_id: APP.appId,
      event: typed,
      event_id: eventId ?? this.#workspace.nextId('Ev'),
      event_time: Math.floor(Date.now() / 1000),
      authorizations: [{ enterprise_id: null, team_id: APP.teamId, user_id: APP.botUserId, is_bot: true }],
      is_ext_shared_channel: channel?.shared ?? false,
      ...envelopeExtras,
    };
    const delivery = this.#persist(payload, retry);
    this.#underWay.add(delivery);
    return delivery.finally(() => this.#underWay.delete(delivery));
  }

  /** Slack never retries these: the person sees an error. */
  async interaction(type: 'interactive' | 'slash_commands', payload: Json): Promise<Delivery> {
    const start = performance.now();
    const ack = await this.#send({ type, payload, accepts_response_payload: true });
    return { ...ack, ms: performance.now() - start };
  }

  async settled(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  close(): void {
    this.#closed = true;
    this.deliverTo(undefined);
  }

  async #persist(payload: Json, firstRetry: number): Promise<Delivery> {
    const { autoRetry } = this.#options;
    const start = performance.now();
    for (let retry = firstRetry; ; retry = Math.min(retry + 1, 3)) {
      const { acked } = await this.#send({
        type: 'events_api',
        payload,
        accepts_response_payload: false,
        retry_attempt: retry,
        retry_reason: retry ? 'timeout' : '',
      });
      if (acked || !autoRetry || this.#closed) return { acked, ms: performance.now() - start };
      await sleep(autoRetry === true ? 100 : autoRetry.everyMs);
    }
  }

  #send(envelope: Json): Promise<Ack> {
    return (this.#webhook ?? this.#sockets).send(envelope, this.#options.ackTimeoutMs ?? 3000);
  }
}
