import type { KnownBlock } from '@slack/types';
import { type Phrasebook, phrasebookFor } from '../../agent/languages/phrasebook.ts';
import { type Answer, type Citation, withoutMarkers } from '../../agent/types.ts';
import { withoutTables } from '../../policies/sentences.ts';
import type { FullRun, RunText } from '../../runs/run.ts';
import { clip } from '../../support/text.ts';
import type { Profile } from '../../understanding/reading.ts';
import { actions, button, type Message, note, plain, quoted, section, titled } from './blocks.ts';
import { escapeText, link, safeMarkdown, splitText } from './text.ts';

const MARKDOWN_CHARS = 8000;
const NOTIFICATION_CHARS = 2500;

type Notes = (string | false | undefined)[];

export const phrasesOf = (text: Pick<RunText, 'language'> | undefined): Phrasebook =>
  phrasebookFor(text?.language ?? 'en');

export const sourceLine = ({ url, title, section }: Pick<Citation, 'url' | 'title' | 'section'>): string =>
  `${link(url, title)}${section === title ? '' : ` · ${escapeText(clip(section.replace(`${title}, `, ''), 200))}`}`;

/** Nobody in a crisis is asked whether the reply was helpful. */
export function controlsFor({ id, privacy, text }: FullRun, canReachOwner: boolean): KnownBlock[] {
  const { outcome, concern } = text.answer;
  const phrases = phrasesOf(text);
  const askPerson = button(phrases.say('askPersonButton'), 'ask_person', id);
  if (concern === 'crisis') return [];
  if (outcome === 'no_question') return canReachOwner ? [actions(askPerson)] : [];

  const vote = (label: string, kind: string) => ({ text: plain(label), value: `${kind} ${id}` });
  const isPrivateGap = outcome === 'not_covered' && privacy === 'private';
  const buttons = [
    ...(canReachOwner || !concern ? [askPerson] : []),
    ...(isPrivateGap ? [button(phrases.say('reportGapButton'), 'offer_share', id)] : []),
  ];
  return [
    {
      type: 'context_actions',
      elements: [
        {
          type: 'feedback_buttons',
          action_id: 'vote',
          positive_button: vote(phrases.say('helpfulButton'), 'up'),
          negative_button: vote(phrases.say('notRightButton'), 'down'),
        },
      ],
    },
    ...(buttons.length ? [actions(...buttons)] : []),
  ];
}

export const markdownMessage = (markdown: string): Message => ({
  text: escapeText(
    splitText(withoutTables(withoutMarkers(markdown)).replace(/^> /gm, ''), NOTIFICATION_CHARS)[0] ?? '',
  ),
  blocks: splitText(safeMarkdown(markdown), MARKDOWN_CHARS).map((text) => ({ type: 'markdown', text })),
});

/** An answer with its sources and notes, and no buttons. */
export function bareAnswer(answer: Answer, moreNotes: Notes = []): Message {
  const { text, blocks } = markdownMessage(answer.text);
  const warning = answer.warning ? `⚠️ ${escapeText(answer.warning)}` : '';
  // The text of an answer that only quotes has the words already, and an approved answer's question too.
  const sourceOf = (citation: Citation) => {
    if (!answer.quoted) return `${sourceLine(citation)}\n${quoted(citation.quote)}`;
    return citation.approved ? escapeText(citation.title) : sourceLine(citation);
  };
  const sources = answer.citations.map((citation, index) => note(`[${index + 1}] ${sourceOf(citation)}`));
  const lines = [[...answer.notes, ...moreNotes].filter(Boolean).join(' '), answer.helpLine ?? ''];
  const notes = lines.filter(Boolean).map((line) => note(escapeText(line)));
  return {
    text: `${warning} ${text}`.trim(),
    blocks: [...(warning ? [section(warning)] : []), ...blocks, ...sources, ...notes],
  };
}

export function answerMessage(
  { text: run }: FullRun,
  { repeatQuestion, notes, controls }: { repeatQuestion: boolean; notes: Notes; controls: KnownBlock[] },
): Message {
  const { text, blocks } = bareAnswer(run.answer, notes);
  const asked = phrasesOf(run).say('youAsked', { question: clip(run.question, 500) });
  const showsQuestion = repeatQuestion && run.answer.concern !== 'crisis';
  return { text, blocks: [...(showsQuestion ? [note(escapeText(asked))] : []), ...blocks, ...controls] };
}

/** For a modal, where a reviewer sees what the bot now answers. */
export const answerNowBlocks = (title: string, answer: Answer): KnownBlock[] => [
  ...titled(title, [answer.text, ...answer.notes].join('\n\n')),
  ...answer.citations.slice(0, 4).map((citation, index) => note(`[${index + 1}] ${sourceLine(citation)}`)),
];

export function offerToSave(profile: Profile, phrases: Phrasebook): Message {
  const text = escapeText(phrases.say('offerToSave', { facts: phrases.profile(profile) }));
  const value = JSON.stringify({ ...profile, language: phrases.language });
  return { text, blocks: [section(text, button(phrases.say('saveButton'), 'save_profile', value))] };
}
