import type { Json } from '../types.ts';
import { Checker } from './checker.ts';
import { checkChart, checkRichText, checkTable } from './data.ts';
import { checkElement, checkImage } from './elements.ts';
import { allBlocks, controlsOf, objectsIn } from './walk.ts';

export type Surface = 'message' | 'home' | 'modal';

export const TOO_LONG = 'msg_blocks_too_long';
const MAX_MESSAGE_TEXT = 13_200;
const MAX_MARKDOWN = 12_000;
/** Nothing shows that views take these, so they are treated as refused there. */
const MESSAGE_ONLY = ['markdown', 'table', 'data_table', 'data_visualization', 'context_actions'];

const elementOf = (block: Json) => (element: Json, check: Checker) => checkElement(element, check, block.type);

const RULES: Record<string, (block: Json, check: Checker) => void> = {
  divider: () => {},
  header: (block, check) => check.plain(block, 'text', 150),
  markdown: (block, check) => check.string(block, 'text'),
  alert: (block, check) => check.text(block, 'text', 3000),
  actions: (block, check) => check.list(block, 'elements', 25, elementOf(block)),
  context_actions: (block, check) => check.list(block, 'elements', 5, elementOf(block)),
  carousel: (block, check) => check.list(block, 'elements', 10, checkBlock),
  image: checkImage,
  rich_text: checkRichText,
  table: checkTable,
  data_table: checkTable,
  data_visualization: checkChart,
  section(block, check) {
    check.text(block, block.fields ? 'text?' : 'text', 3000);
    check.list(block, 'fields?', 10, (field, check) => check.textObject(field, 2000));
    check.object(block, 'accessory?', elementOf(block));
  },
  context(block, check) {
    check.list(block, 'elements', 10, (element, check) =>
      element.type === 'image' ? checkImage(element, check) : check.textObject(element, 3000),
    );
  },
  input(block, check) {
    check.plain(block, 'label', 2000);
    check.plain(block, 'hint?', 2000);
    check.object(block, 'element', elementOf(block));
  },
  card(block, check) {
    check.must(block.hero_image ?? block.title ?? block.actions ?? block.body, 'a card must not be empty');
    check.text(block, 'title?', 150);
    check.text(block, 'subtitle?', 150);
    check.text(block, 'body?', 200);
    check.list(block, 'actions?', Infinity, elementOf(block));
  },
  container(block, check) {
    check.plain(block, block.rich_text_title ? 'title?' : 'title', 150);
    check.text(block, 'subtitle?', 150);
    check.list(block, 'child_blocks', 10, checkBlock);
  },
};

function checkBlock(block: Json, check: Checker): void {
  const rule = RULES[block.type];
  check.must(rule, `unsupported type: ${block.type}`);
  rule?.(block, check);
  check.string(block, 'block_id?', 255);
  const actionIds = controlsOf(block).map((control) => control.action_id);
  check.unique(actionIds, 'action_id');
}

const textLength = (parts: Json[]) =>
  parts.reduce((sum, part) => sum + (typeof part.text === 'string' ? part.text.length : 0), 0);

function checkTogether(blocks: Json[], surface: Surface, refusedTypes: Iterable<string>, check: Checker): void {
  const parts = objectsIn(blocks);
  const ofType = (type: string) => parts.filter((part) => part.type === type);
  for (const type of [...refusedTypes, ...(surface === 'message' ? [] : MESSAGE_ONLY)])
    check.must(ofType(type).length === 0, `unsupported type: ${type}`);
  const blockIds = allBlocks(blocks).map((block) => block.block_id);
  check.unique(blockIds, 'block_id');
  check.must(ofType('table').length <= 1, 'only_one_table_allowed');
  check.must(parts.filter((part) => part.focus_on_load).length <= 1, 'only one element may have focus_on_load');
  if (surface !== 'message') return;
  check.must(
    textLength(ofType('markdown')) <= MAX_MARKDOWN,
    `${TOO_LONG}: over ${MAX_MARKDOWN} characters of markdown`,
  );
  check.must(textLength(parts) <= MAX_MESSAGE_TEXT, `${TOO_LONG}: over ${MAX_MESSAGE_TEXT} characters in all`);
}

/** Why Slack would refuse these blocks; empty when it would take them. */
export function blockProblems(blocks: unknown, surface: Surface, refusedTypes: Iterable<string> = []): string[] {
  if (!Array.isArray(blocks)) return ['must be an array [json-pointer:/blocks]'];
  if (blocks.length === 0) return [];
  const check = new Checker();
  try {
    // Through JSON, so that undefined fields are absent, as they are on the wire.
    const sent = JSON.parse(JSON.stringify(blocks));
    check.list({ blocks: sent }, 'blocks', surface === 'message' ? 50 : 100, checkBlock);
    checkTogether(sent, surface, refusedTypes, check.at('blocks'));
  } catch (error) {
    check.must(false, `malformed blocks: ${error}`);
  }
  return check.problems;
}

export function viewProblems(given: unknown, refusedTypes: Iterable<string> = []): string[] {
  const view = given as Json | undefined;
  if (view?.type !== 'home' && view?.type !== 'modal') return ['must be home or modal [json-pointer:/view/type]'];
  const check = new Checker('/view', blockProblems(view.blocks, view.type, refusedTypes));
  if (view.private_metadata !== '') check.string(view, 'private_metadata?', 3000);
  if (view.callback_id !== '') check.string(view, 'callback_id?', 255);
  if (view.type === 'home') {
    for (const key of ['title', 'submit', 'close']) check.must(!view[key], `invalid additional property: ${key}`);
  } else {
    const hasInput = objectsIn(view.blocks).some((block) => block.type === 'input');
    check.plain(view, 'title', 24);
    check.plain(view, hasInput ? 'submit' : 'submit?', 24);
    check.plain(view, 'close?', 24);
  }
  return check.problems;
}
