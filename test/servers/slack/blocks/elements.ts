import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../types.ts';
import type { Checker } from './checker.ts';
import { optionsOf } from './walk.ts';

const SELECTS = ['static', 'external', 'users', 'conversations', 'channels'].map((source) => `${source}_select`);
const MULTI_SELECTS = SELECTS.map((type) => `multi_${type}`);
const CHOICES = [...SELECTS, 'checkboxes', 'radio_buttons', 'datepicker', 'timepicker'];
const TEXT_INPUTS = ['plain_text_input', 'number_input', 'email_text_input', 'url_text_input', 'rich_text_input'];

const ALLOWED: Record<string, string[]> = {
  actions: [...CHOICES, 'button', 'overflow', 'datetimepicker'],
  section: [...CHOICES, ...MULTI_SELECTS, 'button', 'overflow', 'image'],
  input: [...CHOICES, ...MULTI_SELECTS, ...TEXT_INPUTS, 'datetimepicker', 'file_input'],
  context_actions: ['feedback_buttons', 'icon_button'],
  context: ['image'],
  card: ['button'],
  data_table: ['button'],
};
const MAX_OPTIONS: Record<string, number> = {
  static_select: 100,
  multi_static_select: 100,
  checkboxes: 10,
  radio_buttons: 10,
  overflow: 5,
};

export function checkElement(element: Json, check: Checker, blockType: string): void {
  check.must(ALLOWED[blockType]?.includes(element.type), `${element.type} is not allowed in a ${blockType} block`);
  check.string(element, 'action_id?', 255);
  check.plain(element, 'placeholder?', 150);
  check.object(element, 'confirm?', (confirm, check) => {
    check.plain(confirm, 'title?', 100);
    check.text(confirm, 'text', 300);
    check.plain(confirm, 'confirm?', 30);
    check.plain(confirm, 'deny?', 30);
  });
  if (element.type === 'button' || element.type === 'icon_button') checkButton(element, check);
  if (element.type === 'image') checkImage(element, check);
  if (element.type === 'plain_text_input') checkTextInput(element, check);
  if (element.type in MAX_OPTIONS) checkOptions(element, check);
  if (element.type !== 'feedback_buttons') return;
  for (const side of ['positive_button', 'negative_button'])
    check.object(element, side, (button, check) => checkButton(button, check, 'value'));
}

export function checkImage(image: Json, check: Checker): void {
  check.string(image, 'alt_text', 2000);
  check.string(image, image.slack_file ? 'image_url?' : 'image_url', 3000);
  check.plain(image, 'title?', 2000);
}

function checkButton(button: Json, check: Checker, value = 'value?'): void {
  check.plain(button, 'text', 75);
  check.string(button, value, 2000);
  check.string(button, 'url?', 3000);
  check.string(button, 'accessibility_label?', 75);
  check.must(button.url === undefined || URL.canParse(button.url), 'url must be a full URL');
  check.must([undefined, 'primary', 'danger'].includes(button.style), 'style must be primary or danger');
}

function checkTextInput({ initial_value = '', min_length = 0, max_length = 3000 }: Json, check: Checker): void {
  check.must(max_length >= 1 && max_length <= 3000, 'max_length must be from 1 to 3000');
  check.must(min_length <= max_length, 'min_length must not exceed max_length');
  check.must(
    typeof initial_value === 'string' && initial_value.length <= max_length,
    `initial_value must be a string of at most ${max_length} characters`,
  );
}

function checkOptions(element: Json, check: Checker): void {
  const types = ['checkboxes', 'radio_buttons'].includes(element.type) ? undefined : ['plain_text'];
  const checkOption = (option: Json, check: Checker) => {
    check.text(option, 'text', 75, types);
    check.text(option, 'description?', 75, types);
    check.string(option, 'value', 75);
  };
  check.list(element, element.option_groups ? 'options?' : 'options', MAX_OPTIONS[element.type]!, checkOption);
  check.list(element, 'option_groups?', 100, (group, check) => {
    check.plain(group, 'label', 75);
    check.list(group, 'options', 100, checkOption);
  });
  const options = optionsOf(element);
  const values = options.map((option) => option.value);
  check.unique(values, 'option value');
  const checkInitial = (initial: Json, check: Checker) => {
    const listed = options.some((option) => isDeepStrictEqual(option, initial));
    check.must(listed, 'must exactly match one of the options');
  };
  check.object(element, 'initial_option?', checkInitial);
  check.list(element, 'initial_options?', 100, checkInitial);
}
