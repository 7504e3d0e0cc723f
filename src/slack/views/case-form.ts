import type { KnownBlock, ModalView } from '@slack/types';
import * as z from 'zod';
import type { CaseForm } from '../../feedback/case-form.ts';
import { FormErrors } from '../../feedback/errors.ts';
import type { Library } from '../../policies/library.ts';
import type { Shelf } from '../../policies/shelf.ts';
import { ANYONE } from '../../policies/types.ts';
import { fingerprint } from '../../support/ids.ts';
import { unique, uniqueBy } from '../../support/lists.ts';
import { wordingKey } from '../../support/text.ts';
import {
  actions,
  button,
  confirmation,
  field,
  LIMITS,
  linesIn,
  modal,
  note,
  option,
  plain,
  select,
  textBox,
} from './blocks.ts';
import { countryOptions, NOT_SET, workerTypeOptions } from './home.ts';

const MOST_IN_MENU = 600;

/** What a case form is for. It travels in the modal, so it holds ids only. */
export const purposeSchema = z.discriminatedUnion('for', [
  z.object({ for: z.literal('item'), id: z.int(), revision: z.int(), isFlag: z.boolean() }),
  z.object({ for: z.literal('proposal'), runId: z.string().optional() }),
  z.object({ for: z.literal('edit'), id: z.string(), version: z.int() }),
]);
export type Purpose = z.output<typeof purposeSchema>;

/** A document's id can be longer than an option's value may be. */
const optionValue = (id: string) => (id.length > 75 || id === NOT_SET ? fingerprint(id) : id);

/** A menu takes a hundred documents to a group, and Slack searches it as one types. A view holds only so many. */
function sourceBlocks(shelf: Shelf, form: CaseForm): KnownBlock[] {
  const found = shelf.search([{ text: `${form.question} ${form.correction}`, weight: 1 }], ANYONE).hits;
  const all = shelf.documents;
  const likely = [...all.filter(({ id }) => id === form.source), ...found.map(({ document }) => document)];
  const documents = uniqueBy([...likely, ...all], ({ id }) => id);
  const options = [
    option("None: the policies don't say", NOT_SET),
    ...documents.slice(0, MOST_IN_MENU).map(({ id, title }) => option(title, optionValue(id))),
  ];
  const option_groups = Array.from({ length: Math.ceil(options.length / LIMITS.options) }, (_, group) => ({
    label: plain(group ? 'More documents' : 'The likeliest first'),
    options: options.slice(group * LIMITS.options, (group + 1) * LIMITS.options),
  }));
  const initial_option = options.find(({ value }) => form.source && value === optionValue(form.source));
  const isWhole = documents.length <= MOST_IN_MENU;
  const menu = { type: 'static_select', option_groups, initial_option, placeholder: plain('Type to search') } as const;
  return [
    field('source', 'The document that answers it', menu, { optional: !isWhole }),
    ...(isWhole ? [] : [field('sourceTitle', 'Or words from its title', textBox('', false), { optional: true })]),
  ];
}

function documentTitled(shelf: Shelf, words: string): string {
  const wanted = wordingKey(words);
  const found = shelf.documents.filter(({ id, title }) => wordingKey(`${title} ${id}`).includes(wanted));
  const exact = found.filter(({ id, title }) => [id, title].map(wordingKey).includes(wanted));
  const [id, ...others] = unique((exact.length ? exact : found).map((document) => document.id));
  if (id && !others.length) return id;
  const some = [id, ...others].slice(0, 3).join(', ');
  throw new FormErrors({
    sourceTitle: id ? `Several match, such as ${some}. Type one of these.` : 'No title has these words.',
  });
}

export function caseFormView(library: Library, shelf: Shelf, form: CaseForm, purpose: Purpose): ModalView {
  const optional = true;
  const blocks: KnownBlock[] = [
    field('question', 'The question, in general terms', textBox(form.question), {
      hint: "Leave out names and personal details. Put a private question in your own words: the team's weekly report quotes this.",
    }),
    ...sourceBlocks(shelf, form),
    field('mustSay', 'A right answer must say', textBox(form.mustSay.join('\n')), {
      optional,
      hint: "One short fact a line, in the policy's words. Put OR between two ways to say it.",
    }),
    field('mustNotSay', 'It must not say', textBox(form.mustNotSay.join('\n')), { optional, hint: 'One a line.' }),
    field(
      'country',
      'Asked by someone in',
      select('country', countryOptions(library, 'Any country', form.country), form.country ?? NOT_SET),
    ),
    field(
      'workerType',
      'Who is',
      select('workerType', workerTypeOptions(library, 'Any worker type', form.workerType), form.workerType ?? NOT_SET),
    ),
  ];
  if (purpose.for === 'item' && purpose.isFlag) {
    blocks.push(
      field('correction', 'The correction for the thread', textBox(form.correction), {
        optional,
        hint: 'Posted under the wrong answer once reviewers agree.',
      }),
    );
  }
  if (purpose.for === 'edit') {
    const confirm = confirmation(
      'Retire this case',
      'It will no longer be run. You can restore it under Cases.',
      'Retire',
    );
    blocks.push(
      actions(button('Retire this case', 'retire_case', purpose.id, { style: 'danger', confirm })),
      note(`Case ${purpose.id.replace(/[<>&]/g, '')}`),
    );
  }
  return modal(purpose.for === 'edit' ? 'Edit the case' : 'Write the case', blocks, {
    id: 'case',
    submit: 'Save',
    about: purpose,
  });
}

export function readCaseForm(shelf: Shelf, values: Record<string, string | undefined>): CaseForm {
  const chosen = (name: string) => (values[name] === NOT_SET ? undefined : values[name]);
  const title = values.sourceTitle?.trim();
  if (!title && !values.source) throw new FormErrors({ source: 'Choose a document, or None.' });
  return {
    question: values.question ?? '',
    source: title
      ? documentTitled(shelf, title)
      : (shelf.documents.find(({ id }) => optionValue(id) === chosen('source'))?.id ?? chosen('source')),
    country: chosen('country'),
    workerType: chosen('workerType'),
    mustSay: linesIn(values.mustSay),
    mustNotSay: linesIn(values.mustNotSay),
    correction: values.correction ?? '',
  };
}
