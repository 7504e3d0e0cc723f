import type { Citation } from '../agent/types.ts';
import { today } from '../conversations/bot.ts';
import { mayView, type Viewer, viewRun } from '../conversations/visibility.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { FullRun } from '../runs/run.ts';
import { questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import { candidateById, runsOf } from './candidates.ts';
import { Refusal } from './errors.ts';
import { flagsOn, likedRuns, type Signal } from './signals.ts';
import type { Support } from './support.ts';
import { supportFor } from './support.ts';
import type { Candidate, ReviewContext } from './types.ts';

const LIKED_ANSWERS = 50;

export interface Comment extends Pick<Signal, 'kind' | 'reason' | 'text'> {
  /** Whether the policies back what it claims. Absent when it claims nothing that can be looked up. */
  support?: Support;
}

/** All that a reviewer needs to judge one candidate. It names nobody. */
export interface Card {
  candidate: Candidate;
  /** The flagged runs, oldest first. The first is the one shown. */
  runs: FullRun[];
  comments: Comment[];
  /** Each cited passage, with the text of its section today if that differs. */
  passages: (Citation & { now: 'same' | 'gone' | { text: string } })[];
}

export const shelfFor = (context: Pick<ReviewContext, 'library' | 'now' | 'timeZone'>, viewer: Viewer): Shelf =>
  context.library.shelf(viewer, today(context));

export function visibleCandidate(db: Database, id: number, viewer: Viewer): Candidate {
  const candidate = candidateById(db, id);
  if (
    candidate &&
    candidate.status !== 'withdrawn' &&
    mayView(viewer, { privacy: 'shared', audiences: candidate.audiences })
  )
    return candidate;
  throw new Refusal('This item has been withdrawn, or is about a document that you cannot read.');
}

export const visibleRuns = (db: Database, ids: string[], viewer: Viewer): FullRun[] =>
  ids.map((id) => viewRun(db, id, viewer)).filter((run): run is FullRun => !!run?.text);

/** Answers that people liked and this reviewer may read, from which to make a case. */
export const likedAnswers = (db: Database, viewer: Viewer): FullRun[] =>
  visibleRuns(db, likedRuns(db, LIKED_ANSWERS), viewer).filter(({ outcome }) => outcome === 'answered');

/** For a candidate that the caller has already found visible. */
export function questionOfCandidate(db: Database, { id, draft, disagreement }: Candidate): string {
  const sources = unique((disagreement ?? []).map(({ title, section }) => `${title} · ${section}`));
  if (disagreement) return `These disagree: ${sources.join(' and ')}`;
  return questionOf(db, runsOf(db, id)[0] ?? '') ?? draft?.case.q ?? '(expired)';
}

export function cardFor(context: ReviewContext, id: number, viewer: Viewer): Card {
  const { db } = context;
  const candidate = visibleCandidate(db, id, viewer);
  const runs = visibleRuns(db, runsOf(db, id), viewer);
  const shelf = shelfFor(context, viewer);
  const comments = runs
    .flatMap((run) =>
      flagsOn(db, run.id)
        .filter((flag) => flag.readable && (flag.text || flag.reason))
        .map((flag) => ({ run, flag })),
    )
    .slice(-8)
    .map(({ run, flag: { kind, reason, text } }) => ({
      kind,
      reason,
      text,
      support: text ? supportFor(shelf, run.text, text) : undefined,
    }));
  const passages = (runs[0]?.text.answer.citations ?? []).map((citation): Card['passages'][number] => {
    const current = shelf.read(citation.doc);
    const stands = (part: string) => current.some(({ text }) => text === part);
    if (stands(citation.passage) || citation.passage.split('\n\n').every(stands)) return { ...citation, now: 'same' };
    const section = current.filter(({ section }) => section === citation.section).map(({ text }) => text);
    return { ...citation, now: section.length ? { text: section.join('\n') } : 'gone' };
  });
  return { candidate, runs, comments, passages };
}
