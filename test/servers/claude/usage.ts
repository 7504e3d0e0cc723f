import type Anthropic from '@anthropic-ai/sdk';
import { minimumCachedTokens } from './models.ts';
import { blocksOf, digest, nestedBlocks, type Request, unmarked } from './request.ts';

const TTL_MS = { '5m': 300_000, '1h': 3_600_000 };
const THINKING_TOKENS = 24;
const MAX_ENTRIES = 20_000;

interface Prefix {
  key: string;
  tokens: number;
  ttl?: keyof typeof TTL_MS;
}

const tokensIn = (text: string) => Math.ceil(text.length / 4);

/** The prompt up to each of its blocks, in the order that the cache reads them. */
function prefixesOf(request: Request): Prefix[] {
  const prefixes: Prefix[] = [];
  let key = request.model;
  let tokens = 0;
  const add = (block: any) => {
    const text = unmarked(block);
    key = digest(key + text);
    tokens += tokensIn(text);
    const mark = nestedBlocks([block]).find((inner: any) => inner.cache_control) as any;
    prefixes.push({ key, tokens, ttl: mark && (mark.cache_control.ttl ?? '5m') });
  };
  for (const block of [...(request.tools ?? []), ...blocksOf(request.system)]) add(block);
  key += JSON.stringify([request.tool_choice, request.output_config?.effort]);
  for (const turn of request.messages) blocksOf(turn.content).forEach(add);
  if (request.cache_control) prefixes.at(-1)!.ttl ??= request.cache_control.ttl ?? '5m';
  return prefixes;
}

/** Counts four characters as a token and keeps a prompt cache. */
export class Meter {
  #expiry = new Map<string, number>();

  /** Looks the prompt up now. The function returned writes it, because an entry is usable only once a reply starts. */
  begin(request: Request): (content: Anthropic.ContentBlock[]) => Anthropic.Usage {
    const prefixes = prefixesOf(request);
    const minimum = minimumCachedTokens(request.model);
    const marks = prefixes.filter((prefix) => prefix.ttl && prefix.tokens >= minimum);
    const cached = marks.at(-1)?.tokens ?? 0;
    const hit = prefixes.findLast(({ key, tokens }) => tokens <= cached && (this.#expiry.get(key) ?? 0) > Date.now());
    const read = hit?.tokens ?? 0;
    const long = Math.max(0, (marks.findLast((mark) => mark.ttl === '1h')?.tokens ?? 0) - read);

    return (content) => {
      for (const { key, ttl } of marks) {
        this.#expiry.delete(key);
        this.#expiry.set(key, Date.now() + TTL_MS[ttl!]);
      }
      if (this.#expiry.size > MAX_ENTRIES) this.#expiry = new Map([...this.#expiry].slice(-MAX_ENTRIES / 2));
      const thinking = content[0]?.type === 'thinking' ? THINKING_TOKENS : 0;
      const said = content.map((b) => (b.type === 'text' ? b.text : b.type === 'tool_use' ? JSON.stringify(b) : ''));
      return {
        input_tokens: prefixes.at(-1)!.tokens - cached + 3,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: cached - read,
        cache_creation: { ephemeral_1h_input_tokens: long, ephemeral_5m_input_tokens: cached - read - long },
        output_tokens: tokensIn(said.join('')) + thinking,
        output_tokens_details: { thinking_tokens: thinking },
        inference_geo: null,
        server_tool_use: null,
        service_tier: 'standard',
        speed: null,
      };
    };
  }
}
