import type Anthropic from '@anthropic-ai/sdk';
import { alwaysThinks, EFFORT_LEVELS, effortLevels, MAX_OUTPUT_TOKENS } from './models.ts';
import { blocksOf, nestedBlocks, type Request, searchResults } from './request.ts';
import { schemaProblems } from './schema-rules.ts';
import { historyProblems } from './thinking.ts';

const PARAMETERS = new Set(
  (
    'model max_tokens messages system tools tool_choice thinking output_config cache_control container diagnostics ' +
    'inference_geo metadata service_tier speed stop_sequences stream'
  ).split(' '),
);
const BLOCK_TYPES: Record<string, string[]> = {
  user: ['text', 'image', 'document', 'search_result', 'tool_result'],
  assistant: ['text', 'thinking', 'redacted_thinking', 'tool_use'],
};

/** The reason for a 400, if the real API would give one. */
export function requestProblem(request: Request): string | undefined {
  const rules = [parameters, tools, turns, toolPairs, citations, schemaProblems, cacheMarks, historyProblems];
  try {
    for (const rule of rules) for (const problem of rule(request)) return problem;
  } catch (error) {
    return `The request is malformed: ${error}`;
  }
  return undefined;
}

function* parameters(request: Request): Generator<string> {
  for (const key of Object.keys(request)) if (!PARAMETERS.has(key)) yield `${key}: Extra inputs are not permitted`;
  const { max_tokens, model, thinking } = request;
  if (request.stream) yield 'stream: this test server does not stream';
  if (!Number.isInteger(max_tokens) || max_tokens < 1 || max_tokens > MAX_OUTPUT_TOKENS)
    yield `max_tokens: must be a whole number from 1 to ${MAX_OUTPUT_TOKENS}`;
  if (!Array.isArray(request.messages) || request.messages.length === 0) yield 'messages: at least one is required';
  const effort = request.output_config?.effort;
  if (effort && !EFFORT_LEVELS.includes(effort)) yield `output_config.effort: '${effort}' is not a level`;
  if (effort && !effortLevels(model).includes(effort))
    yield effortLevels(model).length
      ? `This model does not support effort level '${effort}'.`
      : 'This model does not support the effort parameter.';
  if (thinking?.type === 'enabled' && !(thinking.budget_tokens >= 1024 && thinking.budget_tokens < max_tokens))
    yield 'thinking.budget_tokens: must be at least 1024 and less than max_tokens';
  if (!alwaysThinks(model)) return;
  if (thinking && thinking.type !== 'adaptive') yield `thinking.type: '${thinking.type}' is not supported by ${model}`;
  if (['any', 'tool'].includes(request.tool_choice?.type ?? '')) yield `tool_choice: ${model} cannot be forced`;
  if (request.messages.at(-1)?.role === 'assistant') yield `${model} does not support assistant message prefill`;
}

function* tools({ tools = [], tool_choice: choice }: Request): Generator<string> {
  const names = new Set<string>();
  for (const [i, tool] of (tools as Anthropic.Tool[]).entries()) {
    if (!/^[\w-]{1,128}$/.test(tool.name ?? '')) yield `tools.${i}.name: must match ^[a-zA-Z0-9_-]{1,128}$`;
    if (names.has(tool.name)) yield 'tools: Tool names must be unique';
    if (tool.input_schema?.type !== 'object') yield `tools.${i}.input_schema.type: must be 'object'`;
    names.add(tool.name);
  }
  if (choice && choice.type !== 'none' && names.size === 0) yield 'tool_choice: may only be given with tools';
  if (choice?.type === 'tool' && !names.has(choice.name)) yield `tool_choice: no tool is named '${choice.name}'`;
}

function* turns(request: Request): Generator<string> {
  if (request.system && blocksOf(request.system).some((block) => block.type !== 'text' || !block.text.trim()))
    yield 'system: text content blocks must be non-empty';
  for (const [i, { role, content }] of request.messages.entries()) {
    if (!BLOCK_TYPES[role]) yield `messages.${i}.role: must be 'user' or 'assistant'`;
    if (blocksOf(content).length === 0) yield `messages.${i}: all messages must have non-empty content`;
    for (const block of nestedBlocks(content)) {
      if (!BLOCK_TYPES[role]?.includes(block.type))
        yield `messages.${i}: ${block.type} is not allowed in ${role} turns`;
      if (block.type !== 'text') continue;
      if (!block.text.trim()) yield `messages.${i}: text content blocks must be non-empty, and not only whitespace`;
      if (role === 'user' && block.citations?.length) yield `messages.${i}: user text cannot carry citations`;
    }
  }
}

function* toolPairs({ messages }: Request): Generator<string> {
  const seen = new Set<string>();
  let open = new Set<string>();
  for (const [i, turn] of messages.entries()) {
    const blocks = blocksOf(turn.content);
    for (const [j, block] of blocks.entries()) {
      if (block.type !== 'tool_result') continue;
      if (j > 0 && blocks[j - 1]?.type !== 'tool_result') yield `messages.${i}: tool_result blocks must come first`;
      if (!open.delete(block.tool_use_id)) yield `messages.${i}: unexpected tool_use_id ${block.tool_use_id}`;
      if (block.is_error && !block.content?.length) yield `messages.${i}: content cannot be empty if is_error is true`;
      const kinds = new Set(blocksOf(block.content).map((inner) => inner.type));
      if (kinds.has('search_result') && kinds.size > 1)
        yield `messages.${i}: a tool_result with a search_result may hold nothing else`;
    }
    if (open.size > 0) break;
    open = new Set();
    for (const block of blocks.filter((block) => block.type === 'tool_use')) {
      if (seen.has(block.id)) yield `messages.${i}: tool_use ids must be unique`;
      seen.add(block.id);
      open.add(block.id);
    }
  }
  if (open.size > 0) yield `tool_use ids were found without tool_result blocks immediately after: ${[...open]}`;
}

function* citations(request: Request): Generator<string> {
  const results = searchResults(request);
  for (const [i, { source, title, content }] of results.entries()) {
    if (typeof source !== 'string' || typeof title !== 'string') yield `search_result ${i}: needs a source and a title`;
    if (!Array.isArray(content) || content.length === 0 || content.some((b) => b.type !== 'text' || !b.text.trim()))
      yield `search_result ${i}: content must be non-empty text blocks`;
  }
  const settings = new Set(results.map((result) => result.citations?.enabled === true));
  if (settings.size > 1) yield 'Citations must be enabled on all search results or on none';
  if (settings.has(true) && request.output_config?.format) yield 'Citations cannot be used with output_config.format';
}

function* cacheMarks(request: Request): Generator<string> {
  const blocks = request.messages.flatMap((turn) => nestedBlocks(turn.content));
  const places: any[] = [...(request.tools ?? []), ...blocksOf(request.system), ...blocks, request];
  const marked = places.filter((place) => place.cache_control);
  if (marked.length > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${marked.length}.`;
  let short = false;
  for (const { type, cache_control: mark } of marked) {
    if (type === 'thinking') yield 'cache_control cannot be set on a thinking block';
    if (mark.type !== 'ephemeral' || !['5m', '1h'].includes(mark.ttl ?? '5m')) yield 'cache_control: invalid value';
    if (short && mark.ttl === '1h') yield "cache_control: a '1h' block must not come after a '5m' block";
    short ||= mark.ttl !== '1h';
  }
}
