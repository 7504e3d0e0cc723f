import type { KnownBlock } from '@slack/types';
import * as z from 'zod';
import type { Viewer } from '../../conversations/visibility.ts';
import type { AuditEntry } from '../../feedback/audit.ts';
import { actionOf, blindAuditLog } from '../../feedback/audit.ts';
import { likedAnswers, questionOfCandidate } from '../../feedback/card.ts';
import { casesFor, type ListedCase } from '../../feedback/cases.ts';
import { GAP_DAYS, gapsSince } from '../../feedback/gaps.ts';
import { queueFor, reviewerAgreement } from '../../feedback/review.ts';
import type { Candidate, ReviewContext, Reviewer } from '../../feedback/types.ts';
import { addedTerms } from '../../policies/company-terms.ts';
import { ago, DAY_MS, wallClock } from '../../support/dates.ts';
import { fingerprint } from '../../support/ids.ts';
import { clip, count, oneLine, percent } from '../../support/text.ts';
import { actions, button, divider, header, note, quoted, section } from './blocks.ts';
import { escapeText } from './text.ts';

const PAGE_SIZE = 10;

const TABS = {
  todo: 'To review',
  disputed: 'Disputed',
  waiting: 'With others',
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

function candidateRow({ db, now }: ReviewContext, candidate: Candidate): KnownBlock {
  const facts = [
    candidate.kind === 'proposal' ? 'A proposed case' : `Flagged by ${count(candidate.flags, 'person', 'people')}`,
    ago(candidate.opened_at, now()),
    candidate.case_id && 'flagged again, though a case covers it',
    candidate.status === 'needs_case' && 'agreed, and needs its case written',
  ];
  return section(
    `*${line(questionOfCandidate(db, candidate))}*\n${facts.filter(Boolean).join(' · ')}`,
    button('Review', 'open_card', String(candidate.id)),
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
  const actor = /^[UW][A-Z0-9]+$/.test(entry.actor) ? `<@${entry.actor}>` : 'Someone';
  return note(`${wallClock(entry.at, timeZone)} · ${actor} ${actionOf(entry)} ${line(entry.subject)}`);
}

function listingFor(
  review: ReviewContext,
  viewer: Viewer,
  tab: Exclude<HomePlace['tab'], keyof typeof EMPTY_QUEUES>,
): Listing {
  const { db, now, library, timeZone } = review;
  switch (tab) {
    case 'cases':
      return listing(casesFor(review, viewer), caseRow, 'No cases yet. Review a flagged answer, or write one.');
    case 'gaps': {
      const { topics, withheld } = gapsSince(db, viewer, now() - GAP_DAYS * DAY_MS);
      const rows = topics.map(
        ({ topic, count: times, examples }) =>
          `*${line(topic)}* · asked ${count(times, 'time')}\n${quoted(examples.map(oneLine).join('\n'))}`,
      );
      return listing(
        withheld ? [...rows, `${count(withheld, 'private question')}, counted only`] : rows,
        (row) => section(row),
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
  const queue = queueFor(review.db, reviewer);
  const list =
    tab === 'todo' || tab === 'disputed' || tab === 'waiting'
      ? listing(queue[tab], (candidate) => candidateRow(review, candidate), EMPTY_QUEUES[tab])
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
    actions(...paging, button('Write a case', 'new_case')),
    ...(facts.length ? [note(facts.join(' · '))] : []),
    divider,
  ];
}
