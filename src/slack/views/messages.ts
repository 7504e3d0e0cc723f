import type { KnownBlock } from '@slack/types';
import { actions, button, LIMITS, note, verbatim } from './blocks.ts';

/** As few messages as Slack's limits allow. */
export function inMessages(blocks: KnownBlock[]): KnownBlock[][] {
  const messages: KnownBlock[][] = [];
  let room = 0;
  for (const block of blocks) {
    const size = JSON.stringify(block).length;
    if (size > room || messages.at(-1)?.length === LIMITS.messageBlocks) {
      messages.push([]);
      room = LIMITS.messageChars;
    }
    messages.at(-1)?.push(block);
    room -= size;
  }
  return messages;
}

function olderKindOf(block: KnownBlock): KnownBlock[] {
  if (block.type === 'markdown') return verbatim(block.text);
  if (block.type === 'data_visualization') {
    const points = block.chart.type === 'pie' ? block.chart.segments : (block.chart.series[0]?.data ?? []);
    return [note(`${block.title}: ${points.map(({ value }) => value).join(' → ')}`)];
  }
  if (block.type !== 'context_actions') return [block];
  return block.elements.flatMap((element) => {
    if (element.type !== 'feedback_buttons') return [];
    const sides = [element.positive_button, element.negative_button];
    return actions(...sides.map(({ text, value }, side) => button(text.text, `${element.action_id}#${side}`, value)));
  });
}

/** For a workspace that refuses the newer kinds of block: the same in older kinds, and failing that the text alone. */
export function plainer(blocks: KnownBlock[]): KnownBlock[] | undefined {
  const older = blocks.flatMap(olderKindOf);
  return older.some((block) => !blocks.includes(block)) ? older : undefined;
}
