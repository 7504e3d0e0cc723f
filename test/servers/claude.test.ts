import Anthropic from '@anthropic-ai/sdk';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { type Claude, callsTools, cites, drops, fails, hangs, json, says, startClaude } from './claude/index.ts';

let claude: Claude;
let client: Anthropic;
beforeEach(async () => {
  claude = await startClaude(() => says('Hello.'));
  client = new Anthropic({ baseURL: claude.url, apiKey: claude.apiKey, authToken: null, maxRetries: 0 });
});
afterEach(() => claude.close());

const user = (content: unknown) => ({ role: 'user', content });
const question = user('How much leave?');
const tool = { name: 'search', input_schema: { type: 'object' } };
const strict = (more: object) => ({ ...tool, strict: true, input_schema: { type: 'object', ...more } });
const marked = { type: 'text', text: 'rules '.repeat(1000), cache_control: { type: 'ephemeral' } };
const result = (text: string, enabled = true) => ({
  type: 'search_result',
  source: 'leave',
  title: 'Leave',
  content: [{ type: 'text', text }],
  citations: { enabled },
});
const ask = (more: any = {}, timeout = 5000) =>
  client.messages.create({ model: 'claude-sonnet-5-6', max_tokens: 99, messages: [question], ...more }, { timeout });

test('a tool loop is cited and cached, and its history must be append-only', async () => {
  claude.script(callsTools({ name: 'search', input: {} }), (r) => cites(r, [{ text: '25 days.', quote: '25' }]));
  const first = await ask({ system: [marked], tools: [tool] });
  const [, call] = first.content as any[];
  const found = { type: 'tool_result', tool_use_id: call.id, content: [result('Intro'), result('You get 25 days')] };
  const next = (content: unknown, results: unknown[], system: unknown = [marked]) =>
    ask({ system, tools: [tool], messages: [question, { role: 'assistant', content }, user(results)] });

  const second = await next(first.content, [found]);
  expect(second.content[1]).toMatchObject({ citations: [{ search_result_index: 1, cited_text: 'You get 25 days' }] });
  expect(first.usage.cache_creation_input_tokens).toBeGreaterThan(1024);
  expect(second.usage.cache_read_input_tokens).toBe(first.usage.cache_creation_input_tokens);

  await expect(next(first.content, [found], 'Changed')).rejects.toThrow('different conversation');
  await expect(next([call], [found])).rejects.toThrow('with its thinking');
  await expect(next(first.content, [marked, found])).rejects.toThrow('must come first');
  await expect(next(first.content, [marked])).rejects.toThrow('without tool_result');
  await expect(next(first.content, [{ ...found, content: [result('a'), marked] }])).rejects.toThrow('nothing else');
  await expect(next(first.content, [found])).rejects.toThrow('the script has 2 replies');
});

test.each([
  ['404', { model: 'claude-sonnet-4-5' }],
  ['temperature', { temperature: 0 }],
  ['forced', { tools: [tool], tool_choice: { type: 'any' } }],
  ['prefill', { messages: [question, { role: 'assistant', content: '{' }] }],
  ['thinking.type', { thinking: { type: 'disabled' } }],
  ['non-empty', { messages: [user(' ')] }],
  ['only whitespace', { messages: [question, { role: 'assistant', content: '\n' }, question] }],
  ['effort parameter', { model: 'claude-haiku-4-5', output_config: { effort: 'low' } }],
  ["level 'xhigh'", { model: 'claude-opus-4-6', output_config: { effort: 'xhigh' } }],
  ['request_id: req_', { max_tokens: 0 }],
  ['surrogate', { messages: [user('👎'.slice(0, 1))] }],
  ['or on none', { messages: [user([result('a'), result('b', false)])] }],
  ['Citations', { messages: [user([result('a')])], output_config: { format: { type: 'json_schema', schema: {} } } }],
  ['additionalProperties', { tools: [strict({})] }],
  ['maxLength', { tools: [strict({ additionalProperties: false, properties: { q: { maxLength: 9 } } })] }],
  ['recursive', { tools: [strict({ properties: { q: { $ref: '#' } } })] }],
  ['maximum of 4', { system: Array(5).fill(marked) }],
])('refuses: %s', async (reason, more) => {
  await expect(ask(more)).rejects.toThrow(reason);
  expect(claude.refusals).toHaveLength(1);
});

test('faults, keys and models are as the SDK expects, and models are scripted apart', async () => {
  claude.script(fails(429, { retryAfter: 1 }), drops(), hangs());
  claude.when({ model: 'haiku' }).script(json({ a: 1 }));
  expect((await ask({ model: 'claude-haiku-5-5' })).content[1]).toMatchObject({ text: '{"a":1}' });
  await expect(ask()).rejects.toBeInstanceOf(Anthropic.RateLimitError);
  await expect(ask()).rejects.toBeInstanceOf(Anthropic.APIConnectionError);
  await expect(ask({}, 100)).rejects.toBeInstanceOf(Anthropic.APIConnectionTimeoutError);
  expect((await client.models.retrieve('claude-opus-4-5')).lifecycle).toBe('deprecated');
  await expect(client.withOptions({ apiKey: 'wrong' }).models.retrieve('x')).rejects.toThrow('401');
});
