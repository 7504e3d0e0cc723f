import type { KnownBlock } from '@slack/types';
import { type Answer, type Citation, withoutMarkers } from '../../agent/types.ts';
import { withoutTables } from '../../policies/sentences.ts';
import type { FullRun } from '../../runs/runs.ts';
import { clip } from '../../support/text.ts';
import type { SlackSettings } from '../context.ts';
import { actions, button, note, plain, quoted } from './blocks.ts';
import { escapeText, link, safeMarkdown, splitText } from './text.ts';

const MARKDOWN_CHARS = 8000;
const NOTIFICATION_CHARS = 2500;

/** Who takes an owner's questions in Slack. A sensitive one never goes to the catch-all. */
export function routeTo({ owner, outcome }: Answer, { owners }: SlackSettings): string | undefined {
  const named = Object.entries(owners).find(
    ([name]) => name !== 'default' && owner.toLowerCase().includes(name.toLowerCase()),
  );
  const ownId = /\b[UWCG](?=[A-Z]*\d)[A-Z0-9]{6,}\b/.exec(owner)?.[0];
  return named?.[1] ?? ownId ?? (outcome === 'handed_over' ? undefined : owners.default);
}

export const sourceLine = ({ url, title, section }: Citation): string =>
  `${link(url, title)}${section === title ? '' : ` · ${escapeText(clip(section.replace(`${title}, `, ''), 200))}`}`;

function controls({ id, privacy, text: { answer } }: FullRun): KnownBlock[] {
  const vote = (label: string, kind: string) => ({ text: plain(label), value: `${kind} ${id}` });
  const isPrivateGap = answer.outcome === 'not_covered' && privacy === 'private';
  return [
    {
      type: 'context_actions',
      elements: [
        {
          type: 'feedback_buttons',
          action_id: 'vote',
          positive_button: vote('Helpful', 'up'),
          negative_button: vote('Not right', 'down'),
        },
      ],
    },
    actions(
      button('Ask a person', 'ask_person', id),
      ...(isPrivateGap ? [button('Report this gap', 'offer_share', id)] : []),
    ),
  ];
}

export function answerMessage(run: FullRun, repeatQuestion: boolean): { text: string; blocks: KnownBlock[] } {
  const { question, answer } = run.text;
  const sources = answer.citations.map((citation, index) =>
    note(`[${index + 1}] ${sourceLine(citation)}${answer.quoted ? '' : `\n${quoted(citation.quote)}`}`),
  );
  return {
    text: escapeText(
      splitText(withoutTables(withoutMarkers(answer.text)).replace(/^> /gm, ''), NOTIFICATION_CHARS)[0] ?? '',
    ),
    blocks: [
      ...(repeatQuestion ? [note(`You asked: ${escapeText(clip(question, 500))}`)] : []),
      ...splitText(safeMarkdown(answer.text), MARKDOWN_CHARS).map((text): KnownBlock => ({ type: 'markdown', text })),
      ...sources,
      ...(answer.notes.length ? [note(escapeText(answer.notes.join(' ')))] : []),
      ...controls(run),
    ],
  };
}
