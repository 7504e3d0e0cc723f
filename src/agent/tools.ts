import type { Tool, ToolResultBlockParam, ToolUseBlock } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { choice, jsonSchemaOf } from '../claude/structured.ts';
import { countrySchema } from '../policies/places.ts';
import { excerptsOf, splitSentences } from '../policies/sentences.ts';
import { workerType } from '../policies/worker-types.ts';
import { describeIssues } from '../support/errors.ts';
import { unique } from '../support/lists.ts';
import { clip, didYouMean } from '../support/text.ts';
import { checkWording } from './checks/answer.ts';
import { ownerOf } from './citations.ts';
import { fallBack } from './fallbacks.ts';
import { conductHelp, crisisHelp, helpLine } from './help.ts';
import type { Inquiry, Step } from './inquiry.ts';
import { notCovered } from './quote/quote.ts';
import type { Sources } from './sources.ts';
import type { Answer } from './types.ts';

const MAX_ASK_BACK_CHARS = 300;

type Content = ToolResultBlockParam['content'];

/** What a tool call with valid arguments does: fetch passages for the model, or end the run. */
export type Action = { fetch(sources: Sources): Content } | { finish(): Answer };

export interface AgentTool {
  definition: Tool;
  /** The action, or what is wrong with the arguments. */
  prepare(inquiry: Inquiry, input: unknown): Action | string;
}

function tool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  schema: Schema,
  prepare: (inquiry: Inquiry, input: z.output<Schema>) => Action | string,
): AgentTool {
  return {
    definition: { name, description, input_schema: jsonSchemaOf(schema) },
    prepare(inquiry, input) {
      const parsed = schema.safeParse(input);
      return parsed.success ? prepare(inquiry, parsed.data) : describeIssues(parsed.error);
    },
  };
}

const searchDocs = tool(
  'search_docs',
  'Keyword search of the policies. It keeps to the rules for the person asked about. Give country or worker_type only if the question is about someone else.',
  z.object({
    query: z.string().describe('A few words that the policy would use'),
    country: z.string().optional().describe('ISO code, such as DE'),
    worker_type: z.string().optional().describe('Such as employee or contractor'),
  }),
  (inquiry, { query, country, worker_type }) => {
    const { subject, task } = inquiry;
    const code = country ? countrySchema.safeParse(country) : undefined;
    const type = worker_type && workerType(worker_type);
    if (!query.trim()) return 'query is empty';
    if (code?.error) return describeIssues(code.error);
    if (type && !task.shelf.workerTypes.includes(type))
      return `worker_type must be one of ${task.shelf.workerTypes.join(', ')}`;
    const filter = { ...subject, ...(code && { countries: [code.data] }), ...(type && { workerTypes: [type] }) };
    return {
      fetch(sources) {
        if (code || type) inquiry.retrieval.correctSubject(filter);
        const { hits, repeated } = inquiry.retrieval.search([{ text: query, weight: 1 }], filter);
        if (repeated)
          return 'You have made this search already; its results are above. Use other words, answer, or decline.';
        return hits.length ? sources.present(hits) : 'No passage matches.';
      },
    };
  },
);

const readDoc = tool(
  'read_doc',
  'Reads a whole document, or one of its sections.',
  z.object({
    doc: z.string().describe("The document's id"),
    section: z.string().optional().describe('A number such as §4, or words from the heading'),
  }),
  (inquiry, { doc, section }) => {
    const { shelf } = inquiry.task;
    const ids = shelf.documents.map(({ id }) => id);
    const id = ids.find((known) =>
      [doc, doc.replace(/#\d+$/, '')].some((name) => name.toLowerCase() === known.toLowerCase()),
    );
    if (!id) return `There is no such document.${didYouMean(doc, ids)}`;
    return {
      fetch(sources) {
        const { passages, rest } = inquiry.retrieval.read(id, section);
        if (passages.length && (section || !rest.length)) return sources.present(passages);
        const sections = clip(unique(shelf.read(id).map((passage) => passage.section)).join('\n'), 6000);
        return `${passages.length ? 'This document is too long to read whole' : 'There is no such section'}. Name one of:\n${sections}`;
      },
    };
  },
);

const decline = tool(
  'decline',
  'Tells the asker that the policies do not say, and who to ask.',
  z.object({ nearest_doc: z.string().optional().describe('The id of a document whose owner would know') }),
  (inquiry, { nearest_doc = '' }) => ({
    finish: () => notCovered(inquiry, ownerOf(inquiry, inquiry.task.shelf.read(nearest_doc)[0])),
  }),
);

const askBack = tool(
  'ask_back',
  'Asks one short question, when the answer depends on something that you do not know.',
  z.object({ question: z.string() }),
  (inquiry, { question }) => {
    const text = question.trim();
    const [asks, explains] = [true, false].map((kind) =>
      splitSentences(text)
        .filter((sentence) => /[?？]$/.test(sentence) === kind)
        .join(' '),
    );
    if (!asks || text.length > MAX_ASK_BACK_CHARS) return 'question must be one short question';
    // The question may name a figure from any passage. A statement beside it has no citation, so it may name none.
    const evidence = inquiry.retrieval.passages.map((passage) => ({
      passage,
      excerpts: [...excerptsOf(passage.text).keys()],
    }));
    const checks = [
      checkWording(inquiry, { text: asks, evidence }),
      checkWording(inquiry, { text: explains ?? '', evidence: [] }),
    ];
    const problems = checks.flatMap(({ problems, unfound }) => [
      ...problems,
      ...unfound.map((figure) => `"${figure}" is not in the passages or the question. Leave it out.`),
    ]);
    if (problems.length) return problems.join(' ');
    return { finish: () => ({ outcome: 'clarify', text, citations: [], notes: [], owner: ownerOf(inquiry) }) };
  },
);

const handOver = tool(
  'hand_over',
  'Gives someone in trouble the way to a person, in confidence.',
  z.object({ concern: choice(['crisis', 'conduct']).optional().describe('crisis if anyone may be in danger') }),
  (inquiry, { concern }) => ({
    finish() {
      if (concern === 'crisis') return crisisHelp(inquiry);
      // Where the model does not say which it is, the reply has both routes.
      return { ...conductHelp(inquiry), helpLine: concern ? undefined : helpLine(inquiry.phrases, inquiry.config) };
    },
  }),
);

export const CLOSING_TOOLS = [decline, askBack, handOver];
export const ALL_TOOLS = [searchDocs, readDoc, ...CLOSING_TOOLS];

const LIMIT_REACHED = 'Limit reached. Answer now from the passages that you have, or decline.';

export interface ToolRound {
  tools: AgentTool[];
  sources: Sources;
  attempt: number;
}

/** Runs one turn's calls. Every call gets its result, in one message, whether or not the others worked. */
export function runTools(inquiry: Inquiry, calls: ToolUseBlock[], { tools, sources, attempt }: ToolRound): Step {
  const { trace, limits } = inquiry;
  const wasLastTurn = limits.wasCapped;
  const results: ToolResultBlockParam[] = [];
  for (const { id, name, input } of calls) {
    const endCheck = trace.begin('check', 'check.arguments');
    const action =
      tools.find(({ definition }) => definition.name === name)?.prepare(inquiry, input) ?? 'There is no such tool.';
    const result = { type: 'tool_result', tool_use_id: id } as const;
    if (typeof action === 'string') {
      endCheck('failed', { attempt, detail: { input: name, note: action } });
      results.push({ ...result, is_error: true, content: action });
      continue;
    }
    endCheck('ok', { attempt });
    if ('finish' in action) {
      trace.begin('tool', name)('ok');
      return { answer: action.finish() };
    }
    if (limits.spareTurns > 0) {
      results.push({ ...result, content: action.fetch(sources) });
      continue;
    }
    trace.begin('tool', name)('limit');
    limits.cap();
    if (wasLastTurn) return { answer: fallBack(inquiry, 'capped') };
    results.push({ ...result, content: LIMIT_REACHED });
  }
  return { check: 'arguments', passed: results.every((result) => !result.is_error), feedback: results };
}
