import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { App, HTTPReceiver, type ReceiverEvent, SocketModeReceiver } from '@slack/bolt';
import { InputError, messageOf } from '../../support/errors.ts';
import { errorFields, type Log } from '../../support/log.ts';
import { dispatcherFor, fetchThrough } from '../../support/network.ts';
import { errorCode, type Identity, libraryLogger, type SlackApi, type SlackConnection } from './api.ts';
import { slackFields } from './failures.ts';

const PROBE_EVERY_MS = 5000;

export interface Transport extends SlackConnection {
  /** Socket Mode if given, else HTTP. */
  appToken?: string;
  signingSecret?: string;
  port?: number;
  host?: string;
}

interface Parts {
  api: SlackApi;
  identity: Identity;
  log: Log;
  /** If this throws, Slack gets no ack and delivers the event again. */
  store(body: unknown): void;
  /** For `/healthz`. */
  whatIsWrong(): string[];
}

/** The Bolt app on either transport, with `/healthz` beside it. */
export function createBolt(transport: Transport, { api, identity, log, store, whatIsWrong }: Parts) {
  const logger = libraryLogger(log);
  const { appToken, signingSecret = '', apiUrl: slackApiUrl, botToken, proxy } = transport;
  const fetch = fetchThrough(proxy);
  // Without a proxy the library's own dispatcher is better, since it lets the library destroy a socket that has stalled.
  const dispatcher = proxy.https || proxy.http ? dispatcherFor(proxy) : undefined;
  // Unless its client keeps trying, Socket Mode treats one failed reconnect as fatal.
  const reconnecting = {
    slackApiUrl,
    fetch,
    timeout: 15_000,
    retryConfig: { forever: true, retries: 10, minTimeout: 500, maxTimeout: 10_000 },
  };
  const receiver = appToken
    ? new SocketModeReceiver({ appToken, logger, dispatcher, installerOptions: { clientOptions: reconnecting } })
    : new HTTPReceiver({ signingSecret, logger });

  // Bolt acks an event before any listener runs, so storing it first means stepping in ahead of them.
  class StoringApp extends App {
    override async processEvent(event: ReceiverEvent): Promise<void> {
      if (event.body.type !== 'event_callback') return super.processEvent(event);
      store(event.body);
      await event.ack();
    }
  }
  const authorize = async () => ({ botToken, botId: identity.botId, botUserId: identity.userId });
  const app = new StoringApp({ receiver, logger, authorize, convoStore: false, clientOptions: { slackApiUrl, fetch } });
  app.error(async (error) =>
    log.error(
      { ...errorFields(error.original ?? error), ...slackFields(error.original ?? error) },
      'slack.listener_failed',
    ),
  );

  let probe: { at: number; ok: Promise<boolean> } | undefined;
  function isConnected(): boolean | Promise<boolean> {
    if (receiver instanceof SocketModeReceiver) return receiver.client.websocket?.isActive() ?? false;
    // HTTP keeps no connection, so the nearest thing is whether Slack answers us.
    if (!probe || performance.now() - probe.at > PROBE_EVERY_MS)
      probe = {
        at: performance.now(),
        ok: api.quick.auth.test().then(
          () => true,
          () => false,
        ),
      };
    return probe.ok;
  }

  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0];
    if (receiver instanceof HTTPReceiver && path === '/slack/events' && request.method === 'POST')
      return receiver.requestListener(request, response);
    if (path !== '/healthz' && path !== '/health') return response.writeHead(404).end();
    const connected = await isConnected();
    const problems = whatIsWrong();
    const ok = connected && !problems.length;
    response
      .writeHead(ok ? 200 : 503, { 'content-type': 'application/json' })
      .end(JSON.stringify({ ok, slack: connected ? 'connected' : 'disconnected', problems }));
  });

  async function listen(): Promise<number | undefined> {
    // With Socket Mode nothing outside needs the port, unless someone asked for one.
    const isOptional = !!appToken && transport.port === undefined;
    try {
      await once(
        server.listen(transport.port ?? 3000, transport.host ?? (isOptional ? '127.0.0.1' : undefined)),
        'listening',
      );
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if (!isOptional) throw new InputError(`Cannot listen: ${messageOf(error)}. Set PORT to a free port.`);
      log.warn(errorFields(error), 'health.port_taken');
      return undefined;
    }
  }

  return {
    app,
    async start(): Promise<number | undefined> {
      const port = await listen();
      if (receiver instanceof SocketModeReceiver) {
        await receiver.start().catch((error) => {
          server.close();
          throw new InputError(
            `Slack refused SLACK_APP_TOKEN (${errorCode(error) ?? 'no reply'}). "policybot doctor" says how to mend it.`,
          );
        });
      }
      return port;
    },
    async stop(): Promise<void> {
      server.close();
      if (receiver instanceof SocketModeReceiver) await receiver.stop();
    },
  };
}
