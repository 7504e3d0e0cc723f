import type { Json } from '../types.ts';

/** Every object in a piece of JSON, outermost first. */
export function objectsIn(value: unknown, found: Json[] = []): Json[] {
  if (typeof value !== 'object' || value === null) return found;
  if (!Array.isArray(value)) found.push(value);
  for (const inner of Object.values(value)) objectsIn(inner, found);
  return found;
}

/** The blocks that a container or carousel holds. */
export const childrenOf = (block: Json): Json[] =>
  (block.type === 'carousel' ? block.elements : block.child_blocks) ?? [];

export const allBlocks = (blocks: Json[] = []): Json[] =>
  blocks.flatMap((block) => [block, ...allBlocks(childrenOf(block))]);

/** The elements of one block that a person can act on. */
export function controlsOf(block: Json): Json[] {
  const listed = ['actions', 'context_actions'].includes(block.type) ? block.elements : block.actions;
  const cells = block.type === 'data_table' ? block.rows.flat().map((cell: Json) => cell.element) : [];
  return [...(listed ?? []), ...cells, block.element, block.accessory].filter((e) => e && e.type !== 'image');
}

export const optionsOf = (element: Json): Json[] =>
  element.options ?? element.option_groups?.flatMap((group: Json) => group.options) ?? [];

/** Slack makes up the ids that an app leaves out. */
export function withIds(blocks: Json[], nextId: (prefix: string) => string): Json[] {
  const copy = structuredClone(blocks);
  for (const block of allBlocks(copy)) {
    block.block_id ??= nextId('b');
    for (const control of controlsOf(block)) control.action_id ??= nextId('a');
  }
  return copy;
}
