import {
  type FetchFunction,
  type Logger,
  LogLevel,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
} from '@slack/web-api';
import { type Dispatcher, Headers, request } from 'undici';
import * as z from 'zod';
import { jsonOf } from '../../support/json.ts';
import type { Log } from '../../support/log.ts';
import { dispatcherFor, type ProxySettings } from '../../support/network.ts';
import { keepingRequestIds } from './failures.ts';

export interface SlackConnection {
  botToken: string;
  apiUrl?: string;
  proxy: ProxySettings;
}

export interface Identity {
  userId: string;
  botId?: string;
  teamId?: string;
  enterpriseId?: string;
}

export interface SlackApi {
  client: WebClient;
  /** For modals and Home. It has its own queue and a short timeout, since a trigger lasts three seconds. */
  quick: WebClient;
  /** What Slack's clock said in its latest reply. */
  lastReplyAt(): number | undefined;
}

/** The libraries' messages can quote payloads, so only their opening words are logged. */
export function libraryLogger(log?: Log): Logger {
  const write = (first: unknown) =>
    log?.warn(
      {
        said: String(first)
          .split(/[:({"[]/)[0]
          ?.slice(0, 80),
      },
      'slack.library',
    );
  const ignore = () => {};
  return {
    debug: ignore,
    info: ignore,
    warn: write,
    error: write,
    setLevel: ignore,
    setName: ignore,
    getLevel: () => LogLevel.WARN,
  };
}

/** `fetch` with a timeout holds on to each request until the timeout has passed, which under load doubles the bot's memory. */
const leanFetch =
  (dispatcher: Dispatcher, timeout: number, onDate: (date: unknown) => void): FetchFunction =>
  async (url, init) => {
    const options = {
      dispatcher,
      method: 'POST',
      headers: init?.headers,
      body: String(init?.body ?? ''),
      headersTimeout: timeout,
      bodyTimeout: timeout,
    };
    const { statusCode: status, headers, body } = await request(url, options);
    onDate(headers.date);
    const text = await body.text();
    return {
      url: String(url),
      ok: status === 200,
      status,
      statusText: '',
      headers: new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)])),
      text: async () => text,
      json: async () => jsonOf(z.unknown()).parse(text),
      arrayBuffer: () => new Blob([text]).arrayBuffer(),
    };
  };

/** The client's own retries can post twice, and one 429 would pause every method. The inbox and outbox retry instead. */
export function connectToSlack({ botToken, apiUrl, proxy }: SlackConnection, log?: Log): SlackApi {
  const dispatcher = dispatcherFor(proxy);
  const options = {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger: libraryLogger(log),
  };
  let lastDate: unknown;
  const onDate = (date: unknown) => {
    lastDate = date;
  };
  return {
    lastReplyAt: () => Date.parse(String(lastDate)) || undefined,
    client: new WebClient(botToken, { ...options, fetch: keepingRequestIds(leanFetch(dispatcher, 15_000, onDate)) }),
    quick: new WebClient(botToken, { ...options, fetch: keepingRequestIds(leanFetch(dispatcher, 2500, onDate)) }),
  };
}

export async function identify({ client }: SlackApi): Promise<Identity> {
  const auth = await client.auth.test();
  return { userId: auth.user_id ?? '', botId: auth.bot_id, teamId: auth.team_id, enterpriseId: auth.enterprise_id };
}

/** Slack's own name for an error, if it gave one. */
export const errorCode = (error: unknown): string | undefined =>
  error instanceof WebAPIPlatformError ? error.data.error : undefined;

const PASSING =
  /^(rate_?limited|internal_error|fatal_error|service_unavailable|request_timeout|message_limit_exceeded|team_added_to_org|org_login_required)$/;

export const isBadToken = (error: unknown): boolean => /auth|token|account_inactive/.test(errorCode(error) ?? '');

/** Slack understood the call and said no, so trying again will not help. A bad token is not that: a new one mends it. */
export const isRefusal = (error: unknown): boolean =>
  !PASSING.test(errorCode(error) ?? 'internal_error') && !isBadToken(error);

export const isRateLimit = (error: unknown): error is WebAPIRateLimitedError => error instanceof WebAPIRateLimitedError;

export const isSlackError = (error: unknown): boolean =>
  error instanceof Error && 'code' in error && String(error.code).startsWith('slack_');

/** How long to wait before another try. */
export const pauseAfter = (error: unknown, attempt: number): number =>
  isRateLimit(error) ? Math.max(250, error.retryAfter * 1000) : Math.min(30_000, 250 * 2 ** attempt);
