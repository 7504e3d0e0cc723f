import type { Message } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { readStructured, structuredRequest } from '../claude/structured.ts';
import { countryCode } from '../policies/places.ts';
import type { QueryPart } from '../policies/search/query.ts';
import { workerType } from '../policies/worker-types.ts';
import { unique } from '../support/lists.ts';
import { clip } from '../support/text.ts';
import type { Inquiry } from './inquiry.ts';
import { threadOfThought } from './subject.ts';
import type { Task } from './types.ts';

const TIMEOUT_MS = 3000;
const EARLIER_QUESTION_WEIGHT = 0.8;
const TITLE_CHARS = 6000;

export const EXPANSION_PROMPT = `You prepare a keyword search of a company's policies for an employee's question.
- question: the question made whole from the earlier turns, in the language of the document titles.
- keywords: 6 to 10 words that the policy which answers it would use, separated by spaces.
- country: the ISO code of the country whose staff it asks about. Empty if it names none, or only a place to visit.
- worker_type: which of worker_types it asks about. Empty if it does not say.
- sensitive: true only if the asker describes harassment, a grievance or a personal crisis.`;

const expansionSchema = z.object({
  question: z.string(),
  keywords: z.string(),
  country: z.string(),
  worker_type: z.string(),
  sensitive: z.boolean(),
});

/** The search without a model's help: the question, and the earlier ones that it leans on. */
export const plainQuery = (task: Task): QueryPart[] =>
  threadOfThought(task).map((text, age) => ({ text, weight: age ? EARLIER_QUESTION_WEIGHT : 1 }));

/** One quick call to the small model. If it is slow or fails, the search goes on without it. */
export async function expandQuery(inquiry: Inquiry): Promise<{ parts: QueryPart[]; sensitive: boolean }> {
  const { question, history, shelf } = inquiry.task;
  const titles = clip(shelf.documents.map(({ title }) => title).join('; '), TITLE_CHARS);
  const input = { titles, worker_types: shelf.workerTypes, earlier_turns: history, question };
  const request = structuredRequest(inquiry.config.smallModel, {
    system: EXPANSION_PROMPT,
    input,
    schema: expansionSchema,
  });
  const faultIn = (message: Message) => (readStructured(message, expansionSchema) ? undefined : 'unreadable reply');
  const reply = await inquiry.callModel(request, { tool: 'model.expand', timeoutMs: TIMEOUT_MS, retries: 0, faultIn });
  const expansion = reply.ok ? readStructured(reply.message, expansionSchema) : undefined;
  if (!expansion) return { parts: plainQuery(inquiry.task), sensitive: false };

  const { asked } = inquiry;
  const country = expansion.country.length <= 3 ? countryCode(expansion.country) : undefined;
  const type = workerType(expansion.worker_type);
  if (country && asked.countries.length <= 1 && !asked.destinations?.includes(country)) asked.countries = [country];
  if (shelf.workerTypes.includes(type) && asked.workerTypes.length <= 1) asked.workerTypes = [type];
  const parts = unique([question, expansion.question.trim(), expansion.keywords])
    .filter(Boolean)
    .map((text) => ({ text, weight: 1 }));
  return { parts, sensitive: expansion.sensitive };
}
