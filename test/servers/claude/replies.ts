import type Anthropic from '@anthropic-ai/sdk';
import { type Request, searchResults } from './request.ts';

export interface MessageReply {
  kind: 'message';
  content: Anthropic.ContentBlock[];
  stopReason: Anthropic.StopReason;
  /** Replaces the counted figures, for tests of token and spending limits. */
  usage?: Partial<Anthropic.Usage>;
}
export interface ApiError {
  status: number;
  message?: string;
  code?: string;
  /** In seconds. */
  retryAfter?: number;
}
export type Reply = MessageReply | ({ kind: 'error' } & ApiError) | { kind: 'drop' | 'hang' };
export type Responder = (request: Request) => Reply | Promise<Reply>;

export interface Claim {
  text: string;
  /** Words from a passage in the request; several for several citations. */
  quote?: string | string[];
  /** Cites a passage that the request never held. */
  unsent?: true | Partial<Anthropic.CitationsSearchResultLocation>;
}

const message = (content: Anthropic.ContentBlock[], stopReason: Anthropic.StopReason = 'end_turn'): MessageReply => ({
  kind: 'message',
  content,
  stopReason,
});

export const says = (text: string) => message(text ? [{ type: 'text', text, citations: null }] : []);
export const json = (value: unknown) => says(JSON.stringify(value));
/** The small model's reading of a message: an ordinary question, unless told otherwise. */
export const reads = (fields: object = {}) =>
  json({ intent: 'question', concern: 'none', question: '', keywords: '', country: '', worker_type: '', ...fields });
export const stops = (reason: Anthropic.StopReason, text = '') => message(says(text).content, reason);
export const drops = (): Reply => ({ kind: 'drop' });
export const hangs = (): Reply => ({ kind: 'hang' });

export function fails(status: number, details: Omit<ApiError, 'status'> = {}): Reply {
  return { kind: 'error', status, ...details };
}

/** The server gives each call its id. */
export function callsTools(...calls: { name: string; input: unknown }[]): MessageReply {
  return message(
    calls.map(({ name, input }) => ({ type: 'tool_use', id: '', name, input, caller: { type: 'direct' } })),
    'tool_use',
  );
}

/** One text block for each claim, with nothing put between them. */
export function cites(request: Request, claims: Claim[]): MessageReply {
  const results = searchResults(request);
  return message(
    claims.map(({ text, quote = [], unsent }) => {
      const citations = [quote].flat().map((words) => locate(results, words));
      if (unsent) citations.push({ ...invented(results.length), ...(unsent === true ? {} : unsent) });
      return { type: 'text', text, citations: citations.length > 0 ? citations : null };
    }),
  );
}

function locate(results: Anthropic.SearchResultBlockParam[], words: string): Anthropic.CitationsSearchResultLocation {
  for (const [index, { source, title, content, citations }] of results.entries()) {
    const at = content.findIndex((block) => block.text.includes(words));
    if (at < 0) continue;
    if (!citations?.enabled) throw new Error(`citations are not enabled on the search result ${source}`);
    return {
      type: 'search_result_location',
      source,
      title,
      cited_text: content[at]!.text,
      search_result_index: index,
      start_block_index: at,
      end_block_index: at + 1,
    };
  }
  throw new Error(`none of the ${results.length} search results holds "${words}"`);
}

function invented(index: number): Anthropic.CitationsSearchResultLocation {
  return {
    type: 'search_result_location',
    source: 'never-sent',
    title: 'Never sent',
    cited_text: 'This passage was never sent.',
    search_result_index: index,
    start_block_index: 0,
    end_block_index: 1,
  };
}

/** Gives the replies in turn, then throws. A step may be a responder, as `cites` needs the request. */
export function script(...steps: (Reply | Responder)[]): Responder {
  let next = 0;
  return (request) => {
    const step = steps[next++];
    if (!step) throw new Error(`the script has ${steps.length} replies, and this is request ${next}`);
    return typeof step === 'function' ? step(request) : step;
  };
}
