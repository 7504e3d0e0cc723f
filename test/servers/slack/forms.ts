import { allBlocks, controlsOf, optionsOf } from './blocks/walk.ts';
import type { Json, View } from './types.ts';

/** Text, an option's value or label, several of those, or null to clear the input. */
export type Entry = string | string[] | null;

/** For each kind of element: the field of its state, and the field that holds its initial value. */
const FIELDS: Record<string, [string, string]> = {
  static_select: ['selected_option', 'initial_option'],
  radio_buttons: ['selected_option', 'initial_option'],
  overflow: ['selected_option', 'initial_option'],
  multi_static_select: ['selected_options', 'initial_options'],
  checkboxes: ['selected_options', 'initial_options'],
  datepicker: ['selected_date', 'initial_date'],
  timepicker: ['selected_time', 'initial_time'],
  users_select: ['selected_user', 'initial_user'],
  multi_users_select: ['selected_users', 'initial_users'],
  channels_select: ['selected_channel', 'initial_channel'],
  conversations_select: ['selected_conversation', 'initial_conversation'],
};
const fieldsOf = (element: Json) => FIELDS[element.type] ?? ['value', 'initial_value'];
const holdsState = (element: Json) => !/button$|^feedback_buttons$|^overflow$/.test(element.type);

export function stateFor(element: Json, entry: Entry): Json {
  const [field] = fieldsOf(element);
  const values = [entry || []].flat().map((value) => {
    if (!field.startsWith('selected_option')) return value;
    const options = optionsOf(element);
    const option = options.find((o) => o.value === value) ?? options.find((o) => o.text.text === value);
    if (!option) throw new Error(`${element.action_id} offers ${options.map((o) => o.value).join(', ')}, not ${value}`);
    return option;
  });
  return { type: element.type, [field]: field.endsWith('s') ? values : (values[0] ?? null) };
}

/** What the person put in an element, or else what it came with. */
export function currentValue(block: Json, element: Json, entered: View['state']['values'] = {}): any {
  const [field, initial] = fieldsOf(element);
  const state = entered[block.block_id]?.[element.action_id];
  return state ? state[field] : element[initial] || (field.endsWith('s') ? [] : null);
}

/** The `state` of a payload: every input and menu, touched or not. */
export function fullState({ blocks, state }: Json): View['state'] {
  const values: View['state']['values'] = {};
  for (const block of allBlocks(blocks))
    for (const element of controlsOf(block).filter(holdsState)) {
      const held = { type: element.type, [fieldsOf(element)[0]]: currentValue(block, element, state?.values) };
      values[block.block_id] = { ...values[block.block_id], [element.action_id]: held };
    }
  return { values };
}

export function enter(view: View, block: Json, element: Json, entry: Entry): void {
  if (!holdsState(element)) return;
  const { values } = view.state;
  values[block.block_id] = { ...values[block.block_id], [element.action_id]: stateFor(element, entry) };
}

/** Fills inputs named by block id or label. */
export function fill(view: View, entries: Record<string, Entry>): void {
  const inputs = allBlocks(view.blocks).filter((block) => block.type === 'input');
  for (const [name, entry] of Object.entries(entries)) {
    const block = inputs.find((input) => input.block_id === name || input.label.text === name);
    if (!block) throw new Error(`No input "${name}"; the modal has: ${inputs.map((i) => i.block_id).join(', ')}`);
    enter(view, block, block.element, entry);
  }
}

/** Slack's own client stops these before the app hears of them. */
export function formProblems(view: View): string[] {
  return allBlocks(view.blocks).flatMap((block) => {
    if (block.type !== 'input') return [];
    const { min_length = 0, max_length = 3000 } = block.element;
    const value = currentValue(block, block.element, view.state.values);
    if (value === null || value.length === 0) return block.optional ? [] : `${block.block_id} is required`;
    const fits = typeof value !== 'string' || (value.length >= min_length && value.length <= max_length);
    return fits ? [] : `${block.block_id} takes ${min_length} to ${max_length} characters`;
  });
}
