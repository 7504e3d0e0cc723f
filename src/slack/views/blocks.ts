import type {
  ActionsBlockElement,
  Button,
  InputBlock,
  KnownBlock,
  ModalView,
  PlainTextElement,
  PlainTextOption,
  SectionBlock,
  StaticSelect,
} from '@slack/types';
import { withoutTables } from '../../policies/sentences.ts';
import { clip } from '../../support/text.ts';
import { defuse, escapeText, splitText } from './text.ts';

/** `text` is for notifications, and is escaped already. */
export interface Message {
  text: string;
  blocks: KnownBlock[];
}

export const LIMITS = {
  sectionText: 3000,
  header: 150,
  label: 75,
  options: 100,
  confirmText: 300,
  inputText: 3000,
  modalTitle: 24,
  /** Below Slack's 50 blocks, and its 12,000 characters of Markdown. */
  messageBlocks: 45,
  messageChars: 11_000,
  chartPoints: 20,
};

/** Text that Slack shows as it is. */
export const plain = (text: string, limit = LIMITS.sectionText): PlainTextElement => ({
  type: 'plain_text',
  text: clip(defuse(text), limit) || ' ',
  emoji: false,
});

/** The caller escapes what is not its own. */
export const mrkdwn = (text: string) =>
  ({ type: 'mrkdwn', text: clip(text, LIMITS.sectionText), verbatim: true }) as const;

export const header = (text: string): KnownBlock => ({ type: 'header', text: plain(text, LIMITS.header) });
export const section = (text: string, accessory?: SectionBlock['accessory']): KnownBlock => ({
  type: 'section',
  text: mrkdwn(text),
  accessory,
});
export const note = (text: string): KnownBlock => ({ type: 'context', elements: [mrkdwn(text)] });
export const divider: KnownBlock = { type: 'divider' };
export const actions = (...elements: ActionsBlockElement[]): KnownBlock => ({ type: 'actions', elements });

/** Someone's words, in full and free of formatting. */
export const verbatim = (text: string): KnownBlock[] =>
  splitText(defuse(text), LIMITS.sectionText).map((piece) => ({ type: 'section', text: plain(piece) }));

export const titled = (title: string, text: string): KnownBlock[] => [
  section(`*${title}*`),
  ...verbatim(clip(withoutTables(text), 5000)),
];

/** A short quotation for mrkdwn. */
export const quoted = (text: string, limit = 500): string =>
  escapeText(clip(withoutTables(text).replace(/\n+/g, '\n'), limit)).replace(/^/gm, '> ');

export const button = (label: string, action_id: string, value?: string, more?: Partial<Button>): Button => ({
  type: 'button',
  text: plain(label, LIMITS.label),
  action_id,
  value,
  ...more,
});

export const confirmation = (title: string, text: string, yes: string): Button['confirm'] => ({
  title: plain(title),
  text: plain(text, LIMITS.confirmText),
  confirm: plain(yes),
  deny: plain('Cancel'),
});

export const option = (label: string, value: string): PlainTextOption => ({ text: plain(label, LIMITS.label), value });

export const select = (action_id: string, all: PlainTextOption[], chosen?: string): StaticSelect => {
  const options = all.slice(0, LIMITS.options);
  return { type: 'static_select', action_id, options, initial_option: options.find(({ value }) => value === chosen) };
};

export function multiSelect(all: PlainTextOption[], chosen: string[]): InputBlock['element'] {
  const options = all.slice(0, LIMITS.options);
  const initial = options.filter(({ value = '' }) => chosen.includes(value));
  return { type: 'multi_static_select', options, initial_options: initial.length ? initial : undefined };
}

/** A text box's lines, or the values chosen in a menu that takes several. */
export const linesIn = (value = ''): string[] =>
  value
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** The block and its element share one id, under which the submitted value comes back. */
export const field = (
  id: string,
  label: string,
  element: InputBlock['element'],
  more?: { hint?: string; optional?: boolean },
): KnownBlock => ({
  type: 'input',
  block_id: id,
  label: plain(label),
  element: { ...element, action_id: id },
  optional: more?.optional,
  hint: more?.hint ? plain(more.hint) : undefined,
});

export const textBox = (value = '', multiline = true, limit = LIMITS.inputText): InputBlock['element'] => ({
  type: 'plain_text_input',
  multiline,
  initial_value: clip(value, limit) || undefined,
  max_length: limit,
});

export const modal = (
  title: string,
  blocks: KnownBlock[],
  form?: { id: string; submit: string; about?: unknown },
): ModalView => ({
  type: 'modal',
  title: plain(title, LIMITS.modalTitle),
  close: plain(form ? 'Cancel' : 'Close'),
  blocks,
  ...(form && {
    callback_id: form.id,
    submit: plain(form.submit),
    private_metadata: JSON.stringify(form.about ?? null),
  }),
});

export const notice = (title: string, text: string): ModalView => modal(title, verbatim(text));
