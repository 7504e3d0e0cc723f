import { createHash } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';

export type Request = Anthropic.MessageCreateParamsNonStreaming;
type Block = Anthropic.ContentBlockParam;

/** A string is shorthand for one text block. */
export function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content : [];
}

/** A turn's blocks, each tool result followed by what it holds. */
export function nestedBlocks(content: unknown): Block[] {
  return blocksOf(content).flatMap((block) =>
    block.type === 'tool_result' ? [block, ...blocksOf(block.content || undefined)] : [block],
  );
}

/** Every search result in the request; a result's position here is its `search_result_index`. */
export function searchResults(request: Request): Anthropic.SearchResultBlockParam[] {
  return request.messages.flatMap((turn) => nestedBlocks(turn.content)).filter((b) => b.type === 'search_result');
}

/** The text of the latest user turn that has any, skipping turns of tool results alone. */
export function lastUserText(request: Request): string {
  for (const turn of request.messages.toReversed()) {
    const texts = blocksOf(turn.content).filter((block) => block.type === 'text');
    if (turn.role === 'user' && texts.length > 0) return texts.map((block) => block.text).join('\n');
  }
  return '';
}

/** JSON without cache marks, which move between requests and are no part of the conversation. */
export const unmarked = (value: unknown) =>
  JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner));

export const digest = (text: string) => createHash('sha256').update(text).digest('base64url').slice(0, 22);

export const isSecondRead = (request: Request): boolean =>
  JSON.stringify(request.output_config ?? {}).includes('"problems"');
