import type { KnownBlock, ModalView, PlainTextOption } from '@slack/web-api';
import * as z from 'zod';
import { describeScope } from '../../agent/languages/phrasebook.ts';
import { likenessOf, ruleId } from '../../conversations/likeness.ts';
import type { AnswerForm } from '../../feedback/approved/form.ts';
import { ANSWER_LIMITS, rulesOfDocument } from '../../feedback/approved/form.ts';
import { FormErrors } from '../../feedback/errors.ts';
import type { AnswerText } from '../../policies/approved/answers.ts';
import type { Library } from '../../policies/library.ts';
import { isAtOdds, spellRule } from '../../policies/rules.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Rule } from '../../policies/types.ts';
import type { Audiences, RunText } from '../../runs/run.ts';
import { spellDay } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { unique } from '../../support/lists.ts';
import { clip } from '../../support/text.ts';
import { answerNowBlocks } from './answer.ts';
import {
  actions,
  button,
  divider,
  field,
  linesIn,
  modal,
  multiSelect,
  note,
  option,
  section,
  textBox,
  titled,
  verbatim,
} from './blocks.ts';
import { countryOptions, NOT_SET, workerTypeOptions } from './home.ts';
import { escapeText } from './text.ts';

/** What the form is for. It travels in the modal, so it holds ids only. */
export const answerPurposeSchema = z.object({
  answerId: z.string(),
  /** The item in the queue that it is the fix for. */
  item: z.object({ id: z.int(), revision: z.int(), isFlag: z.boolean() }).optional(),
  /** Or a gap, or a reply to "Ask a person". */
  runId: z.string().optional(),
  replyId: z.int().optional(),
  /** Stands for the values whose result is on show. Submitting those saves them, and any others are tried first. */
  tried: z.string().optional(),
});

export type AnswerPurpose = z.output<typeof answerPurposeSchema>;

export interface AnswerFormState {
  form: AnswerForm;
  purpose: AnswerPurpose;
  isEdit: boolean;
  offered: Rule[];
  /** The audiences to choose from. */
  audiences: string[];
  find?: string;
  preview?: 'asking' | 'failed' | { text: AnswerText; tried: RunText; audiences: Audiences };
  /** What the last button does. */
  submit: string;
}

const SAME_MATTER = 0.4;

const ruleValue = (rule: Rule) => `${fingerprint(rule.doc)} ${ruleId(rule)}`;

export const ruleLine = (rule: Rule): string => `${rule.title} · ${rule.section}: “${clip(spellRule(rule), 600)}”`;

/** The very text that is published, with all that decides who gets it. */
export function answerBlocks(text: AnswerText): KnownBlock[] {
  const facts = [
    `For: ${describeScope(text) || 'everyone'}`,
    `Who may read it: ${text.audience.join(' or ') || (text.replaces.length ? 'anyone who may read what it replaces' : 'anyone')}`,
    text.expires && `Last day: ${spellDay(text.expires)}`,
    text.wordings.length && `Also asked as: ${text.wordings.join(' / ')}`,
    ...text.replaces.map((rule) => `Replaces ${ruleLine(rule)}`),
  ];
  return [
    ...titled('Question', text.question),
    ...titled('Answer', text.answer),
    ...verbatim(facts.filter(Boolean).join('\n')),
  ];
}

function previewBlocks({ preview, offered }: AnswerFormState): KnownBlock[] {
  if (!preview) return [];
  if (preview === 'asking') return [section('Asking the bot…'), divider];
  if (preview === 'failed') return [section("⚠️ I couldn't try it just now. Click Preview again."), divider];
  const { text, tried, audiences } = preview;
  const readers = audiences.map((names) => names.join(' or ')).join(' who are also ');
  const isUsed = tried.answer.citations.some(({ doc }) => doc === text.id);
  const ticked = text.replaces.map(ruleId);
  const isRival = (rule: Rule) =>
    !rule.header &&
    isAtOdds(rule, text.answer) &&
    likenessOf(`${text.question} ${text.answer}`, rule.text) >= SAME_MATTER;
  const atOdds = offered.flatMap((rule, index) => (!ticked.includes(ruleId(rule)) && isRival(rule) ? [index + 1] : []));
  const warnings = [
    !isUsed &&
      '⚠️ The bot did not use your answer for this question. Add a wording like it under *Other ways to ask it*.',
    atOdds.length > 0 &&
      `⚠️ Other figures are still in the policies, at number ${atOdds.join(', ')} below. Tick any that are wrong.`,
  ];
  return [
    ...titled('If someone asks', tried.question),
    ...answerNowBlocks('The bot will answer', tried.answer),
    note(
      escapeText(
        `It is for ${describeScope(text) || 'everyone'}${readers && `, and only ${readers} may read it`}. If you change anything below, you see the result again first.`,
      ),
    ),
    ...warnings.flatMap((warning) => (warning ? [section(warning)] : [])),
    divider,
  ];
}

function replacesBlocks({ form, offered, find }: AnswerFormState): KnownBlock[] {
  // A checkbox holds too few words to judge a sentence by.
  const options = offered.map((rule, index) => option(`${index + 1}. ${spellRule(rule)}`, ruleValue(rule)));
  const ticked = options.filter(({ value }) => form.replaces.some((rule) => ruleValue(rule) === value));
  const choices = [
    ...verbatim(offered.map((rule, index) => `${index + 1}. ${ruleLine(rule)}`).join('\n')),
    field(
      'replaces',
      'Which of these does it replace?',
      { type: 'checkboxes', options, initial_options: ticked.length ? ticked : undefined },
      {
        optional: true,
        hint: 'Tick only what is wrong. The bot stops using it for the people whom this answer is for.',
      },
    ),
  ];
  return [
    section('*What the policies say*'),
    ...(offered.length ? choices : [note('After Preview, the closest sentences are listed here.')]),
    field('find', 'Find another sentence', textBox(find, false), {
      optional: true,
      hint: 'Type a few of its words, in order.',
    }),
  ];
}

function limitBlocks(library: Library, { form, audiences }: AnswerFormState): KnownBlock[] {
  const limit = (id: 'countries' | 'workerTypes', label: string, options: PlainTextOption[]) => {
    const chosen = form[id]?.length === 0 ? [NOT_SET] : (form[id] ?? []);
    return field(id, label, multiSelect(options, chosen), {
      optional: true,
      hint: 'Left empty: the same people as the text that it replaces, or else everyone.',
    });
  };
  const readers = unique([...audiences, ...form.audience]).map((name) => option(name, name));
  return [
    limit('countries', 'For people in', countryOptions(library, 'Every country', ...(form.countries ?? []))),
    limit('workerTypes', 'Who are', workerTypeOptions(library, 'Every worker type', ...(form.workerTypes ?? []))),
    readers.length
      ? field('audience', 'Who may read it', multiSelect(readers, form.audience), {
          optional: true,
          hint: 'Left empty: anyone who may read what it replaces.',
        })
      : note('Everyone in the company may read it.'),
    field('expires', 'Its last day', { type: 'datepicker', initial_date: form.expires }, { optional: true }),
  ];
}

export function answerFormView(library: Library, state: AnswerFormState): ModalView {
  const { form, purpose, isEdit } = state;
  const item = JSON.stringify(purpose.item);
  const otherWays = [
    ...(isEdit ? [button('Write a separate answer', 'write_answer', item)] : []),
    button('Write only a test case', 'write_case', item),
  ];
  const blocks = [
    ...previewBlocks(state),
    field('question', 'The question, in general terms', textBox(form.question, true, ANSWER_LIMITS.question), {
      hint: 'Everyone who gets the answer sees this. Leave out names, and put a private question in your own words.',
    }),
    field('answer', 'The right answer', textBox(form.answer, true, ANSWER_LIMITS.answer), {
      hint: 'A few sentences that make sense by themselves, with no names.',
    }),
    ...replacesBlocks(state),
    ...limitBlocks(library, state),
    field('wordings', 'Other ways to ask it', textBox(form.wordings.join('\n')), {
      optional: true,
      hint: 'One a line.',
    }),
    ...(purpose.item?.isFlag
      ? [
          note('If the policy or a taught word has mended the answer already, a test case is enough.'),
          actions(...otherWays),
        ]
      : []),
  ];
  return modal(isEdit ? 'Edit the approved answer' : 'Write the answer', blocks, {
    id: 'answer',
    submit: state.submit,
    about: purpose,
  });
}

export function readAnswerForm(shelf: Shelf, id: string, values: Record<string, string | undefined>): AnswerForm {
  const limit = (name: string) => {
    const chosen = linesIn(values[name]);
    if (chosen.length > 1 && chosen.includes(NOT_SET))
      throw new FormErrors({ [name]: 'Choose everyone, or some: not both.' });
    return chosen.length ? chosen.filter((value) => value !== NOT_SET) : undefined;
  };
  const replaces = linesIn(values.replaces).map((value) => {
    const document = shelf.documents.find((known) => value.startsWith(fingerprint(known.id)));
    const rule = document && rulesOfDocument(shelf, document.id).find((known) => ruleValue(known) === value);
    if (!rule)
      throw new FormErrors({
        replaces: 'One of these has just changed in its document. Untick it, and click Preview.',
      });
    return rule;
  });
  return {
    id,
    question: values.question ?? '',
    answer: values.answer ?? '',
    wordings: linesIn(values.wordings),
    countries: limit('countries'),
    workerTypes: limit('workerTypes'),
    audience: linesIn(values.audience),
    expires: values.expires,
    replaces,
  };
}
