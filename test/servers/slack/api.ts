import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson, sendJson } from '../http.ts';
import { type Fault, Faults, strikesAfter } from './faults.ts';
import { type Method, methods } from './methods/index.ts';
import { RateLimits } from './rate-limits.ts';
import { METHOD_SCOPES } from './scopes.ts';
import { APP, type Json, refuse, SlackError } from './types.ts';
import type { Workspace } from './workspace.ts';
import type { SlackOptions, World } from './world.ts';

export interface Call {
  /** A Web API method, or `response_url`. */
  method: string;
  args: Json;
  /** Absent when a fault kept the call from taking effect. */
  result?: Json;
  fault?: Fault;
  /** Sent back as `x-slack-req-id`. */
  requestId: string;
}

const JSON_FIELDS = ['blocks', 'attachments', 'metadata', 'view'];
/** Answers that a correct app meets in the normal course of things. */
const ROUTINE = ['already_reacted', 'no_reaction', 'hash_conflict'];

function readArgs(request: IncomingMessage, body: string): Json {
  if (request.headers['content-type']?.includes('json')) return parseJson(body) ?? {};
  const args: Json = {};
  for (const [key, value] of new URLSearchParams(body || request.url?.split('?')[1])) {
    const flag = (value === 'true' || value === 'false') && !key.endsWith('text');
    args[key] = flag || JSON_FIELDS.includes(key) ? (parseJson(value) ?? value) : value;
  }
  return args;
}

/** Runs something that the app asked for, turning a refusal into Slack's response and keeping a note of it. */
export function attempt(workspace: Workspace, method: string, args: Json, run: () => unknown): Json {
  try {
    return { ok: true, ...(run() as Json) };
  } catch (error) {
    if (!(error instanceof SlackError)) throw error;
    const { message, problems, extras } = error;
    if (!ROUTINE.includes(message)) workspace.refusals.push({ method, error: message, problems, args });
    return { ok: false, error: message, ...extras, response_metadata: { messages: problems } };
  }
}

/** The Web API and response URLs over HTTP: tokens, scopes, rate limits, faults and the record of calls. */
export class Api {
  readonly calls: Call[] = [];
  readonly listeners = new Set<(call: Call) => void>();
  readonly faults = new Faults();
  readonly #world: World;
  readonly #methods: Record<string, Method>;
  readonly #rateLimits?: RateLimits;

  constructor(world: World, { record = true, rateLimits = true }: SlackOptions) {
    if (rateLimits) this.#rateLimits = new RateLimits();
    this.#world = world;
    this.#methods = methods(world);
    if (record) this.listeners.add((call) => this.calls.push(call));
  }

  async handle(request: IncomingMessage, body: string, response: ServerResponse): Promise<void> {
    const { workspace, responseUrls } = this.#world;
    const [, area, name = ''] = request.url!.split('?')[0]!.split('/');
    if (area !== 'api' && area !== 'respond') return sendJson(response, 404, {});
    const method = area === 'api' ? name : 'response_url';
    const { token = request.headers.authorization?.replace('Bearer ', ''), ...args } = readArgs(request, body);
    const run = () => (area === 'api' ? this.#invoke(method, token, args) : responseUrls.use(name, args));

    const requestId = randomUUID();
    response.setHeader('x-slack-req-id', requestId);

    await this.faults.holds.get(method);
    const fault = this.faults.next(method) ?? this.#overLimit(method, args);
    const delayMs = fault && 'delayMs' in fault ? fault.delayMs : undefined;
    const after = fault !== undefined && strikesAfter(fault);
    if (delayMs && !after) await sleep(delayMs, undefined, { ref: false });
    const result = !fault || after || delayMs !== undefined ? attempt(workspace, method, args, run) : undefined;
    for (const listener of this.listeners) listener({ method, args, result, fault, requestId });
    if (delayMs && after) await sleep(delayMs, undefined, { ref: false });

    if (fault && delayMs === undefined) return strike(fault, response);
    const scopes = token === APP.botToken ? { 'x-oauth-scopes': workspace.grants.scopes.join(',') } : {};
    sendJson(response, area === 'respond' && !result?.ok ? 404 : 200, result, scopes);
  }

  #overLimit(method: string, args: Json): Fault | undefined {
    const retryAfter = this.#rateLimits?.retryAfter(method, args);
    if (retryAfter === undefined) return undefined;
    this.#world.workspace.refusals.push({ method, error: 'ratelimited', problems: [], args });
    return { status: 429, retryAfter };
  }

  #invoke(method: string, token: string | undefined, args: Json): Json {
    const run = this.#methods[method] ?? refuse('unknown_method');
    if (!token) refuse('not_authed');
    if (token !== APP.botToken && token !== APP.appToken) refuse('invalid_auth');
    if (method === 'auth.test' && token === APP.appToken) return { app_name: 'policybot', app_id: APP.appId };
    if ((method === 'apps.connections.open') !== (token === APP.appToken)) refuse('not_allowed_token_type');
    this.#world.workspace.requireScope(...METHOD_SCOPES[method]!);
    return run(args);
  }
}

function strike(fault: Fault, response: ServerResponse): void {
  if ('error' in fault) sendJson(response, 200, { ok: false, error: fault.error });
  else if (!('status' in fault)) response.destroy();
  else if (fault.status !== 429) sendJson(response, fault.status, { ok: false, error: 'internal_error' });
  else sendJson(response, 429, { ok: false, error: 'ratelimited' }, { 'retry-after': String(fault.retryAfter ?? 1) });
}
