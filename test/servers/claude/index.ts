import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { listen, parseJson, sendJson } from '../http.ts';
import { type Account, billingRefusal, workspaceRefusal } from './account.ts';
import { alwaysThinks, lifecycle, modelInfo } from './models.ts';
import { type ApiError, json, type MessageReply, type Reply, type Responder, script } from './replies.ts';
import type { Request } from './request.ts';
import { isSecondRead } from './request.ts';
import { requestProblem } from './rules.ts';
import { THOUGHT_TOOL_ID, withThinking } from './thinking.ts';
import { Meter } from './usage.ts';

export * from './replies.ts';
export { isSecondRead, lastUserText, type Request, searchResults } from './request.ts';

export interface ClaudeOptions {
  latencyMs?: number;
  /** Answer one request at a time. */
  serial?: boolean;
  /** Keep `requests`; long benchmarks switch this off. */
  record?: boolean;
}

/** A string matches any model whose id contains it, such as `haiku`. */
export type Matcher = { model: string } | ((request: Request) => boolean);
export type Claude = Awaited<ReturnType<typeof startClaude>>;

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

function sendError(response: ServerResponse, { status, message, code, retryAfter }: ApiError): void {
  const type = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  const error = { type, message: message ?? type, details: code && { error_code: code } };
  const headers = retryAfter === undefined ? {} : { 'retry-after': String(retryAfter) };
  sendJson(response, status, { type: 'error', error, request_id: response.getHeader('request-id') }, headers);
}

/** A loopback Messages API that refuses what the real one refuses and leaves the replies to the test. */
export async function startClaude(responder: Responder = script(), options: ClaudeOptions = {}) {
  const routes: { matches: (request: Request) => boolean; responder: Responder }[] = [
    { matches: isSecondRead, responder: () => json({ problems: [] }) },
  ];
  const meter = new Meter();
  let queue: Promise<unknown> = Promise.resolve();
  let ids = 0;

  async function replyTo(request: Request): Promise<Reply> {
    const respond = routes.findLast((route) => route.matches(request))?.responder ?? responder;
    if (claude.latencyMs > 0) await sleep(claude.latencyMs, undefined, { ref: false });
    return respond(request);
  }

  function toMessage(request: Request, reply: MessageReply, count: ReturnType<Meter['begin']>): Anthropic.Message {
    const forced = ['any', 'tool'].includes(request.tool_choice?.type ?? '');
    const thinks = alwaysThinks(request.model) || (request.thinking?.type !== 'disabled' && !forced);
    const said = reply.content.map((block) =>
      block.type === 'tool_use' ? { ...block, id: `${thinks ? THOUGHT_TOOL_ID : 'toolu_01'}${++ids}` } : block,
    );
    const content = thinks ? withThinking(request, said) : said;
    const refused = reply.stopReason === 'refusal';
    return {
      id: `msg_01${++ids}`,
      type: 'message',
      role: 'assistant',
      model: request.model,
      content,
      stop_reason: reply.stopReason,
      stop_details: refused ? { type: 'refusal', category: 'general_harms', explanation: null } : null,
      stop_sequence: reply.stopReason === 'stop_sequence' ? (request.stop_sequences?.[0] ?? null) : null,
      container: null,
      diagnostics: null,
      usage: { ...count(content), ...reply.usage },
    };
  }

  const { url, close } = await listen(async ({ method, url = '', headers }, body, response) => {
    const request: Request = parseJson(body);
    const requestId = `req_01${++ids}`;
    response.setHeader('request-id', requestId);
    if (options.record !== false) claude.requestIds.push(requestId);
    const refuse = (status: number, message: string) => {
      claude.refusals.push({ status, message, request });
      sendError(response, { status, message });
    };
    const path = url.split('?')[0]!;
    const key = headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, '');
    if (key !== claude.apiKey) return refuse(401, 'invalid API key');
    if (!headers['anthropic-version']) return refuse(400, 'anthropic-version: header is required');
    const noWorkspace = workspaceRefusal(claude.account, headers['anthropic-workspace-id']);
    if (noWorkspace) return sendError(response, noWorkspace);
    if (method === 'GET' && path.startsWith('/v1/models/')) {
      const id = decodeURIComponent(path.slice('/v1/models/'.length));
      const info = modelInfo(id);
      return info ? sendJson(response, 200, info) : refuse(404, `model: ${id}`);
    }
    if (method !== 'POST' || path !== '/v1/messages') return refuse(404, 'Not found');
    if (typeof request?.model !== 'string') return refuse(400, 'model: Field required');
    if (options.record !== false) claude.requests.push(request);
    const unpaid = billingRefusal(claude.account);
    if (unpaid) return sendError(response, unpaid);
    if ((lifecycle(request.model) ?? 'retired') === 'retired') return refuse(404, `model: ${request.model}`);
    // JSON.stringify escapes only lone surrogates, which come from cutting text in the middle of an emoji.
    if (/(?<!\\)(\\\\)*\\ud[89a-f]/.test(JSON.stringify(request)))
      return refuse(400, 'The request body is not valid JSON: unpaired surrogate in string');
    const problem = requestProblem(request);
    if (problem) return refuse(400, problem);

    const count = meter.begin(request);
    const pending = options.serial ? queue.then(() => replyTo(request)) : replyTo(request);
    queue = pending.catch(() => {});
    try {
      const reply = await pending;
      if (reply.kind === 'message') sendJson(response, 200, toMessage(request, reply, count));
      if (reply.kind === 'error') sendError(response, reply);
      if (reply.kind === 'drop') response.destroy();
    } catch (error) {
      // A 400, so that the SDK does not retry and hide the test's own mistake.
      refuse(400, `test responder failed: ${error instanceof Error ? error.message : error}`);
    }
  });

  const scriptable = (use: (responder: Responder) => void) => ({
    respondWith: use,
    script: (...steps: (Reply | Responder)[]) => use(script(...steps)),
  });

  const claude = {
    url,
    apiKey: 'sk-ant-test',
    latencyMs: options.latencyMs ?? 0,
    account: {} as Account,
    requests: [] as Request[],
    /** The id given to each request, refused or not. */
    requestIds: [] as string[],
    /** Broken rules and failed responders, but not the errors that a test asked for. */
    refusals: [] as { status: number; message: string; request?: Request }[],
    close,
    ...scriptable((next) => {
      responder = next;
    }),
    /** Scripts the matching requests apart from the rest. The latest match wins. Second reads pass unless a function picks them. */
    when(matcher: Matcher) {
      const matches =
        typeof matcher === 'function' ? matcher : (r: Request) => r.model.includes(matcher.model) && !isSecondRead(r);
      return scriptable((responder) => void routes.push({ matches, responder }));
    },
  };
  return claude;
}
