import type { KnownBlock, ModalView } from '@slack/types';
import { describeScope } from '../../agent/languages/phrasebook.ts';
import type { Answer } from '../../agent/types.ts';
import type { Case } from '../../evals/cases/schema.ts';
import type { Card, Comment } from '../../feedback/card.ts';
import { type Review, verdictsFor } from '../../feedback/review.ts';
import type { Candidate } from '../../feedback/types.ts';
import { VERDICTS } from '../../feedback/types.ts';
import { withoutTables } from '../../policies/sentences.ts';
import type { FullRun } from '../../runs/run.ts';
import { clip, count } from '../../support/text.ts';
import { describeSpan } from '../../traces/describe.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import { sourceLine } from './answer.ts';
import { actions, button, divider, field, modal, note, option, quoted, section, textBox, verbatim } from './blocks.ts';
import { commentOf } from './notices.ts';
import { escapeText } from './text.ts';

const titled = (title: string, text: string) => [section(`*${title}*`), ...verbatim(clip(withoutTables(text), 5000))];

function commentBlocks(comment: Comment): KnownBlock[] {
  const { support } = comment;
  const mark = support?.found
    ? `✅ The policies back this: ${escapeText(`${support.passage.document.title} · ${support.passage.section}`)}`
    : '⚠️ Unsupported: I found nothing in the policies that says this.';
  return [...verbatim(clip(commentOf(comment), 1500)), ...(support ? [note(mark)] : [])];
}

function passageBlocks(passage: Card['passages'][number], index: number): KnownBlock[] {
  const { now } = passage;
  const since =
    now === 'same'
      ? note('The policy still says this.')
      : now === 'gone'
        ? note('⚠️ This passage is no longer in force.')
        : section(`⚠️ *It now says*\n${quoted(now.text, 1200)}`);
  return [section(`*[${index + 1}] ${sourceLine(passage)}*\n${quoted(passage.passage, 1200)}`), since];
}

export function caseBlocks(item: Case): KnownBlock[] {
  const scope = describeScope(profileAsSubject({ country: item.country, workerType: item.worker_type }));
  const lines = [
    `Question: ${item.q}`,
    scope && `For: ${scope}`,
    `Source: ${item.must_cite.join(', ') || "none, since the policies don't say"}`,
    ...item.must_contain.map((phrasings) => `Must say: ${phrasings.join(' OR ')}`),
    ...item.must_not_contain.map((phrase) => `Must not say: ${phrase}`),
  ];
  return verbatim(lines.filter(Boolean).join('\n'));
}

function runBlocks(run: FullRun, { candidate, comments, passages, runs }: Card): KnownBlock[] {
  const { question, history, answer } = run.text;
  const scope = describeScope(profileAsSubject(run.text.profile));
  const facts = [
    `Flagged by ${count(candidate.flags, 'person', 'people')}`,
    runs.length > 1 && `asked ${runs.length} times`,
    scope && `answered for ${scope}`,
    candidate.case_id && `covered by ${candidate.case_id}`,
  ];
  return [
    ...(history.length
      ? titled(
          'Earlier in the thread',
          history.map((turn) => `Q: ${turn.question}\nA: ${clip(turn.answer, 300)}`).join('\n'),
        )
      : []),
    ...titled('Question', question),
    note(escapeText(facts.filter(Boolean).join(' · '))),
    ...titled('Answer', answer.text),
    ...passages.slice(0, 4).flatMap(passageBlocks),
    ...(comments.length ? [section('*What people said*'), ...comments.flatMap(commentBlocks)] : []),
    note(
      escapeText(clip(run.spans.map((span) => `${span.step}. ${span.tool}: ${describeSpan(span)}`).join('\n'), 1000)),
    ),
    actions(button('Teach search a word', 'teach_word', String(candidate.id))),
  ];
}

/** Other reviewers' verdicts are shown only once they disagree. */
export function cardView(card: Card, reviews: Review[]): ModalView {
  const { candidate, runs } = card;
  const options = verdictsFor(candidate).map((verdict) => option(VERDICTS[verdict], verdict));
  const dispute = reviews.map(({ verdict }) => `• ${VERDICTS[verdict]}`).join('\n');
  const blocks = [
    ...(runs[0] ? runBlocks(runs[0], card) : []),
    ...(candidate.kind === 'proposal' && candidate.draft
      ? [section('*A reviewer proposes this case*'), ...caseBlocks(candidate.draft.case)]
      : []),
    divider,
    ...(candidate.status === 'disputed'
      ? [section(`*Reviewers disagree*\n${dispute}\nIt is settled when two give the same verdict.`)]
      : []),
    field('verdict', 'Your verdict', { type: 'radio_buttons', options }),
  ];
  return modal(`Review #${candidate.id}`, blocks, { id: 'verdict', submit: 'Submit', about: candidate.id });
}

export function outcomeView({ status, kind, case_id }: Candidate, added?: Case): ModalView {
  const text = {
    open: 'Saved. It now waits for a second reviewer, who will not see your verdict.',
    disputed:
      'Another reviewer sees it differently, so it is now under Disputed. It is settled when two of you give the same verdict.',
    needs_case: 'Agreed. Its case has yet to be written.',
    promoted: `Agreed. The case ${case_id} is in the suite from its next run${kind === 'flag' ? ', and the thread has been corrected' : ''}. You can change it under Cases.`,
    closed: 'Settled, and off the queue.',
    withdrawn: 'This item has been withdrawn.',
  }[status];
  return modal('Thank you', [...verbatim(text), ...(status === 'promoted' && added ? caseBlocks(added) : [])]);
}

export const teachView = (candidateId: number): ModalView =>
  modal(
    'Teach search a word',
    [
      field('say', 'When people say', textBox('', false), { hint: 'Such as: bike scheme' }),
      field('means', 'The policy calls it', textBox('', false), {
        hint: 'Such as: cycle to work. Put commas between several.',
      }),
    ],
    { id: 'teach', submit: 'Add and ask again', about: candidateId },
  );

export const newAnswerView = (answer?: Answer): ModalView =>
  modal(
    'Word added',
    answer
      ? [
          ...titled('The answer now', answer.text),
          ...answer.citations.slice(0, 4).map((citation, index) => note(`[${index + 1}] ${sourceLine(citation)}`)),
        ]
      : [section('Asking again…')],
  );
