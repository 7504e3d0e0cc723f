import type { KnownBlock, ModalView } from '@slack/types';
import { describeScope } from '../../agent/citations.ts';
import { subjectOf } from '../../feedback/card.ts';
import { type FlagStatus, REASONS, type Signal } from '../../feedback/signals.ts';
import type { PolicyDocument } from '../../policies/types.ts';
import type { RunText } from '../../runs/runs.ts';
import { fingerprint } from '../../support/ids.ts';
import { actions, button, field, modal, note, option, section, textBox, verbatim } from './blocks.ts';
import { escapeText, link } from './text.ts';

type Message = { text: string; blocks: KnownBlock[] };

const RECEIPTS: Record<FlagStatus, string> = {
  queued: "Thanks. Reviewers will check this answer, without your name. If it's wrong, I'll post the correction here.",
  needs_share:
    "Thanks. This conversation is private, so reviewers see it only if the person who asked shares it. I've asked them.",
  counted: "Thanks. I've counted your flag, but I'm not sending this one for review.",
  reviewed: "Thanks. Reviewers have looked at this answer already. I've counted your flag.",
  none: 'Thanks. Reviewers will see this among the gaps in the policies, without your name.',
};

const voteButtons = (vote?: Signal) =>
  vote
    ? [
        ...(vote.reason || vote.text ? [] : [button('Add a reason', 'add_reason', vote.run_id)]),
        button('Take it back', 'withdraw_vote', vote.run_id),
      ]
    : [];

export function flagReceipt(status: FlagStatus, vote?: Signal): Message {
  const text = RECEIPTS[status];
  return { text, blocks: [section(text), ...(vote ? [actions(...voteButtons(vote))] : [])] };
}

export const commentOf = ({ reason, text }: Pick<Signal, 'reason' | 'text'>): string =>
  [reason && REASONS[reason], text].filter(Boolean).join(': ');

/** Changes whenever there is something in the flags that an earlier preview did not show. */
export const previewMark = (flags: Signal[]): string =>
  fingerprint(JSON.stringify(flags.map(commentOf).filter(Boolean)));

export function sharePrompt(runId: string, run: RunText, flags: Signal[], vote?: Signal): Message {
  const text =
    'This conversation is private, so reviewers have seen none of it. If you share it, they get this, without your name:';
  const scope = describeScope(subjectOf(run));
  const lines = [
    ...run.history.map(({ question }) => `Earlier question: ${question}`),
    `Your question: ${run.question}`,
    ...flags
      .map(commentOf)
      .filter(Boolean)
      .map((comment) => `Feedback: ${comment}`),
  ];
  return {
    text,
    blocks: [
      section(text),
      ...verbatim(lines.join('\n')),
      note(
        escapeText(
          `They also get my ${run.history.length ? 'answers' : 'answer'} in that conversation, with the sources and searches${scope && `, and that I used the rules for ${scope}`}.`,
        ),
      ),
      actions(button('Share', 'share', `${runId} ${previewMark(flags)}`, { style: 'primary' }), ...voteButtons(vote)),
    ],
  };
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

export function correctionMessage(correction?: string, source?: PolicyDocument): Message {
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

export function handedQuestion(asker: string, question: string): Message {
  const text = 'Someone would like a person to answer a policy question.';
  return {
    text,
    blocks: [
      section(`<@${asker}> would like a person to answer this. Please reply to them directly.`),
      ...verbatim(question),
    ],
  };
}

export const askPersonForm = (runId: string, owner: string, question: string): ModalView =>
  modal(
    'Ask a person',
    [
      field('question', 'Your message', textBox(question), {
        hint: `This goes to ${owner}, with your name and nothing else.`,
      }),
    ],
    {
      id: 'ask_person',
      submit: 'Send',
      about: runId,
    },
  );
