import type { Message } from '@anthropic-ai/sdk/resources/messages';
import type { Passage } from '../policies/types.ts';
import { problemsIn } from './checks/answer.ts';
import { supportedBy } from './citations.ts';
import { fallBack } from './fallbacks.ts';
import { FAILURE_OF, type Inquiry } from './inquiry.ts';
import { openingMessages, retryMessage, systemBlocks } from './prompt.ts';
import { Sources } from './sources.ts';
import { type AgentTool, ALL_TOOLS, runTools } from './tools.ts';
import type { Answer } from './types.ts';

/** Thinking counts towards this too. A reply that was cut off is asked for again with twice the room. */
const MAX_TOKENS = 6000;

export interface Brief {
  /** The name of this conversation's model spans. */
  role: string;
  question: string;
  passages: Passage[];
  tools: AgentTool[];
  notes?: string;
}

/** The agent that ships: the question and its best passages, then tools until the model answers or declines. */
export const loop = (inquiry: Inquiry): Promise<Answer> =>
  converse(inquiry, {
    role: 'model',
    question: inquiry.task.question,
    passages: inquiry.opening.hits,
    tools: ALL_TOOLS,
  });

/** One append-only conversation with the model. It ends in a checked answer or an honest fallback. */
export async function converse(inquiry: Inquiry, { role, question, passages, tools, notes }: Brief): Promise<Answer> {
  const sources = new Sources();
  const messages = openingMessages(inquiry, sources.present(passages), question, notes);
  const request = {
    model: inquiry.config.model,
    system: systemBlocks(inquiry),
    tools: tools.map(({ definition }) => definition),
    output_config: { effort: inquiry.config.effort },
    messages,
  };
  // Each kind of step gets one retry.
  const attempts = { reply: 1, arguments: 1, answer: 1 };
  let isLastTurn = false;

  while (true) {
    // Past the last turn there is room for one retry, and no more.
    if (inquiry.steps++ > inquiry.config.limits.steps) return fallBack(inquiry, 'capped');
    const reply = await inquiry.callModel(
      // Most questions take one turn, so the conversation is only worth caching once it has gone on.
      {
        ...request,
        max_tokens: MAX_TOKENS * attempts.reply,
        ...(inquiry.steps > 1 && { cache_control: { type: 'ephemeral' } }),
      },
      { tool: role, attempt: attempts.reply, faultIn },
    );
    if (!reply.ok) return fallBack(inquiry, FAILURE_OF[reply.failure]);
    const { message } = reply;

    if (faultIn(message)) {
      if (message.stop_reason === 'refusal') return fallBack(inquiry, 'refusal');
      if (message.stop_reason === 'model_context_window_exceeded') return fallBack(inquiry, 'capped');
      if (attempts.reply++ > 1) return fallBack(inquiry, message.stop_reason === 'max_tokens' ? 'capped' : 'checks');
      continue;
    }
    attempts.reply = 1;
    messages.push({ role: 'assistant', content: message.content });

    const calls = message.content.filter((block) => block.type === 'tool_use');
    if (calls.length) {
      const wasCapped = inquiry.capped;
      inquiry.capped ||= inquiry.atLimit;
      const { answer, results, invalid } = runTools(inquiry, calls, { tools, sources, attempt: attempts.arguments });
      if (answer) {
        inquiry.capped = wasCapped;
        return answer;
      }
      if (isLastTurn) return fallBack(inquiry, 'capped');
      if (invalid && attempts.arguments > 1) return fallBack(inquiry, 'checks');
      attempts.arguments = invalid ? 2 : 1;
      isLastTurn = inquiry.capped;
      messages.push({ role: 'user', content: results });
      continue;
    }

    const endCheck = inquiry.begin('check.answer');
    const draft = sources.draftFrom(message);
    const problems = problemsIn(inquiry, draft);
    endCheck(problems.length ? 'failed' : 'ok', {
      attempt: attempts.answer,
      detail: { note: problems.join(' ') || undefined },
    });
    if (!problems.length) return { outcome: 'answered', text: draft.text, ...supportedBy(inquiry, draft.evidence) };
    if (attempts.answer++ > 1) return fallBack(inquiry, 'checks');
    messages.push({ role: 'user', content: retryMessage(problems) });
  }
}

/** Only a whole reply is used. One that was cut off, paused, refused or off its schema is dropped, tool calls and all. */
function faultIn({ stop_reason, content }: Message): string | undefined {
  if (stop_reason !== 'end_turn' && stop_reason !== 'stop_sequence' && stop_reason !== 'tool_use')
    return String(stop_reason);
  const saysSomething = content.some(
    (block) => block.type === 'tool_use' || (block.type === 'text' && block.text.trim()),
  );
  return saysSomething ? undefined : 'empty reply';
}
