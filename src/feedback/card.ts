import { type Citation, withoutMarkers } from '../agent/types.ts';
import { today } from '../conversations/bot.ts';
import { mayView, type Viewer, viewRun } from '../conversations/visibility.ts';
import { isStopWord, phraseOf, termOf, wordsOf } from '../policies/search/terms.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Hit } from '../policies/types.ts';
import type { FullRun, RunText } from '../runs/run.ts';
import { questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { figuresIn, statedIn } from '../support/figures.ts';
import { share } from '../support/lists.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';
import { candidateById, runsOf } from './candidates.ts';
import { Refusal } from './errors.ts';
import { flagsOn, likedRuns, type Signal } from './signals.ts';
import type { Candidate, ReviewContext } from './types.ts';

const PASSAGES_CHECKED = 3;
const LIKED_ANSWERS = 50;
const COMPLAINT =
  /^(wrong|incorrect|outdated|right|correct|true|old|answer|bot|policy|date|changed|nope|pretty|believe|thought)$/;

export interface Comment extends Pick<Signal, 'kind' | 'reason' | 'text'> {
  /** Whether the policies back what it claims. Absent when it claims nothing that can be looked up. */
  support?: { found: false } | { found: true; passage: Hit };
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

export const shelfFor = (context: ReviewContext, viewer: Viewer): Shelf =>
  context.library.shelf(viewer, today(context));

export const searchAround = (shelf: Shelf, text: RunText, claim: string) =>
  shelf.search(
    [...threadOfThought(text), claim].map((part) => ({ text: part, weight: 1 })),
    profileAsSubject(text.profile),
  );

/** The figures that a correction puts forward: in "28, not 25" only the first. */
export function claimedFigures(claim: string, { answer }: RunText) {
  const inAnswer = statedIn([withoutMarkers(answer.text)]);
  const figures = figuresIn(claim, { bareWords: false }).filter(({ value }) => !/^(19|20)\d\d$|^[A-Z]/.test(value));
  return { all: figures, fresh: figures.filter((figure) => !inAnswer(figure)) };
}

function supportFor(shelf: Shelf, text: RunText, claim: string): Comment['support'] {
  const { all, fresh } = claimedFigures(claim, text);
  const figures = fresh.length ? fresh : all;
  const terms = wordsOf(claim)
    .filter((word) => !isStopWord(word) && !COMPLAINT.test(word))
    .map(termOf);
  if (!figures.length && terms.length < 2) return undefined;
  const holdsWords = (hit: Hit) => {
    const known = new Set(phraseOf(`${hit.document.title} ${hit.section} ${hit.text}`).split(' '));
    return (share(terms, (term) => known.has(term)) ?? 0) >= 0.7;
  };
  // Figures are looked for where the question leads, since any number turns up somewhere in a handbook.
  const hits = searchAround(shelf, text, figures.length ? claim.replace(/\d+/g, '') : claim).hits.slice(
    0,
    PASSAGES_CHECKED,
  );
  const passage = hits.find((hit) => (figures.length ? figures.every(statedIn([hit.text])) : holdsWords(hit)));
  return passage ? { found: true, passage } : { found: false };
}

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
export const questionOfCandidate = (db: Database, candidate: Candidate): string =>
  questionOf(db, runsOf(db, candidate.id)[0] ?? '') ?? candidate.draft?.case.q ?? '(expired)';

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
    if (current.some(({ text }) => text === citation.passage)) return { ...citation, now: 'same' };
    const section = current.filter(({ section }) => section === citation.section).map(({ text }) => text);
    return { ...citation, now: section.length ? { text: section.join('\n') } : 'gone' };
  });
  return { candidate, runs, comments, passages };
}
