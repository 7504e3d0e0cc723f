import { mergeAudiences } from '../conversations/visibility.ts';
import { allCases, twinOf } from '../evals/cases/suite.ts';
import { saveLabel } from '../evals/grading/calibrate.ts';
import { faultsInAnswer } from '../evals/grading/grade.ts';
import { agreementOf } from '../evals/statistics/agreement.ts';
import { topicOf } from '../policies/search/query.ts';
import { markAsGap } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { groupBy, unique } from '../support/lists.ts';
import { audit } from './audit.ts';
import {
  type Candidate,
  isWaiting,
  listCandidates,
  openCandidate,
  type ReviewVerdict,
  runsOf,
  saveCandidate,
} from './candidates.ts';
import { searchAround, shelfFor, visibleCandidate, visibleRuns } from './card.ts';
import { type CaseForm, draftFrom } from './case-form.ts';
import { casesFor, findCase, storeCase } from './cases.ts';
import { type Desk, Refusal, type Reviewer } from './desk.ts';

export interface Review {
  reviewer: string;
  verdict: ReviewVerdict;
}

export const verdictsFor = ({ kind }: Candidate): ReviewVerdict[] =>
  kind === 'flag' ? ['wrong', 'gap', 'right', 'duplicate', 'noise'] : ['accept', 'reject'];

export const reviewsOf = (db: Database, candidateId: number): Review[] =>
  db.all('SELECT reviewer, verdict FROM reviews WHERE candidate_id = ? ORDER BY rowid', candidateId);

const lacksCase = (candidate: Candidate) => !candidate.draft && !candidate.case_id;

/** Whether the reviewer should now fill in the case form. */
export const awaitsCaseFrom = (db: Database, candidate: Candidate, reviewer: string): boolean =>
  isWaiting(candidate) &&
  lacksCase(candidate) &&
  (candidate.status === 'needs_case' ||
    reviewsOf(db, candidate.id).some((review) => review.reviewer === reviewer && review.verdict === 'wrong'));

/** What one reviewer has yet to do, and what is in dispute. */
export function queueFor(db: Database, { id, viewer }: Reviewer) {
  const own = new Map(
    db
      .all<{ candidate_id: number; verdict: ReviewVerdict }>('SELECT * FROM reviews WHERE reviewer = ?', id)
      .map((row) => [row.candidate_id, row.verdict]),
  );
  const waiting = listCandidates(db, viewer);
  const disputed = waiting.filter(({ status }) => status === 'disputed');
  const isMine = (candidate: Candidate) =>
    candidate.status === 'needs_case' ||
    !own.has(candidate.id) ||
    (own.get(candidate.id) === 'wrong' && lacksCase(candidate));
  const todo = waiting.filter((candidate) => candidate.status !== 'disputed' && isMine(candidate));
  return {
    todo,
    disputed,
    waiting: waiting.filter((candidate) => candidate.status !== 'disputed' && !isMine(candidate)),
  };
}

function waitingCandidate(db: Database, id: number, { viewer }: Reviewer): Candidate {
  const candidate = visibleCandidate(db, id, viewer);
  if (!isWaiting(candidate)) throw new Refusal('This item has just been settled by other reviewers.');
  return candidate;
}

function recordVerdict({ bot }: Desk, candidate: Candidate, reviewer: Reviewer, verdict: ReviewVerdict): void {
  const sql =
    'INSERT INTO reviews VALUES (@id, @by, @verdict, @verdict, @at) ON CONFLICT DO UPDATE SET verdict = @verdict, at = @at';
  bot.db.run(sql, { id: candidate.id, by: reviewer.id, verdict, at: bot.now() });
  audit(bot, reviewer.id, `gave the verdict "${verdict}"`, `#${candidate.id}`);
}

export function giveVerdict(desk: Desk, id: number, reviewer: Reviewer, verdict: ReviewVerdict): Candidate {
  const { db } = desk.bot;
  return db.write(() => {
    const candidate = waitingCandidate(db, id, reviewer);
    if (!verdictsFor(candidate).includes(verdict)) throw new Refusal('That verdict does not fit this item.');
    recordVerdict(desk, candidate, reviewer, verdict);
    const isCovered = !candidate.case_id || catchesFlaggedAnswer(desk, candidate, reviewer);
    return settle(desk, isCovered ? candidate : { ...candidate, case_id: null, mends: candidate.case_id }, reviewer);
  });
}

function catchesFlaggedAnswer(desk: Desk, { id, case_id }: Candidate, { viewer }: Reviewer): boolean {
  const entry = casesFor(desk, viewer).find((known) => known.case.id === case_id);
  const [run] = visibleRuns(desk.bot.db, runsOf(desk.bot.db, id), viewer);
  return !!entry && !!run && !entry.retired && !entry.stale && faultsInAnswer(entry.case, run.text.answer).length > 0;
}

export function writeCase(desk: Desk, id: number, reviewer: Reviewer, form: CaseForm): Candidate {
  const { db } = desk.bot;
  return db.write(() => {
    const candidate = waitingCandidate(db, id, reviewer);
    if (!awaitsCaseFrom(db, candidate, reviewer.id)) throw new Refusal('Another reviewer has just written this case.');
    const runs = visibleRuns(db, runsOf(db, id), reviewer.viewer);
    const base = findCase(desk, candidate.mends, reviewer.viewer)?.case;
    const draft = draftFrom(desk, form, { viewer: reviewer.viewer, runs, expected: 'fail', base });
    audit(desk.bot, reviewer.id, 'wrote the case', `#${id}`);
    return settle(desk, { ...candidate, draft }, reviewer);
  });
}

/** A case from scratch, or from an answer that people liked. Writing it counts as the first verdict. */
export function proposeCase(desk: Desk, reviewer: Reviewer, form: CaseForm, fromRun?: string): Candidate {
  const { db } = desk.bot;
  return db.write(() => {
    const runs = visibleRuns(db, fromRun ? [fromRun] : [], reviewer.viewer);
    const draft = draftFrom(desk, form, { viewer: reviewer.viewer, runs, expected: 'pass' });
    const audiences = mergeAudiences([
      ...(runs[0]?.audiences ?? []),
      ...desk.bot.library.audiencesOf(draft.case.must_cite),
    ]);
    const candidate = { ...openCandidate(desk, 'proposal', reviewer.id, audiences), draft };
    recordVerdict(desk, candidate, reviewer, 'accept');
    return settle(desk, candidate, reviewer);
  });
}

/** Works out where the verdicts leave a candidate, and acts if enough of them agree. */
function settle(desk: Desk, before: Candidate, reviewer: Reviewer): Candidate {
  const { db, now } = desk.bot;
  const camps = [...groupBy(reviewsOf(db, before.id), ({ verdict }) => verdict)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const verdict = camps.find(([, reviews]) => reviews.length >= desk.reviewersNeeded)?.[0];
  const makesCase = verdict === 'wrong' || verdict === 'accept';

  const candidate: Candidate = { ...before, status: camps.length > 1 ? 'disputed' : 'open' };
  if (verdict) candidate.status = !makesCase ? 'closed' : lacksCase(candidate) ? 'needs_case' : 'promoted';
  if (verdict && !isWaiting(candidate)) {
    Object.assign(candidate, { verdict, closed_at: now() });
    if (makesCase) candidate.case_id ??= promote(desk, candidate, reviewer);
    else candidate.draft = null;
    learnFrom(desk, candidate, reviewer);
    audit(desk.bot, reviewer.id, `settled as "${verdict}"`, `#${candidate.id}`);
  }
  saveCandidate(db, candidate);
  desk.announce({ type: isWaiting(candidate) ? 'reviewed' : 'settled', candidate });
  return candidate;
}

function promote(desk: Desk, { draft, audiences }: Candidate, reviewer: Reviewer): string | null {
  if (!draft) return null;
  const { bot } = desk;
  const cases = allCases(bot, desk.fileCases);
  const mended = cases.find((other) => other.case.id === draft.case.id);
  // Another candidate may have become the same case while this one waited.
  const twin = twinOf(draft.case, cases);
  if (twin) return twin.case.id;
  storeCase(desk, {
    case: draft.case,
    origin: { ...draft.origin, wordedLike: [...draft.origin.wordedLike, ...(mended?.origin.wordedLike ?? [])] },
    audiences: mergeAudiences([...audiences, ...bot.library.audiencesOf(draft.case.must_cite)]),
    version: mended?.version ?? 0,
    retired: false,
    createdAt: bot.now(),
  });
  audit(bot, reviewer.id, mended ? 'mended the case' : 'added the case', draft.case.id);
  return draft.case.id;
}

/** A settled verdict is a label for the judge, or a gap for the policy's owners. */
function learnFrom(desk: Desk, { id, verdict, draft }: Candidate, { viewer }: Reviewer): void {
  const { db } = desk.bot;
  const runs = visibleRuns(db, runsOf(db, id), viewer);
  const [first] = runs;
  if (!first) return;
  const { concepts, hits } = searchAround(shelfFor(desk, { ...viewer, audiences: [] }), first.text, '');
  if (verdict === 'gap') for (const run of runs) markAsGap(db, run.id, topicOf(concepts));
  if (verdict !== 'wrong' && verdict !== 'right') return;
  const { question, answer } = first.text;
  const passages = unique([
    ...answer.citations.map(({ passage }) => passage),
    ...hits.slice(0, 3).map(({ text }) => text),
  ]);
  const labelled = { id: `#${id}`, q: question, answer: answer.text, label: verdict === 'right' ? 'pass' : 'fail' };
  const audiences = mergeAudiences([
    ...first.audiences,
    ...(draft ? desk.bot.library.audiencesOf(draft.case.must_cite) : []),
  ]);
  saveLabel(
    db,
    { id: first.id, audiences },
    { ...labelled, passages: draft?.correction ? [...passages, draft.correction] : passages },
  );
}

/** Over the first two verdicts on each flag, which were given blind. */
export function reviewerAgreement(db: Database) {
  const rows = db.all<{ candidate_id: number; first_verdict: string }>(
    "SELECT candidate_id, first_verdict FROM reviews JOIN candidates ON id = candidate_id WHERE kind = 'flag' ORDER BY reviews.rowid",
  );
  const pairs = [...groupBy(rows, (row) => row.candidate_id).values()].flatMap(([a, b]) =>
    a && b ? [[a.first_verdict, b.first_verdict] as const] : [],
  );
  return agreementOf(pairs);
}
