import type { KnownBlock, ModalView } from '@slack/types';
import { describeScope } from '../../agent/languages/phrasebook.ts';
import type { Answer } from '../../agent/types.ts';
import type { Case } from '../../evals/cases/schema.ts';
import { isWaiting } from '../../feedback/candidates.ts';
import type { Card, Comment } from '../../feedback/card.ts';
import type { NextStep, Review } from '../../feedback/queue.ts';
import { verdictsFor } from '../../feedback/review.ts';
import type { Candidate, DraftCase } from '../../feedback/types.ts';
import { VERDICTS } from '../../feedback/types.ts';
import type { Rule } from '../../policies/types.ts';
import type { FullRun } from '../../runs/run.ts';
import { uniqueBy } from '../../support/lists.ts';
import { clip, count, oneLine, wordingKey } from '../../support/text.ts';
import { describeSpan } from '../../traces/describe.ts';
import { profileAsSubject } from '../../understanding/reading.ts';
import { answerNowBlocks, sourceLine } from './answer.ts';
import { answerBlocks, ruleLine } from './answer-form.ts';
import {
  actions,
  button,
  divider,
  field,
  LIMITS,
  modal,
  note,
  option,
  quoted,
  section,
  select,
  textBox,
  titled,
  verbatim,
} from './blocks.ts';
import { NOT_SET } from './home.ts';
import { commentOf } from './notices.ts';
import { escapeText } from './text.ts';

const OTHER_QUESTIONS = 15;
const RULES_SHOWN = 10;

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

/** Flags are grouped by their answer, so a reviewer can take out a question that is another problem. */
function otherQuestionBlocks({ id }: Candidate, runs: FullRun[]): KnownBlock[] {
  const others = uniqueBy(runs, ({ text }) => wordingKey(text.question)).slice(1);
  const rows = others.slice(0, OTHER_QUESTIONS).map((run) => {
    const scope = describeScope(profileAsSubject(run.text.profile));
    const words = `Also asked${scope && `, for ${scope}`}: ${clip(oneLine(run.text.question), 300)}`;
    return section(escapeText(words), button('Another problem', 'split_off', `${id} ${run.id}`));
  });
  return others.length > rows.length
    ? [...rows, note(`And in ${count(others.length - rows.length, 'more way')}.`)]
    : rows;
}

function draftBlocks({ case: item, correction, answer, replacesAnswer }: DraftCase): KnownBlock[] {
  if (!answer) return [...caseBlocks(item), ...(correction ? titled('The correction', correction) : [])];
  return [
    ...answerBlocks(answer),
    ...(replacesAnswer ? titled('This is an edit. Until now it said', replacesAnswer) : []),
  ];
}

const changeButton = (candidate: Candidate) =>
  button('Change it', candidate.draft?.answer ? 'change_answer' : 'write_case', JSON.stringify({ id: candidate.id }));

function runBlocks(run: FullRun, { candidate, comments, passages, runs }: Card): KnownBlock[] {
  const { question, history, answer } = run.text;
  const scope = describeScope(profileAsSubject(run.text.profile));
  const facts = [
    `Flagged by ${count(candidate.flags, 'person', 'people')}`,
    runs.length > 1 && `asked ${runs.length} times`,
    scope && `answered for ${scope}`,
    candidate.mends && 'a test case asks this already',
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
    ...otherQuestionBlocks(candidate, runs),
    ...titled('Answer', answer.text),
    ...passages.slice(0, 4).flatMap(passageBlocks),
    ...(comments.length ? [section('*What people said*'), ...comments.flatMap(commentBlocks)] : []),
    note(
      escapeText(clip(run.spans.map((span) => `${span.step}. ${span.tool}: ${describeSpan(span)}`).join('\n'), 1000)),
    ),
    actions(button('Teach search a word', 'teach_word', String(candidate.id))),
  ];
}

const disagreementBlocks = (rules: Rule[]): KnownBlock[] => [
  section('*These disagree.* Until one is changed, employees are given both and told to ask.'),
  ...verbatim(rules.slice(0, RULES_SHOWN).map(ruleLine).join('\n\n')),
  section(
    'Ask their owners to change one, or write the answer and tick the wrong sentence. This item then goes by itself.',
    button('Write an answer', 'new_answer'),
  ),
];

/** Other reviewers' verdicts are shown only once they disagree. */
export function cardView(card: Card, reviews: Review[], step: NextStep): ModalView {
  const { candidate, runs } = card;
  const options = verdictsFor(candidate).map((verdict) => option(VERDICTS[verdict], verdict));
  const dispute = reviews.map(({ verdict }) => `• ${VERDICTS[verdict]}`).join('\n');
  const blocks = [
    ...(runs[0] ? runBlocks(runs[0], card) : []),
    ...(candidate.disagreement ? disagreementBlocks(candidate.disagreement) : []),
    ...(candidate.kind === 'proposal' && candidate.draft
      ? [
          section(`*This ${candidate.draft.answer ? 'answer' : 'case'} is proposed*`),
          ...draftBlocks(candidate.draft),
          actions(changeButton(candidate)),
        ]
      : []),
    divider,
    ...(candidate.status === 'disputed'
      ? [section(`*Reviewers disagree*\n${dispute}\nIt is settled when two give the same verdict.`)]
      : []),
    ...(step === 'alone'
      ? [
          ...(candidate.kind === 'flag' && candidate.draft
            ? [section('*Your fix*'), ...draftBlocks(candidate.draft)]
            : []),
          section(
            'No second reviewer has come in three working days. You can let your verdict stand. It is marked as yours alone.',
            button('Settle it alone', 'settle_alone', String(candidate.id)),
          ),
        ]
      : []),
    field('verdict', 'Your verdict', { type: 'radio_buttons', options }),
  ];
  return modal(`Review #${candidate.id}`, blocks, {
    id: 'verdict',
    submit: 'Submit',
    about: { id: candidate.id, revision: candidate.revision },
  });
}

/** Shown only once the reviewer has given their own verdict. */
export function approvalView(candidate: Candidate): ModalView {
  const { id, revision, draft } = candidate;
  const what = draft?.answer
    ? 'Employees will be given this, word for word.'
    : 'This joins the tests, and its correction is posted.';
  const blocks = [
    section(`*Another reviewer wrote this fix.* ${what}`),
    ...(draft ? draftBlocks(draft) : []),
    actions(changeButton(candidate)),
  ];
  return modal('Approve the fix', blocks, { id: 'approve_fix', submit: 'Approve', about: { id, revision } });
}

export function mergeView(id: number, targets: { candidate: Candidate; question: string }[]): ModalView {
  const options = targets
    .slice(0, LIMITS.options - 1)
    .map(({ candidate, question }) =>
      option(`#${candidate.id}${isWaiting(candidate) ? '' : ' (mended)'} ${oneLine(question)}`, String(candidate.id)),
    );
  const choice = field(
    'target',
    'Which item is the same problem?',
    select('target', [...options, option('None of these: just close it', NOT_SET)]),
    {
      hint: "Its flags join that item, and its threads get that item's correction.",
    },
  );
  return modal('A duplicate', [choice], { id: 'merge', submit: 'Merge', about: id });
}

interface Effects {
  added?: Case;
  /** Those who should update a document. */
  owners: { owner: string; isReachable: boolean }[];
  recall: KnownBlock[];
}

export function outcomeView({ status, kind, draft, verdict }: Candidate, effects?: Effects): ModalView {
  const result = draft?.answer ? 'The bot gives this answer from now on' : 'The case is in the suite from its next run';
  const text = {
    open:
      kind === 'flag'
        ? 'Saved. It now waits for a second reviewer, who will not see your verdict.'
        : 'Saved. It now waits for a second reviewer.',
    disputed:
      'Another reviewer sees it differently, so it is now under Disputed. It is settled when two of you give the same verdict.',
    needs_case: 'Saved. It now waits for another reviewer to approve the fix.',
    promoted: `Agreed. ${result}${kind === 'flag' ? ', and the thread has been corrected' : ''}. You can change it under ${draft?.answer ? 'Approved answers' : 'Cases'}.`,
    closed: `Settled, and off the queue.${verdict === 'gap' ? ' You can write an answer to it under Gaps.' : ''}`,
    withdrawn: 'This item has been withdrawn.',
  }[status];
  const asks = (effects?.owners ?? []).map(({ owner, isReachable }) =>
    isReachable
      ? `I am asking ${owner} to update the policy.`
      : `Please ask ${owner} to update the policy. I have no way to reach them in Slack.`,
  );
  return modal('Thank you', [
    ...verbatim([text, ...asks].join('\n')),
    ...(effects?.added ? caseBlocks(effects.added) : []),
    ...(effects?.recall ?? []),
  ]);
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
  modal('Word added', answer ? answerNowBlocks('The answer now', answer) : [section('Asking again…')]);
