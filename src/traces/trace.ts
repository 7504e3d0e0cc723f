import type { Message } from '@anthropic-ai/sdk/resources/messages';
import type * as z from 'zod';
import type { CallFailure, CallOptions, Claude, Request, Spent } from '../claude/client.ts';
import { readStructured, type StructuredPrompt, structuredRequest } from '../claude/structured.ts';
import { sum } from '../support/lists.ts';
import { isModelCall, type Span, type SpanDetail, type SpanKind } from './span.ts';

/** Who is called, how long they may take, and the span that the call leaves. */
export interface ModelCall extends CallOptions {
  claude: Claude;
  model: string;
  kind: SpanKind;
  tool: string;
  attempt?: number;
}

/** What a caller makes of a reply: its value, with a note for the trace, or why it cannot be used. */
export type ReplyReader<Value> = (message: Message) => { value: Value; note?: string } | { fault: string };

export type ModelResult<Value> =
  { ok: true; value: Value } | { ok: false; failure: CallFailure | 'unusable'; detail: string; remedy?: string };

export type EndSpan = (
  outcome: Span['outcome'],
  more?: { attempt?: number; detail?: SpanDetail; spent?: Spent },
) => void;

/** The steps of one run. Every call to a model goes through here, so none is left untraced. */
export class Trace {
  readonly #spans: Span[] = [];
  readonly #startedAt = performance.now();

  get spans(): readonly Span[] {
    return this.#spans;
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  get totals() {
    const total = (figure: 'tokens_in' | 'tokens_out' | 'cost') => sum(this.#spans.map((span) => span[figure]));
    return {
      calls: this.#spans.filter(isModelCall).length,
      tokens_in: total('tokens_in'),
      tokens_out: total('tokens_out'),
      cost: total('cost'),
      duration_ms: this.elapsedMs,
    };
  }

  /** Starts timing a step. Call the result to record its span. */
  begin(kind: SpanKind, tool: string, model: string | null = null): EndSpan {
    const started = this.elapsedMs;
    return (outcome, { attempt = 1, detail, spent } = {}) => {
      this.#spans.push({
        step: this.#spans.length + 1,
        kind,
        tool,
        model,
        attempt,
        outcome,
        tokens_in: spent?.tokensIn ?? 0,
        tokens_out: spent?.tokensOut ?? 0,
        cost: spent?.cost ?? 0,
        started_ms: started,
        duration_ms: this.elapsedMs - started,
        detail,
      });
    };
  }

  async callModel<Value>(
    call: ModelCall,
    request: Omit<Request, 'model'>,
    read: ReplyReader<Value>,
  ): Promise<ModelResult<Value>> {
    const { claude, model, kind, tool, attempt, timeoutMs, retries, holdsNobodysText } = call;
    const end = this.begin(kind, tool, model);
    const result = await claude.call({ model, ...request }, { timeoutMs, retries, holdsNobodysText });
    if (!result.ok) {
      end('failed', { attempt, detail: { note: `${result.failure}: ${result.detail}` } });
      return result;
    }
    const reading = read(result.message);
    if ('fault' in reading) {
      end('failed', { attempt, spent: result, detail: { note: reading.fault } });
      return { ok: false, failure: 'unusable', detail: reading.fault };
    }
    end('ok', { attempt, spent: result, detail: { note: reading.note } });
    return { ok: true, value: reading.value };
  }

  /** A call in which the model fills in a form. `describe` says in the trace what it filled in. */
  fillIn<Schema extends z.ZodObject>(
    call: ModelCall,
    prompt: StructuredPrompt<Schema>,
    describe?: (value: z.output<Schema>) => string,
  ): Promise<ModelResult<z.output<Schema>>> {
    return this.callModel<z.output<Schema>>(call, structuredRequest(prompt), (message) => {
      const value = readStructured(message, prompt.schema);
      if (value) return { value, note: describe?.(value) };
      return { fault: message.stop_reason === 'refusal' ? 'refusal' : 'unreadable reply' };
    });
  }
}
