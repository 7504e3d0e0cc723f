import type { Usage } from '@anthropic-ai/sdk/resources/messages';

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read?: number;
}

const DEAREST: Price = { input: 10, output: 50 };

const PRICES: Record<string, Price> = {
  'claude-sonnet-5-6': { input: 2, output: 10, cache_read: 0.1 },
  'claude-opus-5-6': { input: 4, output: 20, cache_read: 0.2 },
  'claude-fable-5-2': { input: 8, output: 40 },
  'claude-fable-5-1': DEAREST,
  'claude-haiku-5-5': { input: 0.1, output: 0.5, cache_read: 0.01 },
};

export const hasPrice = (model: string, extra: Record<string, Price>): boolean => model in PRICES || model in extra;

/** `input_tokens` leaves out the cached ones. */
export const tokensIn = (usage: Usage): number =>
  usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);

/** A model with no known price counts as the dearest, so that spending caps still hold. */
export function costOf(model: string, usage: Usage, extra: Record<string, Price>): number {
  const price = extra[model] ?? PRICES[model] ?? DEAREST;
  const longContext = model === 'claude-haiku-5-5' && tokensIn(usage) > 100_000 ? 5 : 1;
  const perMillion =
    usage.input_tokens * price.input +
    (usage.cache_creation_input_tokens ?? 0) * price.input * 1.25 +
    (usage.cache_read_input_tokens ?? 0) * (price.cache_read ?? price.input / 10) +
    usage.output_tokens * price.output;
  return (perMillion * longContext) / 1e6;
}
