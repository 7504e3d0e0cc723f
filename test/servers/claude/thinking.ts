import type Anthropic from '@anthropic-ai/sdk';
import { blocksOf, digest, type Request, unmarked } from './request.ts';

type Block = Anthropic.ContentBlockParam | Anthropic.ContentBlock;

/** Marks the tool calls that followed a thinking block, so that its removal is noticed without keeping state. */
export const THOUGHT_TOOL_ID = 'toolu_01T';

function conversationBefore(request: Request, turn: number): string {
  const turns = request.messages.slice(0, turn).map(({ role, content }) => [role, blocksOf(content)]);
  return digest(unmarked([blocksOf(request.system), request.tools ?? [], turns]));
}

/** Blank text is no part of it, since it may not be sent back. */
function saidIn(blocks: Block[]): string {
  const said = blocks
    .filter((block) => block.type !== 'text' || block.text.trim())
    .map((block) => {
      if (block.type === 'tool_use') return [block.id, block.name, block.input];
      return block.type === 'text' ? block.text : block.type === 'thinking' ? block.thinking : block.type;
    });
  return digest(JSON.stringify(said));
}

/** Heads a reply with an empty thinking block that is bound to the conversation so far and to the reply. */
export function withThinking(request: Request, content: Anthropic.ContentBlock[]): Anthropic.ContentBlock[] {
  const block: Anthropic.ThinkingBlock = { type: 'thinking', thinking: '', signature: '' };
  const reply = [block, ...content];
  block.signature = `${conversationBefore(request, request.messages.length)}.${saidIn(reply)}`;
  return reply;
}

export function* historyProblems(request: Request): Generator<string> {
  for (const [i, turn] of request.messages.entries()) {
    if (turn.role !== 'assistant') continue;
    const blocks = blocksOf(turn.content);
    const thought = blocks.find((block) => block.type === 'thinking');
    if (!thought) {
      if (blocks.some((block) => block.type === 'tool_use' && block.id.startsWith(THOUGHT_TOOL_ID)))
        yield `messages.${i}: an assistant turn must be returned with its thinking blocks`;
      continue;
    }
    const [before, said] = String(thought.signature).split('.');
    if (!said) yield `messages.${i}: Invalid \`signature\` in \`thinking\` block`;
    if (before !== conversationBefore(request, i))
      yield `messages.${i}: this thinking block is bound to a different conversation`;
    if (said !== saidIn(blocks)) yield `messages.${i}: an assistant turn with thinking blocks cannot be modified`;
  }
}
