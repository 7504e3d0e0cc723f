import type { KnownBlock } from '@slack/types';
import * as z from 'zod';
import type { Viewer } from '../../conversations/visibility.ts';
import type { ListedAnswer } from '../../feedback/approved/status.ts';
import { answersFor } from '../../feedback/approved/status.ts';
import type { AuditEntry } from '../../feedback/audit.ts';
import { actionOf, blindAuditLog, OPERATOR } from '../../feedback/audit.ts';
import { likedAnswers, questionOfCandidate } from '../../feedback/card.ts';
import { casesFor, type ListedCase } from '../../feedback/cases.ts';
import { GAP_DAYS, gapsSince } from '../../feedback/gaps.ts';
import type { NextStep } from '../../feedback/queue.ts';
import { queueFor } from '../../feedback/queue.ts';
import type { Recall } from '../../feedback/recalls/recalls.ts';
import { recallsFor } from '../../feedback/recalls/recalls.ts';
import { reviewerAgreement } from '../../feedback/review.ts';
import type { Candidate, ReviewContext, Reviewer } from '../../feedback/types.ts';
import { addedTerms } from '../../policies/company-terms.ts';
import { spellRule } from '../../policies/rules.ts';
import { ago, DAY_MS, wallClock } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { clip, count, oneLine, percent } from '../../support/text.ts';
import { stateOfAnswer, WHY_LOOK } from './approved.ts';
import { actions, button, divider, header, note, quoted, section } from './blocks.ts';
import { recallHeadline } from './recall.ts';
import { escapeText } from './text.ts';

const PAGE_SIZE = 10;

const TABS = {
  todo: 'To review',
  disputed: 'Disputed',
  waiting: 'With others',
  answers: 'Approved answers',
  cases: 'Cases',
  gaps: 'Gaps',
  liked: 'Liked answers',
  words: 'Glossary',
  files: 'Skipped files',
  activity: 'Activity',
};

const EMPTY_QUEUES = {
  todo: 'Nothing is waiting for you.',
  disputed: 'Nothing is in dispute.',
  waiting: 'Nothing that you reviewed is waiting for a second reviewer.',
};

export const placeSchema = z.object({
  tab: z.enum(Object.keys(TABS) as (keyof typeof TABS)[]).catch('todo'),
  page: z.int().min(0).catch(0),
});
export type HomePlace = z.output<typeof placeSchema>;

/** A tab's rows are drawn only for the page on show. */
interface Listing {
  size: number;
  draw(start: number): KnownBlock[];
  empty: string;
}

const listing = <Item>(items: Item[], row: (item: Item) => KnownBlock, empty: string): Listing => ({
  size: items.length,
  draw: (start) => items.slice(start, start + PAGE_SIZE).map(row),
  empty,
});

const line = (text: string) => escapeText(clip(oneLine(text), 200));

const STEPS: Partial<Record<NextStep, string>> = {
  write: 'needs the right answer written',
  approve: 'has a fix for you to approve',
  alone: 'no second reviewer has come, so you may settle it',
};

function candidateRow(
  { db, now }: ReviewContext,
  { candidate, step }: { candidate: Candidate; step: NextStep },
): KnownBlock {
  const facts = [
    {
      flag: `Flagged by ${count(candidate.flags, 'person', 'people')}`,
      proposal: `A proposed ${candidate.draft?.answer ? 'answer' : 'case'}`,
      disagreement: 'Found while answering',
    }[candidate.kind],
    ago(candidate.opened_at, now()),
    candidate.mends && 'flagged again, though a case covers it',
    STEPS[step],
  ];
  return section(
    `*${line(questionOfCandidate(db, candidate))}*\n${facts.filter(Boolean).join(' · ')}`,
    button('Review', 'open_card', String(candidate.id)),
  );
}

const answerRow = (answer: ListedAnswer): KnownBlock =>
  section(
    `*${line(answer.question)}*\n${line(answer.answer)}\n${answer.needsLook ? `⚠️ ${WHY_LOOK[answer.needsLook]}` : stateOfAnswer(answer)}`,
    button('Open', 'open_answer', answer.id),
  );

function recallRow(recall: Recall): KnownBlock {
  const { before, after } = recall;
  const lines = [
    before[0] && `Was: ${line(before[0])}`,
    `Now: ${after ? line(spellRule(after.rule)) : 'no longer in the policies'}`,
  ];
  return section(
    [`*${recallHeadline(recall)}*`, ...lines].filter(Boolean).join('\n'),
    button('See the message', 'open_recall', String(recall.id)),
  );
}

function caseRow({ case: item, retired, stale, version }: ListedCase): KnownBlock {
  const state = retired
    ? 'Retired'
    : stale
      ? `⚠️ Stale: ${line(stale)}`
      : item.promoted
        ? 'From review'
        : version
          ? 'Edited here'
          : 'From the files';
  return section(
    `*${line(item.q) || item.id}*\n${state}`,
    retired ? button('Restore', 'restore_case', item.id) : button(stale ? 'Mend' : 'Edit', 'edit_case', item.id),
  );
}

function activityRow(entry: AuditEntry, timeZone?: string): KnownBlock {
  const unnamed = entry.actor === OPERATOR ? 'The operator' : 'Someone';
  const actor = /^[UW][A-Z0-9]+$/.test(entry.actor) ? `<@${entry.actor}>` : unnamed;
  return note(`${wallClock(entry.at, timeZone)} · ${actor} ${actionOf(entry)} ${line(entry.subject)}`);
}

function listingFor(
  review: ReviewContext,
  viewer: Viewer,
  tab: Exclude<HomePlace['tab'], keyof typeof EMPTY_QUEUES>,
): Listing {
  const { db, now, library, timeZone } = review;
  switch (tab) {
    case 'answers':
      return listing(
        answersFor(review, viewer),
        answerRow,
        'No approved answers yet. Write one from a flag or a gap, or from nothing.',
      );
    case 'cases':
      return listing(casesFor(review, viewer), caseRow, 'No cases yet. Review a flagged answer, or write one.');
    case 'gaps': {
      const { topics, withheld } = gapsSince(db, viewer, now() - GAP_DAYS * DAY_MS);
      const rows = topics.map(({ topic, count: times, examples, latestRun }) =>
        section(
          `*${line(topic)}* · asked ${count(times, 'time')}\n${quoted(examples.map(oneLine).join('\n'))}`,
          button('Answer it', 'new_answer', latestRun),
        ),
      );
      return listing(
        withheld ? [...rows, section(`${count(withheld, 'private question')}, counted only`)] : rows,
        (row) => row,
        `The policies covered every question of the last ${GAP_DAYS} days.`,
      );
    }
    case 'liked':
      return listing(
        likedAnswers(db, viewer),
        ({ id, text }) => section(`*${line(text.question)}*`, button('Make a case', 'new_case', id)),
        'No public answer has a 👍 yet.',
      );
    case 'words':
      return listing(
        addedTerms(db),
        (term) => section(line(term.replace('=>', '→')), button('Remove', 'forget_word', fingerprint(term))),
        'Words that you teach search from a card appear here.',
      );
    case 'files':
      return listing(
        library.skippedFor(viewer.audiences),
        ({ path, reason }) => section(`*${line(path)}* is not being used, because ${line(reason)}.`),
        'Every policy file is being used.',
      );
    case 'activity':
      return listing(blindAuditLog(db, 500), (entry) => activityRow(entry, timeZone), 'No decisions yet.');
  }
}

export function reviewBlocks(review: ReviewContext, reviewer: Reviewer, { tab, page }: HomePlace): KnownBlock[] {
  const items = queueFor(review, reviewer);
  const rowsOf = (some: typeof items.todo) => some.map((item) => () => candidateRow(review, item));
  const queue = {
    todo: [
      ...recallsFor(review.db, reviewer.viewer).map((recall) => () => recallRow(recall)),
      ...answersFor(review, reviewer.viewer).flatMap((answer) => (answer.needsLook ? [() => answerRow(answer)] : [])),
      ...rowsOf(items.todo),
    ],
    disputed: rowsOf(items.disputed),
    waiting: rowsOf(items.waiting),
  };
  const list =
    tab === 'todo' || tab === 'disputed' || tab === 'waiting'
      ? listing(queue[tab], (draw) => draw(), EMPTY_QUEUES[tab])
      : listingFor(review, reviewer.viewer, tab);
  const lastPage = Math.max(0, Math.ceil(list.size / PAGE_SIZE) - 1);
  const current = Math.min(page, lastPage);
  const go = (label: string, id: string, place: HomePlace, primary = false) =>
    button(label, `go#${id}`, JSON.stringify(place), primary ? { style: 'primary' } : {});
  const sizes: Record<string, number> = {
    todo: queue.todo.length,
    disputed: queue.disputed.length,
    waiting: queue.waiting.length,
    files: review.library.skippedFor(reviewer.viewer.audiences).length,
  };
  const tabs = placeSchema.shape.tab
    .unwrap()
    .options.map((name) =>
      go(`${TABS[name]}${sizes[name] ? ` (${sizes[name]})` : ''}`, name, { tab: name, page: 0 }, name === tab),
    );
  const paging = [
    ...(current > 0 ? [go('Previous', 'previous', { tab, page: current - 1 })] : []),
    ...(current < lastPage ? [go('Next', 'next', { tab, page: current + 1 })] : []),
  ];
  const { pairs, agreement, kappa } = reviewerAgreement(review.db);
  const facts = [
    lastPage > 0 && `Page ${current + 1} of ${lastPage + 1}`,

    pairs > 0 &&
      `Reviewers agreed on ${percent(agreement)} of ${count(pairs, 'item')}${kappa === null ? '' : ` (kappa ${kappa.toFixed(2)})`}`,
  ].filter(Boolean);
  return [
    header('Review'),
    actions(...tabs),
    ...(list.size ? list.draw(current * PAGE_SIZE) : [section(list.empty)]),
    actions(...paging, button('Write an answer', 'new_answer'), button('Write a case', 'new_case')),
    ...(facts.length ? [note(facts.join(' · '))] : []),
    divider,
  ];
}
