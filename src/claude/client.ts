import type { Message, MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { once } from '../support/lists.ts';
import type { ProxySettings } from '../support/network.ts';
import type { Budget } from './budget.ts';
import { EffortLevels } from './effort.ts';
import { describeFailure, type FailedCall, stopAtSpendLimit } from './failures.ts';
import { costOf, type Price, tokensIn } from './prices.ts';

export type { CallFailure } from './failures.ts';

export type Request = MessageCreateParamsNonStreaming;

export interface Spent {
  tokensIn: number;
  tokensOut: number;
  cost: number;
}

export type CallResult = ({ ok: true; message: Message } & Spent) | FailedCall;

export interface CallOptions {
  /** Covers retries and the waits between them. */
  timeoutMs: number;
  retries?: number;
  /** Every word of the request is our own, so a failure's reason can be kept whole. */
  holdsNobodysText?: boolean;
}

export interface Claude {
  /** For `Trace` alone, which records the call. Never throws for anything that the API or the network does. */
  call(request: Request, options: CallOptions): Promise<CallResult>;
  /** The same connection, charged to another budget. */
  chargedTo(budget: Budget): Claude;
  /** Loads the SDK now rather than during the first question. */
  warmUp(): Promise<unknown>;
  describeModel(id: string): Promise<{ ok: true; retiresAt?: string } | FailedCall>;
}

export interface Connection {
  apiKey: string;
  /** Needed by a key that is not scoped to one workspace. */
  workspaceId?: string;
  baseURL?: string;
  proxy: ProxySettings;
  prices: Record<string, Price>;
}

// A proxy in front of the API can answer 200 with anything.
const messageShape = z.object({
  content: z.array(z.object({ type: z.string() })),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
});

/** The model puts blank text between cited blocks, and the API refuses it when the reply is sent back. */
const withoutBlankText = (request: Request): Request => ({
  ...request,
  messages: request.messages.map((turn) =>
    turn.role !== 'assistant' || typeof turn.content === 'string'
      ? turn
      : { ...turn, content: turn.content.filter((block) => block.type !== 'text' || block.text.trim()) },
  ),
});

export function connectToClaude({ apiKey, workspaceId, baseURL, proxy, prices }: Connection, budget: Budget): Claude {
  // The SDK and undici take a quarter of a second to load, which commands that call no model should not pay.
  const load = once(async () => {
    const [{ default: Anthropic }, { fetchThrough }] = await Promise.all([
      import('@anthropic-ai/sdk'),
      import('../support/network.ts'),
    ]);
    return new Anthropic({
      apiKey,
      baseURL,
      defaultHeaders: workspaceId ? { 'anthropic-workspace-id': workspaceId } : {},
      fetch: fetchThrough(proxy),
      middleware: [stopAtSpendLimit],
      authToken: null,
      openTelemetry: false,
      logLevel: 'off',
    });
  });
  const effortLevels = new EffortLevels();

  const chargedTo = (budget: Budget): Claude => ({
    chargedTo,
    warmUp: load,
    async call(request, { timeoutMs, retries = 3, holdsNobodysText }) {
      if (budget.isSpent()) return { ok: false, failure: 'budget', detail: 'the spending cap is reached' };
      const client = await load();
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), Math.max(0, timeoutMs));
      let message: Message;
      try {
        message = await effortLevels.send(withoutBlankText(request), (fitted) =>
          client.messages.create(fitted, { signal: deadline.signal, maxRetries: retries }),
        );
        messageShape.parse(message);
      } catch (error) {
        if (deadline.signal.aborted) return { ok: false, failure: 'timeout', detail: 'no reply in time' };
        return describeFailure(error, holdsNobodysText ? undefined : request);
      } finally {
        clearTimeout(timer);
      }
      const cost = costOf(request.model, message.usage, prices);
      budget.spend(cost);
      return { ok: true, message, tokensIn: tokensIn(message.usage), tokensOut: message.usage.output_tokens, cost };
    },
    async describeModel(id) {
      const client = await load();
      try {
        const model = await client.models.retrieve(id, undefined, { timeout: 10_000, maxRetries: 1 });
        return { ok: true, retiresAt: model.retires_at ?? undefined };
      } catch (error) {
        return describeFailure(error);
      }
    },
  });
  return chargedTo(budget);
}

export const textOf = (message: Message): string =>
  message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
