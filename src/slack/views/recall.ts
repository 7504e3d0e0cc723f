import type { KnownBlock, ModalView } from '@slack/web-api';
import type { Phrasebook } from '../../agent/languages/phrasebook.ts';
import { ENGLISH } from '../../agent/languages/phrasebook.ts';
import type { Recall, RecallTerms } from '../../feedback/recalls/recalls.ts';
import { spellRule } from '../../policies/rules.ts';
import { clip, count } from '../../support/text.ts';
import { sourceLine } from './answer.ts';
import type { Message } from './blocks.ts';
import { actions, button, confirmation, divider, modal, note, quoted, section } from './blocks.ts';
import { escapeText } from './text.ts';

const QUOTED_CHARS = 1500;

export const recallHeadline = ({ people, cause, before }: Recall): string =>
  `${count(people, 'person was', 'people were')} ${cause === 'wrong' && !before.length ? 'given the wrong answer' : 'told the old rule'}`;

export interface Told {
  before: string[];
  /** Their own, where the message does not come right under it. */
  question?: string;
  owner: string;
  phrases: Phrasebook;
}

export function recallMessage(
  { cause, after, scope }: RecallTerms,
  { before, question, owner, phrases }: Told,
): Message {
  const text = escapeText(phrases.say(cause === 'wrong' ? 'answerWasWrong' : 'ruleChanged'));
  const labelled = (label: string, words: string) => section(`*${escapeText(label)}*\n${quoted(words, QUOTED_CHARS)}`);
  const forWhom = phrases.scope(scope);
  const source = after?.approvedOn
    ? escapeText(phrases.say('approvedOn', { day: phrases.day(after.approvedOn) }))
    : after?.rule.title && sourceLine({ ...after.rule, url: after.url });
  const ending = after?.expires && escapeText(phrases.say('endsOn', { day: phrases.day(after.expires) }));
  return {
    text,
    blocks: [
      section(`*${text}*`),
      ...(question ? [note(escapeText(phrases.say('youAsked', { question: clip(question, 300) })))] : []),
      ...(before.length ? [labelled(phrases.say('toldBefore'), before.join('\n'))] : []),
      after
        ? labelled(phrases.say(forWhom ? 'holdsNowFor' : 'holdsNow', { scope: forWhom }), spellRule(after.rule))
        : section(escapeText(phrases.say('noLongerHolds', { owner }))),
      ...(source ? [note([source, ending].filter(Boolean).join(' · '))] : []),
    ],
  };
}

export function recallBlocks(recall: Recall, owner: string): KnownBlock[] {
  const { id, mark, people, before } = recall;
  return [
    section(`*${recallHeadline(recall)}.* Each would get this once, where they asked. You are not shown who they are.`),
    divider,
    ...recallMessage(recall, { before, owner, phrases: ENGLISH }).blocks,
    divider,
    actions(
      button(`Tell ${count(people, 'person', 'people')}`, 'send_recall', `${id} ${mark}`, { style: 'primary' }),
      button("Don't tell them", 'dismiss_recall', String(id), {
        confirm: confirmation("Don't tell them", 'This offer will not come back.', "Don't tell them"),
      }),
    ),
  ];
}

export const recallView = (recall: Recall, owner: string): ModalView =>
  modal('Tell people', recallBlocks(recall, owner));
