import type { ModalView } from '@slack/types';
import type { Phrasebook } from '../../agent/languages/phrasebook.ts';
import type { PhraseName } from '../../agent/languages/phrases.ts';
import type { Notice } from '../../feedback/notices.ts';
import type { Digest } from '../../feedback/queue.ts';
import { type FlagStatus, REASONS, type Signal } from '../../feedback/signals.ts';
import type { PolicyDocument } from '../../policies/types.ts';
import type { RunText } from '../../runs/run.ts';
import { ago } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { clip, count } from '../../support/text.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import type { Message } from './blocks.ts';
import { actions, button, field, modal, note, option, section, textBox, verbatim } from './blocks.ts';
import { escapeText, link } from './text.ts';

const RECEIPTS: Record<FlagStatus, PhraseName> = {
  queued: 'flagQueued',
  needs_share: 'flagNeedsShare',
  counted: 'flagCounted',
  reviewed: 'flagReviewed',
  none: 'gapShared',
};

const voteButtons = (phrases: Phrasebook, vote?: Signal) =>
  vote
    ? [
        ...(vote.reason || vote.text ? [] : [button(phrases.say('addReasonButton'), 'add_reason', vote.run_id)]),
        button(phrases.say('takeBackButton'), 'withdraw_vote', vote.run_id),
      ]
    : [];

export function flagReceipt(status: FlagStatus, phrases: Phrasebook, vote?: Signal): Message {
  const text = escapeText(phrases.say(RECEIPTS[status]));
  return { text, blocks: [section(text), ...(vote ? [actions(...voteButtons(phrases, vote))] : [])] };
}

export const commentOf = ({ reason, text }: Pick<Signal, 'reason' | 'text'>): string =>
  [reason && REASONS[reason], text].filter(Boolean).join(': ');

/** Changes whenever there is something in the flags that an earlier preview did not show. */
export const previewMark = (flags: Signal[]): string =>
  fingerprint(JSON.stringify(flags.map(commentOf).filter(Boolean)));

export function sharePrompt(
  { runId, text: run, flags, vote }: { runId: string; text: RunText; flags: Signal[]; vote?: Signal },
  phrases: Phrasebook,
): Message {
  const text = escapeText(phrases.say('shareOffer'));
  const scope = phrases.scope(profileAsSubject(run.profile));
  const lines = [
    ...run.history.map(({ question }) => phrases.say('shareEarlier', { question })),
    phrases.say('shareQuestion', { question: run.question }),
    ...flags
      .map(commentOf)
      .filter(Boolean)
      .map((comment) => phrases.say('shareFeedback', { comment })),
  ];
  const also = [phrases.say('shareAlso'), scope && phrases.say('shareScope', { scope })];
  const share = button(phrases.say('shareButton'), 'share', `${runId} ${previewMark(flags)}`, { style: 'primary' });
  return {
    text,
    blocks: [
      section(text),
      ...verbatim(lines.join('\n')),
      note(escapeText(also.join(' ').trim())),
      actions(share, ...voteButtons(phrases, vote)),
    ],
  };
}

const FINDINGS = {
  right: 'They checked it against the policy and found that it was right.',
  duplicate:
    'The same problem had been reported already, so until it is settled please check that answer with a person.',
  gap: 'They found that the policy is missing or unclear, and it is now on their list of gaps.',
};

export function findingText({ finding, question }: Notice & { type: 'finding' }): string {
  const about = question ? `"${clip(question, 150)}"` : 'a question';
  return escapeText(
    finding === 'fixed'
      ? `The answer you flagged to ${about} is fixed, and a test now keeps it that way. Thank you.`
      : `Reviewers looked at the answer you flagged to ${about}. ${FINDINGS[finding]} Thank you.`,
  );
}

export function reasonForm(runId: string): ModalView {
  const options = Object.entries(REASONS).map(([value, label]) => option(label, value));
  const blocks = [
    field('reason', 'What was wrong?', { type: 'radio_buttons', options }, { optional: true }),
    field('comment', 'What should it have said?', textBox(), {
      optional: true,
      hint: 'Reviewers see this without your name.',
    }),
  ];
  return modal('Tell reviewers more', blocks, { id: 'reason', submit: 'Send', about: runId });
}

export function correctionMessage(correction?: string, source?: Pick<PolicyDocument, 'title' | 'url'>): Message {
  const text = "Reviewers have confirmed that my answer here was wrong. Please don't rely on it.";
  return {
    text: escapeText(`${text} ${correction ?? ''}`.trim()),
    blocks: [
      section(`*Correction.* ${text}`),
      ...verbatim(correction ?? ''),
      ...(source ? [note(`Source: ${link(source.url, source.title)}`)] : []),
    ],
  };
}

/** For the review channel. Undefined when nothing waits. */
export function digestText({ size, oldestAt, recalls, answers }: Digest, now: number): string | undefined {
  const lines = [
    size > 0 && `${count(size, 'item')} to review, the oldest from ${ago(oldestAt ?? now, now)}`,
    recalls > 0 && `${count(recalls, 'changed rule')} that people could be told about`,
    answers > 0 && `${count(answers, 'approved answer')} to keep or retire`,
  ].filter(Boolean);
  return lines.length ? `Waiting in my Home tab: ${lines.join('; ')}.` : undefined;
}
