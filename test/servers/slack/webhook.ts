import { createHmac } from 'node:crypto';
import { Agent, request } from 'node:http';
import { parseJson, readBody } from '../http.ts';
import type { Ack } from './socket.ts';
import { APP, type Json } from './types.ts';

function encode(type: string, payload: Json): [contentType: string, body: string] {
  if (type === 'events_api') return ['application/json', JSON.stringify(payload)];
  const fields = type === 'interactive' ? { payload: JSON.stringify(payload) } : payload;
  return ['application/x-www-form-urlencoded', String(new URLSearchParams(fields))];
}

/** Sends a Socket Mode envelope as the signed HTTP request that Slack would send in its place. */
export class Webhook {
  readonly #url: URL;
  // Idle connections are dropped before the app's server drops them, at five seconds.
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 256, timeout: 4000 });

  constructor(url: string) {
    this.#url = new URL(url);
    if (!['127.0.0.1', 'localhost', '[::1]'].includes(this.#url.hostname)) throw new Error(`${url} is not loopback`);
  }

  send({ type, payload, retry_attempt, retry_reason }: Json, timeoutMs: number): Promise<Ack> {
    const [contentType, body] = encode(type, payload);
    const time = Math.floor(Date.now() / 1000);
    const headers = {
      'content-type': contentType,
      'x-slack-request-timestamp': time,
      'x-slack-signature': `v0=${createHmac('sha256', APP.signingSecret).update(`v0:${time}:${body}`).digest('hex')}`,
      ...(retry_attempt ? { 'x-slack-retry-num': retry_attempt, 'x-slack-retry-reason': retry_reason } : {}),
    };
    return new Promise((resolve) => {
      const settle = (ack: Ack) => {
        clearTimeout(timer);
        resolve(ack);
      };
      const fail = () => settle({ acked: false });
      const outgoing = request(this.#url, { method: 'POST', headers, agent: this.#agent }, (response) => {
        readBody(response).then((text) => {
          if (response.statusCode! >= 300) return fail();
          settle({ acked: true, response: text ? (parseJson(text) ?? { text }) : {} });
        }, fail);
      });
      const timer = setTimeout(() => {
        outgoing.destroy();
        fail();
      }, timeoutMs);
      outgoing.on('error', fail).end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
