import type { Message } from '@anthropic-ai/sdk/resources/messages';
import type * as z from 'zod';
import type { CallFailure, Request } from '../claude/client.ts';
import type { StructuredPrompt } from '../claude/structured.ts';
import { turnsIn } from '../traces/span.ts';
import type { ModelCall, ModelResult, ReplyReader } from '../traces/trace.ts';
import type { Inquiry } from './inquiry.ts';
import type { Failure } from './types.ts';

/** Thinking counts towards this too. A reply that was cut off is asked for again with twice the room. */
const MAX_TOKENS = 6000;

export const FAILURE_OF: Record<CallFailure, Failure> = {
  unavailable: 'outage',
  timeout: 'outage',
  account: 'outage',
  rejected: 'rejected',
  budget: 'budget',
};

/** Asking again would end the same way. */
const FINAL_FAULTS: Record<string, Failure> = { refusal: 'refusal', model_context_window_exceeded: 'capped' };

/** One turn of the answering model, within the limits. A reply that cannot be used is asked for once more. */
async function takeTurn<Value>(
  { config: { claude, model }, limits }: Inquiry,
  role: string,
  send: (call: ModelCall & { attempt: number }) => Promise<ModelResult<Value>>,
): Promise<Value | Failure> {
  if (!claude) throw new Error('This agent needs a connection to Claude.');
  for (let attempt = 1; limits.takeTurn(); attempt++) {
    const result = await send({ claude, model, kind: 'turn', tool: role, attempt, timeoutMs: limits.msLeft });
    if (result.ok) return result.value;
    if (result.failure === 'timeout') limits.cap();
    if (result.failure !== 'unusable') return FAILURE_OF[result.failure];
    const final = FINAL_FAULTS[result.detail];
    if (final) return final;
    if (attempt === 2) return result.detail === 'max_tokens' ? 'capped' : 'checks';
  }
  return 'capped';
}

/** Only a whole reply is used. One that was cut off, paused, refused or off its schema is dropped, tool calls and all. */
const wholeReply: ReplyReader<Message> = (message) => {
  const reason = String(message.stop_reason);
  if (!['end_turn', 'stop_sequence', 'tool_use'].includes(reason)) return { fault: reason };
  const saysSomething = message.content.some(
    (block) => block.type === 'tool_use' || (block.type === 'text' && block.text.trim()),
  );
  return saysSomething ? { value: message, note: reason } : { fault: 'empty reply' };
};

/** A turn in which the model writes, or calls tools. */
export function nextReply(inquiry: Inquiry, role: string, request: Omit<Request, 'model' | 'max_tokens'>) {
  // Most questions take one turn, so the conversation is only worth caching once it has gone on.
  const caching = turnsIn(inquiry.trace.spans).length > 0 && { cache_control: { type: 'ephemeral' as const } };
  return takeTurn(inquiry, role, (call) =>
    inquiry.trace.callModel(call, { ...request, ...caching, max_tokens: MAX_TOKENS * call.attempt }, wholeReply),
  );
}

/** A turn in which the model fills in a form. */
export const decide = <Schema extends z.ZodObject>(inquiry: Inquiry, role: string, prompt: StructuredPrompt<Schema>) =>
  takeTurn(inquiry, `model.${role}`, (call) => inquiry.trace.fillIn(call, prompt));
