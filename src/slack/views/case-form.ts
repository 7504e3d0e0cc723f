import type { KnownBlock, ModalView } from '@slack/types';
import * as z from 'zod';
import type { CaseForm } from '../../feedback/case-form.ts';
import type { Library } from '../../policies/library.ts';
import type { Shelf } from '../../policies/shelf.ts';
import { ANYONE } from '../../policies/types.ts';
import { fingerprint } from '../../support/ids.ts';
import { uniqueBy } from '../../support/lists.ts';
import { actions, button, confirmation, field, modal, note, option, select, textBox } from './blocks.ts';
import { countryOptions, NOT_SET, workerTypeOptions } from './home.ts';

/** What a case form is for. It travels in the modal, so it holds ids only. */
export const purposeSchema = z.discriminatedUnion('for', [
  z.object({ for: z.literal('flag'), id: z.int() }),
  z.object({ for: z.literal('proposal'), runId: z.string().optional() }),
  z.object({ for: z.literal('edit'), id: z.string(), version: z.int() }),
]);
export type Purpose = z.output<typeof purposeSchema>;

/** A document's id can be longer than an option's value may be. */
const optionValue = (id: string) => (id.length > 75 || id === NOT_SET ? fingerprint(id) : id);

export function caseFormView(library: Library, shelf: Shelf, form: CaseForm, purpose: Purpose): ModalView {
  // A menu holds a hundred documents, so the likeliest come first.
  const likely = shelf
    .search([{ text: `${form.question} ${form.correction}`, weight: 1 }], ANYONE, 200)
    .hits.map(({ document }) => document);
  const documents = uniqueBy(
    [...shelf.documents.filter(({ id }) => id === form.source), ...likely, ...shelf.documents],
    ({ id }) => id,
  );
  const sources = [
    option("None: the policies don't say", NOT_SET),
    ...documents.slice(0, 99).map(({ id, title }) => option(title, optionValue(id))),
  ];
  const optional = true;
  const blocks: KnownBlock[] = [
    field('question', 'The question, in general terms', textBox(form.question), {
      hint: "Leave out names and personal details. Put a private question in your own words: the team's weekly report quotes this.",
    }),
    field('source', 'The document that answers it', select('source', sources, form.source && optionValue(form.source))),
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
  if (purpose.for === 'flag') {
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
  const lines = (name: string) =>
    (values[name] ?? '')
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  return {
    question: values.question ?? '',
    source: shelf.documents.find(({ id }) => optionValue(id) === chosen('source'))?.id ?? chosen('source'),
    country: chosen('country'),
    workerType: chosen('workerType'),
    mustSay: lines('mustSay'),
    mustNotSay: lines('mustNotSay'),
    correction: values.correction ?? '',
  };
}
