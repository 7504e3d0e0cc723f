import { allCases, twinOf } from '../evals/cases/suite.ts';
import { saveLabel } from '../evals/grading/calibrate.ts';
import { faultsInAnswer } from '../evals/grading/grade.ts';
import { agreementOf } from '../evals/statistics/agreement.ts';
import { restrictionsOn } from '../policies/restrictions.ts';
import { topicOf } from '../policies/search/query.ts';
import { mergeAudiences } from '../runs/run.ts';
import { audiencesNow, markAsGap } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { groupBy, unique } from '../support/lists.ts';
import { audit } from './audit.ts';
import { isWaiting, listCandidates, openCandidate, runsOf, saveCandidate } from './candidates.ts';
import { searchAround, shelfFor, visibleCandidate, visibleRuns } from './card.ts';
import { type CaseForm, draftFrom } from './case-form.ts';
import { casesFor, findCase, storeCase } from './cases.ts';
import { Refusal } from './errors.ts';
import type { Candidate, ReviewContext, Reviewer, ReviewVerdict } from './types.ts';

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

function recordVerdict(context: ReviewContext, candidate: Candidate, reviewer: Reviewer, verdict: ReviewVerdict): void {
  const sql =
    'INSERT INTO reviews (candidate_id, reviewer, first_verdict, verdict, at) VALUES (@id, @by, @verdict, @verdict, @at) ON CONFLICT DO UPDATE SET verdict = @verdict, at = @at';
  context.db.run(sql, { id: candidate.id, by: reviewer.id, verdict, at: context.now() });
  audit(context, reviewer.id, 'verdict_given', `#${candidate.id}`, verdict);
}

export function giveVerdict(context: ReviewContext, id: number, reviewer: Reviewer, verdict: ReviewVerdict): Candidate {
  const { db } = context;
  return db.writeDurably(() => {
    const candidate = waitingCandidate(db, id, reviewer);
    if (!verdictsFor(candidate).includes(verdict)) throw new Refusal('That verdict does not fit this item.');
    recordVerdict(context, candidate, reviewer, verdict);
    const isCovered = !candidate.case_id || catchesFlaggedAnswer(context, candidate, reviewer);
    return settle(context, isCovered ? candidate : { ...candidate, case_id: null, mends: candidate.case_id }, reviewer);
  });
}

function catchesFlaggedAnswer(context: ReviewContext, { id, case_id }: Candidate, { viewer }: Reviewer): boolean {
  const entry = casesFor(context, viewer).find((known) => known.case.id === case_id);
  const [run] = visibleRuns(context.db, runsOf(context.db, id), viewer);
  return !!entry && !!run && !entry.retired && !entry.stale && faultsInAnswer(entry.case, run.text.answer).length > 0;
}

export function writeCase(context: ReviewContext, id: number, reviewer: Reviewer, form: CaseForm): Candidate {
  const { db } = context;
  return db.writeDurably(() => {
    const candidate = waitingCandidate(db, id, reviewer);
    if (!awaitsCaseFrom(db, candidate, reviewer.id)) throw new Refusal('Another reviewer has just written this case.');
    const runs = visibleRuns(db, runsOf(db, id), reviewer.viewer);
    const base = findCase(context, candidate.mends, reviewer.viewer)?.case;
    const draft = draftFrom(context, form, { viewer: reviewer.viewer, runs, expected: 'fail', base });
    audit(context, reviewer.id, 'case_written', `#${id}`);
    return settle(context, { ...candidate, draft }, reviewer);
  });
}

/** A case from scratch, or from an answer that people liked. Writing it counts as the first verdict. */
export function proposeCase(context: ReviewContext, reviewer: Reviewer, form: CaseForm, fromRun?: string): Candidate {
  const { db } = context;
  return db.writeDurably(() => {
    const runs = visibleRuns(db, fromRun ? [fromRun] : [], reviewer.viewer);
    const draft = draftFrom(context, form, { viewer: reviewer.viewer, runs, expected: 'pass' });
    const audiences = mergeAudiences([
      ...(runs[0]?.audiences ?? []),
      ...restrictionsOn(context.db, draft.case.must_cite),
    ]);
    const candidate = { ...openCandidate(context, 'proposal', reviewer.id, audiences), draft };
    recordVerdict(context, candidate, reviewer, 'accept');
    return settle(context, candidate, reviewer);
  });
}

/** Works out where the verdicts leave a candidate, and acts if enough of them agree. */
function settle(context: ReviewContext, before: Candidate, reviewer: Reviewer): Candidate {
  const { db, now } = context;
  const camps = [...groupBy(reviewsOf(db, before.id), ({ verdict }) => verdict)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const verdict = camps.find(([, reviews]) => reviews.length >= context.reviewersNeeded)?.[0];
  const makesCase = verdict === 'wrong' || verdict === 'accept';

  const candidate: Candidate = { ...before, status: camps.length > 1 ? 'disputed' : 'open' };
  if (verdict) candidate.status = !makesCase ? 'closed' : lacksCase(candidate) ? 'needs_case' : 'promoted';
  if (verdict && !isWaiting(candidate)) {
    Object.assign(candidate, { verdict, closed_at: now() });
    if (makesCase) candidate.case_id ??= promote(context, candidate, reviewer);
    else candidate.draft = null;
    learnFrom(context, candidate, reviewer);
    audit(context, reviewer.id, 'settled', `#${candidate.id}`, verdict);
  }
  saveCandidate(db, candidate);
  context.announce({ type: isWaiting(candidate) ? 'reviewed' : 'settled', candidate });
  return candidate;
}

function promote(context: ReviewContext, { draft, audiences }: Candidate, reviewer: Reviewer): string | null {
  if (!draft) return null;
  const cases = allCases(context, context.fileCases);
  const mended = cases.find((other) => other.case.id === draft.case.id);
  // Another candidate may have become the same case while this one waited.
  const twin = twinOf(draft.case, cases);
  if (twin) return twin.case.id;
  storeCase(context, {
    case: draft.case,
    origin: { ...draft.origin, wordedLike: [...draft.origin.wordedLike, ...(mended?.origin.wordedLike ?? [])] },
    audiences: mergeAudiences([...audiences, ...restrictionsOn(context.db, draft.case.must_cite)]),
    version: mended?.version ?? 0,
    retired: false,
    createdAt: context.now(),
  });
  audit(context, reviewer.id, mended ? 'case_mended' : 'case_added', draft.case.id);
  return draft.case.id;
}

/** A settled verdict is a label for the judge, or a gap for the policy's owners. */
function learnFrom(context: ReviewContext, { id, verdict, draft }: Candidate, { viewer }: Reviewer): void {
  const { db } = context;
  const runs = visibleRuns(db, runsOf(db, id), viewer);
  const [first] = runs;
  if (!first) return;
  const { concepts, hits } = searchAround(shelfFor(context, { ...viewer, audiences: [] }), first.text, '');
  if (verdict === 'gap') for (const run of runs) markAsGap(db, run.id, topicOf(concepts));
  if (verdict !== 'wrong' && verdict !== 'right') return;
  const { question, answer } = first.text;
  const passages = unique([
    ...answer.citations.map(({ passage }) => passage),
    ...hits.slice(0, 3).map(({ text }) => text),
  ]);
  const labelled = { id: `#${id}`, q: question, answer: answer.text, label: verdict === 'right' ? 'pass' : 'fail' };
  const found = hits.slice(0, 3).map(({ document }) => document.path);
  const documents = unique([...first.text.documents, ...found, ...(draft?.case.must_cite ?? [])]);
  const audiences = audiencesNow(db, first.audiences, documents);
  saveLabel(
    db,
    { id: first.id, audiences, documents },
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
