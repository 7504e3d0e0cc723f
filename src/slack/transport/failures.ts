import {
  type FetchFunction,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from '@slack/web-api';
import * as z from 'zod';
import { jsonOf } from '../../support/json.ts';

const REQUEST_ID = 'x-slack-req-id';

/** Only what looks like a code is logged, since a proxy's error page can quote the request. */
const codeSchema = z
  .string()
  .regex(/^[\w.:,-]{1,200}$/)
  .optional()
  .catch(undefined);
const reasonSchema = z.object({ error: codeSchema, needed: codeSchema }).catch({});
const refusalSchema = jsonOf(z.looseObject({ ok: z.literal(false), error: z.string() }));
const networkSchema = z.object({ code: codeSchema }).catch({});

const calls = new WeakMap<Error, { method?: string; requestId?: string }>();

async function errorIn(response: Awaited<ReturnType<FetchFunction>>): Promise<Error | undefined> {
  const { status, statusText, headers } = response;
  const text = await response.text();
  if (status === 429) return new WebAPIRateLimitedError(Number(headers.get('retry-after') ?? 1) || 0);
  if (status !== 200) return new WebAPIHTTPError(status, statusText, {}, text);
  const refusal = /"ok":\s*false/.test(text) ? refusalSchema.safeParse(text).data : undefined;
  return refusal && new WebAPIPlatformError(refusal);
}

/** The client's errors leave out Slack's request id, so this throws the same ones first. `fetch` must let a body be read twice. */
export const keepingRequestIds =
  (fetch: FetchFunction): FetchFunction =>
  async (url, init) => {
    const response = await fetch(url, init);
    const error = await errorIn(response);
    if (!error) return response;
    const requestId = codeSchema.parse(response.headers.get(REQUEST_ID));
    calls.set(error, { method: String(url).split('/').at(-1), requestId });
    throw error;
  };

export type SlackFields = {
  /** Slack's own name for what went wrong. */
  slack?: string;
  /** The scope that was missing. */
  needed?: string;
  status?: number;
  network?: string;
  method?: string;
  requestId?: string;
};

/** What Slack said of a failed call, for the log. It holds nobody's text. */
export function slackFields(error: unknown): SlackFields {
  if (error instanceof WebAPIRequestError) return { network: networkSchema.parse(error.original).code };
  if (error instanceof WebAPIRateLimitedError) return { slack: 'ratelimited', ...calls.get(error) };
  if (error instanceof WebAPIHTTPError)
    return { slack: reasonSchema.parse(error.body).error, status: error.statusCode, ...calls.get(error) };
  if (!(error instanceof WebAPIPlatformError)) return {};
  const { error: slack, needed } = reasonSchema.parse(error.data);
  return { slack, needed, ...calls.get(error) };
}
