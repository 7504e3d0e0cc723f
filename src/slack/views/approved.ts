import type { KnownBlock, ModalView } from '@slack/web-api';
import type { OwnerRequest } from '../../feedback/approved/follow-up.ts';
import type { ListedAnswer } from '../../feedback/approved/status.ts';
import type { Rule } from '../../policies/types.ts';
import { spellDay } from '../../support/dates.ts';
import { answerBlocks, ruleLine } from './answer-form.ts';
import type { Message } from './blocks.ts';
import { actions, button, confirmation, modal, note, section, titled } from './blocks.ts';

export const WHY_LOOK = {
  overtaken: 'Its document has changed, so the bot uses the document again. Retire this answer?',
  in_documents: 'A document now says the same. Retire this answer?',
  contested: 'A document has new words on this question. Does this answer still hold?',
  old: 'It is six months old. Does it still hold?',
};

export const stateOfAnswer = ({ status, approvedOn, expires = '' }: ListedAnswer): string =>
  ({
    live: `In use, approved on ${spellDay(approvedOn)}`,
    overtaken: 'Not in use',
    expired: `Ended on ${spellDay(expires)}`,
    retired: 'Retired',
  })[status];

/** `changes` are the replaced sentences that have changed, with what stands in their place. */
export function approvedAnswerView(
  answer: ListedAnswer,
  changes: { rule: Rule; now?: Rule }[],
  newRules: Rule[],
): ModalView {
  const { id, needsLook, retired, replaces } = answer;
  const comesBack = replaces.length > changes.length ? ' The text that it still replaces is used again.' : '';
  const confirm = confirmation(
    'Retire this answer',
    `The bot stops giving it.${comesBack} You can restore it.`,
    'Retire',
  );
  const changed = changes.flatMap(({ rule, now }) =>
    titled(now ? 'The document now says' : 'The document no longer says', ruleLine(now ?? rule)),
  );
  return modal('Approved answer', [
    section(needsLook ? `*${WHY_LOOK[needsLook]}*` : `*${stateOfAnswer(answer)}*`),
    ...answerBlocks(answer),
    ...changed,
    ...newRules.slice(0, 3).flatMap((rule) => titled('A document now says', ruleLine(rule))),
    actions(
      ...(needsLook && needsLook !== 'overtaken' ? [button('It still holds', 'confirm_answer', id)] : []),
      button('Edit', 'edit_answer', id),
      retired
        ? button('Restore', 'restore_answer', id)
        : button('Retire', 'retire_answer', id, { style: 'danger', confirm }),
    ),
    note(id),
  ]);
}

/** For a document's owner, who may not be in a restricted answer's audience. */
export function updateRequest({ answer, rules, isRestricted }: OwnerRequest): Message {
  const text = rules.length
    ? 'Reviewers have approved an answer that corrects a policy of yours. Please update the document.'
    : 'Reviewers have approved an answer that no policy gives yet. Please add it to one.';
  const details: KnownBlock[] = isRestricted
    ? [note(`It is restricted, so ask the reviewers for ${answer.id}.`)]
    : [...answerBlocks({ ...answer, wordings: [], replaces: rules }), note('Until then, I give the approved answer.')];
  return { text, blocks: [section(text), ...details] };
}
