import type Anthropic from '@anthropic-ai/sdk';

const names = (list: string) => new Set(list.split(' ').map((name) => `claude-${name}`));

const ACTIVE = names(
  'sonnet-5-6 sonnet-5-5 sonnet-5 sonnet-4-6 opus-5-6 opus-5-5 opus-5 opus-4-8 opus-4-7 opus-4-6 ' +
    'haiku-5-5 haiku-4-5 fable-5-2 fable-5-1 fable-5 mythos-5-2 mythos-5-1 mythos-5',
);
const DEPRECATED = names('opus-4-5');
const RETIRED = names('sonnet-4-5 opus-4-1 mythos-preview');
const ALWAYS_THINKING = names('sonnet-5-6 sonnet-5-5 opus-5-6 opus-5-5 fable-5-2');

export const MAX_OUTPUT_TOKENS = 128_000;
export const MAX_INPUT_TOKENS = 1_000_000;

const undated = (id: string) => id.replace(/-\d{8}$/, '');

export function lifecycle(id: string): Anthropic.ModelInfo['lifecycle'] | undefined {
  if (ACTIVE.has(undated(id))) return 'active';
  if (DEPRECATED.has(undated(id))) return 'deprecated';
  return RETIRED.has(undated(id)) ? 'retired' : undefined;
}

/** These models refuse forced tools, prefill, thinking budgets and thinking turned off. */
export const alwaysThinks = (id: string) => ALWAYS_THINKING.has(id);

export const EFFORT_LEVELS = ['low', 'medium', 'high', 'xhigh', 'max'];

export function effortLevels(id: string): string[] {
  if (undated(id) === 'claude-haiku-4-5') return [];
  if (undated(id) === 'claude-opus-4-5') return ['low', 'medium', 'high'];
  return EFFORT_LEVELS.filter((level) => level !== 'xhigh' || !undated(id).endsWith('-4-6'));
}

/** Unpublished for the newest models, so they get the commonest figure. */
export function minimumCachedTokens(id: string): number {
  if (undated(id) === 'claude-haiku-4-5') return 4096;
  return names('opus-5 fable-5 sonnet-5-5').has(id) ? 512 : 1024;
}

export function modelInfo(id: string): Anthropic.ModelInfo | undefined {
  const stage = lifecycle(id);
  if (!stage) return undefined;
  return {
    id,
    type: 'model',
    display_name: id,
    line: id.split('-')[1] as Anthropic.ModelInfo['line'],
    lifecycle: stage,
    capabilities: null,
    created_at: '2025-11-01T00:00:00Z',
    deprecated_at: stage === 'active' ? null : '2026-07-22T00:00:00Z',
    retires_at: { active: null, deprecated: '2027-01-22T00:00:00Z', retired: '2026-10-01T00:00:00Z' }[stage],
    max_input_tokens: MAX_INPUT_TOKENS,
    max_tokens: MAX_OUTPUT_TOKENS,
  };
}
