import { agreementOf } from '../evals/statistics/agreement.ts';
import type { FullRun } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import type { Database } from '../store/database.ts';
import { groupBy } from '../support/lists.ts';
import { audit } from './audit.ts';
import { audiencesOfDraft, isWaiting, openCandidate, runsOf } from './candidates.ts';
import { visibleCandidate, visibleRuns } from './card.ts';
import type { CaseForm } from './case-form.ts';
import { draftFrom } from './case-form.ts';
import { findCase } from './cases.ts';
import { Refusal } from './errors.ts';
import { callsForFix, nextStepFor, reviewsOf } from './queue.ts';
import { settle } from './settle.ts';
import type { Candidate, DraftCase, ReviewContext, Reviewer, ReviewVerdict } from './types.ts';

const VERDICTS_FOR: Record<Candidate['kind'], ReviewVerdict[]> = {
  flag: ['wrong', 'gap', 'right', 'duplicate', 'noise'],
  proposal: ['accept', 'reject'],
  disagreement: ['handled', 'consistent'],
};

export const verdictsFor = ({ kind }: Candidate): ReviewVerdict[] => VERDICTS_FOR[kind];

/** An item as a reviewer saw it. */
export interface Seen {
  id: number;
  revision: number;
}

export function waitingCandidate(db: Database, id: number, { viewer }: Reviewer): Candidate {
  const candidate = visibleCandidate(db, id, viewer);
  if (!isWaiting(candidate)) throw new Refusal('This item has just been settled by other reviewers.');
  return candidate;
}

export function recordVerdict(
  context: ReviewContext,
  candidate: Candidate,
  reviewer: Reviewer,
  verdict: ReviewVerdict,
): void {
  context.db.run(
    `INSERT INTO reviews (candidate_id, reviewer, first_verdict, verdict, at) VALUES (@id, @by, @verdict, @verdict, @at)
     ON CONFLICT DO UPDATE SET verdict = @verdict, at = @at, approved_revision = NULL WHERE verdict <> @verdict`,
    { id: candidate.id, by: reviewer.id, verdict, at: context.now() },
  );
  audit(context, reviewer.id, 'verdict_given', `#${candidate.id}`, verdict);
}

/** To write or approve a fix is to find that one is needed. */
function recordApproval(context: ReviewContext, candidate: Candidate, reviewer: Reviewer): void {
  const { db, now } = context;
  const own = reviewsOf(db, candidate.id).find((review) => review.reviewer === reviewer.id);
  if (!callsForFix(own?.verdict))
    recordVerdict(context, candidate, reviewer, candidate.kind === 'flag' ? 'wrong' : 'accept');
  const sql = 'UPDATE reviews SET approved_revision = ?, at = ? WHERE candidate_id = ? AND reviewer = ?';
  db.run(sql, candidate.revision, now(), candidate.id, reviewer.id);
}

function refuseIfRewritten({ revision }: Candidate, seen: Seen): void {
  if (revision !== seen.revision)
    throw new Refusal('Another reviewer has just written a fix for this. Open it again to see theirs.');
}

/** A proposal is judged on its text. A flag is judged blind, before any fix is shown. */
export function giveVerdict(context: ReviewContext, seen: Seen, reviewer: Reviewer, verdict: ReviewVerdict): Candidate {
  const { db } = context;
  return db.writeDurably(() => {
    const candidate = waitingCandidate(db, seen.id, reviewer);
    if (!verdictsFor(candidate).includes(verdict)) throw new Refusal('That verdict does not fit this item.');
    if (candidate.kind === 'proposal') refuseIfRewritten(candidate, seen);
    if (verdict === 'accept') recordApproval(context, candidate, reviewer);
    else recordVerdict(context, candidate, reviewer, verdict);
    return settle(context, candidate, reviewer);
  });
}

export function candidateToFix(context: ReviewContext, id: number, reviewer: Reviewer): Candidate {
  const candidate = waitingCandidate(context.db, id, reviewer);
  if (candidate.kind !== 'proposal' && nextStepFor(context, candidate, reviewer.id) === 'verdict')
    throw new Refusal('Give your verdict first.');
  return candidate;
}

/** Each new text needs everyone's agreement afresh. */
export function writeFix(context: ReviewContext, seen: Seen, reviewer: Reviewer, draft: DraftCase): Candidate {
  return context.db.writeDurably(() => {
    const before = candidateToFix(context, seen.id, reviewer);
    refuseIfRewritten(before, seen);
    const candidate = { ...before, draft, revision: before.revision + 1 };
    recordApproval(context, candidate, reviewer);
    audit(context, reviewer.id, draft.answer ? 'answer_written' : 'case_written', `#${seen.id}`);
    return settle(context, candidate, reviewer);
  });
}

export function writeCase(context: ReviewContext, seen: Seen, reviewer: Reviewer, form: CaseForm): Candidate {
  const { viewer } = reviewer;
  const { mends, kind } = candidateToFix(context, seen.id, reviewer);
  const runs = visibleRuns(context.db, runsOf(context.db, seen.id), viewer);
  const base = findCase(context, mends, viewer)?.case;
  return writeFix(
    context,
    seen,
    reviewer,
    draftFrom(context, form, { viewer, runs, base, expected: kind === 'flag' ? 'fail' : undefined }),
  );
}

export function approveFix(context: ReviewContext, seen: Seen, reviewer: Reviewer): Candidate {
  return context.db.writeDurably(() => {
    const candidate = candidateToFix(context, seen.id, reviewer);
    refuseIfRewritten(candidate, seen);
    recordApproval(context, candidate, reviewer);
    audit(context, reviewer.id, 'fix_approved', `#${seen.id}`);
    return settle(context, candidate, reviewer);
  });
}

export function settleAlone(context: ReviewContext, id: number, reviewer: Reviewer): Candidate {
  return context.db.writeDurably(() => {
    const candidate = waitingCandidate(context.db, id, reviewer);
    if (nextStepFor(context, candidate, reviewer.id) !== 'alone')
      throw new Refusal('This item still waits for a second reviewer.');
    return settle(context, { ...candidate, alone: 1 }, reviewer);
  });
}

/** A case or an approved answer with no flag behind it. A reviewer's writing it counts as the first verdict. */
export function propose(
  context: ReviewContext,
  author: Reviewer & { isReviewer?: boolean },
  draft: DraftCase,
  from: FullRun[] = [],
): Candidate {
  return context.db.writeDurably(() => {
    const audiences = mergeAudiences([...from.flatMap((run) => run.audiences), ...audiencesOfDraft(context.db, draft)]);
    const candidate = { ...openCandidate(context, 'proposal', author.id, audiences), draft };
    if (author.isReviewer !== false) recordApproval(context, candidate, author);
    return settle(context, candidate, author);
  });
}

/** From scratch, or from an answer that people liked. */
export function proposeCase(context: ReviewContext, reviewer: Reviewer, form: CaseForm, fromRun?: string): Candidate {
  const runs = visibleRuns(context.db, fromRun ? [fromRun] : [], reviewer.viewer);
  return propose(
    context,
    reviewer,
    draftFrom(context, form, { viewer: reviewer.viewer, runs, expected: 'pass' }),
    runs,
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
