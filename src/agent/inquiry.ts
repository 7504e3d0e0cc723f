import type { Message } from '@anthropic-ai/sdk/resources/messages';
import type * as z from 'zod';
import type { CallFailure, CallOptions, CallResult, Request, Spent } from '../claude/client.ts';
import { readStructured, type StructuredPrompt, structuredRequest } from '../claude/structured.ts';
import type { QueryPart } from '../policies/search/query.ts';
import { phraseOf } from '../policies/search/terms.ts';
import type { SearchResult } from '../policies/shelf.ts';
import type { Passage, Subject } from '../policies/types.ts';
import { type Asked, subjectAskedAbout, withProfile } from './subject.ts';
import type { AgentConfig, Failure, Profile, Span, SpanDetail, Task } from './types.ts';

/** The rest of the time is kept for the last turn. */
const SEARCHING_SHARE_OF_TIME = 0.7;
const HITS_WITH_TEXT = 3;
const READ_CHARS = 24_000;

export const FAILURE_OF: Record<CallFailure, Failure> = {
  unavailable: 'outage',
  timeout: 'outage',
  account: 'outage',
  rejected: 'rejected',
  budget: 'budget',
};

interface Step {
  attempt?: number;
  detail?: SpanDetail;
  spent?: Spent;
}

interface ModelCall extends Partial<CallOptions> {
  tool: string;
  attempt?: number;
  /** Why a reply cannot be used, if so. */
  faultIn(message: Message): string | undefined;
}

/** One run: its limits, what it has retrieved and its spans. Every agent works through this, and so is measured alike. */
export class Inquiry {
  readonly task: Task;
  readonly config: AgentConfig;
  readonly spans: Span[] = [];
  readonly retrieved = new Map<number, Passage>();
  /** Whom the question itself is about. */
  asked: Asked;
  /** The search made before any agent's first turn. */
  opening: SearchResult = { hits: [], concepts: [] };
  capped = false;
  steps = 0;
  readonly #searched = new Set<string>();
  readonly #startedAt = performance.now();
  #tokens = 0;

  constructor(task: Task, config: AgentConfig) {
    this.task = task;
    this.config = config;
    this.asked = subjectAskedAbout(task);
  }

  /** Whose rules apply. */
  get subject(): Subject {
    return withProfile(this.asked, this.task);
  }

  /** As much of the subject as the answer may show. */
  get openSubject(): Subject {
    return this.task.inChannel ? this.asked : this.subject;
  }

  /** The parts of the profile that were relied on. */
  get assumed(): Profile {
    const { country, workerType } = this.task.profile;
    return {
      country: this.asked.countries.length ? undefined : country,
      workerType: this.asked.workerTypes.length ? undefined : workerType,
    };
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** True once there is room for one last turn only. */
  get atLimit(): boolean {
    const { steps, tokens, seconds } = this.config.limits;
    return (
      this.steps >= steps - 1 || this.#tokens >= tokens || this.elapsedMs >= seconds * 1000 * SEARCHING_SHARE_OF_TIME
    );
  }

  /** Starts timing a step. Call the result to record its span. */
  begin(tool: string): (outcome: Span['outcome'], step?: Step) => void {
    const started = this.elapsedMs;
    return (outcome, { attempt = 1, detail, spent } = {}) => {
      this.spans.push({
        step: this.spans.length + 1,
        tool,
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

  /** Undefined for a search that this run has made already. */
  search(parts: QueryPart[], subject = this.subject): SearchResult | undefined {
    const end = this.begin('search_docs');
    const input = parts.map(({ text }) => text).join(' + ');
    const key = [phraseOf(input).split(' ').sort(), subject.countries, subject.workerTypes].join('/');
    if (this.#searched.has(key)) {
      end('repeated', { detail: { input } });
      return undefined;
    }
    this.#searched.add(key);
    const result = this.task.shelf.search(parts, subject, this.config.limits.hitsPerSearch);
    end(result.hits.length ? 'ok' : 'empty', { detail: { input, hits: this.#keep(result.hits) } });
    return result;
  }

  /** `rest` is what did not fit in one reply. */
  read(doc: string, section?: string): { passages: Passage[]; rest: Passage[] } {
    const end = this.begin('read_doc');
    const rest = this.task.shelf.read(doc, section);
    const passages: Passage[] = [];
    for (let size = 0; rest[0] && size < READ_CHARS; size += passages.at(-1)?.text.length ?? 0)
      passages.push(...rest.splice(0, 1));
    end(passages.length ? 'ok' : 'empty', {
      detail: { input: `${doc} ${section ?? ''}`.trim(), hits: this.#keep(passages) },
    });
    return { passages, rest };
  }

  #keep(passages: (Passage & { score?: number })[]): SpanDetail['hits'] {
    return passages.map((passage, position) => {
      this.retrieved.set(passage.id, passage);
      const { document, section, score, text } = passage;
      const rounded = score && Math.round(score * 100) / 100;
      return { doc: document.id, section, score: rounded, text: position < HITS_WITH_TEXT ? text : undefined };
    });
  }

  async callModel(request: Request, { tool, attempt, faultIn, timeoutMs, retries }: ModelCall): Promise<CallResult> {
    const { claude, limits } = this.config;
    if (!claude) throw new Error('This agent needs a connection to Claude.');
    const end = this.begin(tool);
    const timeLeft = limits.seconds * 1000 - this.elapsedMs;
    const reply = await claude.call(request, { timeoutMs: Math.min(timeoutMs ?? timeLeft, timeLeft), retries });
    if (!reply.ok) {
      if (reply.failure === 'timeout' && timeoutMs === undefined) this.capped = true;
      end('failed', { attempt, detail: { note: `${reply.failure}: ${reply.detail}` } });
      return reply;
    }
    this.#tokens += reply.tokensIn + reply.tokensOut;
    const fault = faultIn(reply.message);
    end(fault ? 'failed' : 'ok', {
      attempt,
      spent: reply,
      detail: { note: fault ?? reply.message.stop_reason ?? undefined },
    });
    return reply;
  }

  /** A step in which the answering model fills in a form. An unreadable reply gets one retry. */
  async decide<Schema extends z.ZodObject>(
    role: string,
    prompt: StructuredPrompt<Schema>,
  ): Promise<z.output<Schema> | Failure> {
    const faultIn = (message: Message) => (readStructured(message, prompt.schema) ? undefined : 'unreadable reply');
    for (const attempt of [1, 2]) {
      this.steps++;
      const reply = await this.callModel(structuredRequest(this.config.model, prompt), {
        tool: `model.${role}`,
        attempt,
        faultIn,
      });
      if (!reply.ok) return FAILURE_OF[reply.failure];
      const decision = readStructured(reply.message, prompt.schema);
      if (decision) return decision;
    }
    return 'checks';
  }
}
