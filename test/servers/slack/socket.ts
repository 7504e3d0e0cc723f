import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { parseJson } from '../http.ts';
import { APP, type Json } from './types.ts';

export interface Ack {
  acked: boolean;
  response?: Json;
}

const PING_MS = 5000;

/** Slack's end of Socket Mode. */
export class Sockets {
  readonly #open = new Map<WebSocket, Map<string, (ack: Ack) => void>>();
  readonly #tickets = new Set<string>();
  readonly #url: string;
  readonly #server: WebSocketServer;
  readonly #pinger: NodeJS.Timeout;
  #turn = 0;

  constructor(server: Server, url: string) {
    this.#url = url.replace('http', 'ws');
    const verifyClient = ({ req }: { req: { url?: string } }) => this.#tickets.delete(req.url ?? '');
    this.#server = new WebSocketServer({ server, verifyClient }).on('connection', (socket) => this.#accept(socket));
    this.#pinger = setInterval(() => {
      for (const socket of this.#open.keys()) socket.ping('Ping from applink');
    }, PING_MS).unref();
  }

  get connected(): boolean {
    return this.#open.size > 0;
  }

  /** Each URL connects once. */
  newUrl(): string {
    const path = `/link/?ticket=${randomUUID()}`;
    this.#tickets.add(path);
    return this.#url + path;
  }

  send(envelope: Json, timeoutMs: number): Promise<Ack> {
    const connection = [...this.#open][this.#turn++ % this.#open.size];
    if (!connection) return Promise.resolve({ acked: false });
    const [socket, waiting] = connection;
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (ack: Ack) => {
        clearTimeout(timer);
        waiting.delete(id);
        resolve(ack);
      };
      const timer = setTimeout(settle, timeoutMs, { acked: false });
      waiting.set(id, settle);
      socket.send(JSON.stringify({ envelope_id: id, ...envelope }));
    });
  }

  disconnect(abrupt = false): void {
    for (const socket of this.#open.keys()) {
      if (abrupt) socket.terminate();
      else {
        socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
        socket.close();
      }
    }
    this.#open.clear();
  }

  /** With a closing handshake, because a stopping app logs an error without one. */
  async close(): Promise<void> {
    clearInterval(this.#pinger);
    for (const socket of this.#server.clients) {
      socket.close();
      setTimeout(() => socket.terminate(), 200).unref();
    }
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #accept(socket: WebSocket): void {
    const waiting = new Map<string, (ack: Ack) => void>();
    this.#open.set(socket, waiting);
    socket.on('message', (data) => {
      const ack = parseJson(String(data));
      waiting.get(ack?.envelope_id)?.({ acked: true, response: ack.payload });
    });
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      this.#open.delete(socket);
      for (const settle of waiting.values()) settle({ acked: false });
    });
    const hello = { type: 'hello', num_connections: this.#open.size, connection_info: { app_id: APP.appId } };
    socket.send(JSON.stringify(hello));
  }
}
