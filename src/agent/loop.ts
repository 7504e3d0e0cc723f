import { checkDraft } from './checks/draft.ts';
import { fallBack } from './fallbacks.ts';
import type { Conclusion, Inquiry } from './inquiry.ts';
import { Retries } from './limits.ts';
import { type Brief, openingRequest } from './prompt.ts';
import { Sources } from './sources.ts';
import { ALL_TOOLS, runTools } from './tools.ts';
import { nextReply } from './turns.ts';

/** The agent that ships: the question and its best passages, then tools until the model answers or declines. */
export const loop = (inquiry: Inquiry): Promise<Conclusion> =>
  converse(inquiry, { role: 'model', passages: inquiry.retrieval.firstSearch().hits, tools: ALL_TOOLS });

/**
 * One append-only conversation with the model. It ends in a checked answer or an honest fallback:
 * `nextReply` gives a failure once the limits on turns, time or spending are reached.
 */
export async function converse(inquiry: Inquiry, brief: Brief): Promise<Conclusion> {
  const sources = new Sources();
  const retries = new Retries();
  const request = openingRequest(inquiry, brief, sources.present(brief.passages));

  while (true) {
    const reply = await nextReply(inquiry, brief.role, request);
    if (typeof reply === 'string') return fallBack(inquiry, reply);

    const calls = reply.content.filter((block) => block.type === 'tool_use');
    const step = calls.length
      ? runTools(inquiry, calls, { tools: brief.tools, sources, attempt: retries.attemptAt('arguments') })
      : await checkDraft(inquiry, sources.draftFrom(reply), {
          attempt: retries.attemptAt('answer'),
          isShown: !brief.subQuestion,
        });
    if ('answer' in step) return step.answer;
    if (!retries.allow(step.check, step.passed)) return fallBack(inquiry, 'checks');

    request.messages.push({ role: 'assistant', content: reply.content }, { role: 'user', content: step.feedback });
  }
}
