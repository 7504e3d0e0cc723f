import type { Message, MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { once } from '../support/lists.ts';
import type { Budget } from './budget.ts';
import { costOf, type Price, tokensIn } from './prices.ts';

export type Request = MessageCreateParamsNonStreaming;

export type CallFailure =
  | 'unavailable' // rate limits, overload, server and network errors, after retries
  | 'timeout'
  | 'account' // the key, billing or permissions: an engineer must act
  | 'rejected' // the API refused the request itself, for instance an unknown model
  | 'budget';

export interface Spent {
  tokensIn: number;
  tokensOut: number;
  cost: number;
}

export type CallResult = ({ ok: true; message: Message } & Spent) | { ok: false; failure: CallFailure; detail: string };

export interface CallOptions {
  /** Covers retries and the waits between them. */
  timeoutMs: number;
  retries?: number;
}

export interface Claude {
  /** For `Trace` alone, which records the call. Never throws for anything that the API or the network does. */
  call(request: Request, options: CallOptions): Promise<CallResult>;
  /** The same connection, charged to another budget. */
  chargedTo(budget: Budget): Claude;
  /** Loads the SDK now rather than during the first question. */
  warmUp(): Promise<unknown>;
  describeModel(id: string): Promise<{ ok: true; retiresAt?: string } | (CallResult & { ok: false })>;
}

export interface Connection {
  apiKey: string;
  baseURL?: string;
  prices: Record<string, Price>;
}

// A proxy in front of the API can answer 200 with anything.
const messageShape = z.object({
  content: z.array(z.object({ type: z.string() })),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
});

export function connectToClaude({ apiKey, baseURL, prices }: Connection, budget: Budget): Claude {
  // The SDK takes a fifth of a second to load, which commands that call no model should not pay.
  const load = once(async () => {
    const { default: Anthropic } = await import('@anthropic-ai/sdk');
    return new Anthropic({ apiKey, baseURL, authToken: null, openTelemetry: false, logLevel: 'off' });
  });

  const chargedTo = (budget: Budget): Claude => ({
    chargedTo,
    warmUp: load,
    async call(request, { timeoutMs, retries = 3 }) {
      if (budget.isSpent()) return { ok: false, failure: 'budget', detail: 'the spending cap is reached' };
      const client = await load();
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), Math.max(0, timeoutMs));
      let message: Message;
      try {
        message = await client.messages.create(request, { signal: deadline.signal, maxRetries: retries });
        messageShape.parse(message);
      } catch (error) {
        return deadline.signal.aborted ? { ok: false, failure: 'timeout', detail: 'no reply in time' } : failed(error);
      } finally {
        clearTimeout(timer);
      }
      const cost = costOf(request.model, message.usage, prices);
      budget.spend(cost);
      return { ok: true, message, tokensIn: tokensIn(message.usage), tokensOut: message.usage.output_tokens, cost };
    },
    async describeModel(id) {
      try {
        const model = await (await load()).models.retrieve(id, undefined, { timeout: 10_000, maxRetries: 1 });
        return { ok: true, retiresAt: model.retires_at ?? undefined };
      } catch (error) {
        return failed(error);
      }
    },
  });
  return chargedTo(budget);
}

const apiError = z.object({ status: z.number(), type: z.string().nullish() });

/** The detail names the status and type only: the API's own message can quote the request. */
function failed(error: unknown): CallResult & { ok: false } {
  const parsed = apiError.safeParse(error);
  if (!parsed.success) return { ok: false, failure: 'unavailable', detail: 'no usable reply from the API' };
  const { status, type } = parsed.data;
  const passing = status >= 500 || [408, 409, 429].includes(status);
  const failure = passing ? 'unavailable' : [401, 402, 403].includes(status) ? 'account' : 'rejected';
  return { ok: false, failure, detail: `HTTP ${status} ${type ?? ''}`.trim() };
}

export const textOf = (message: Message): string =>
  message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
