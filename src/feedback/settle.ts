import { allCases, twinOf } from '../evals/cases/suite.ts';
import { saveLabel } from '../evals/grading/calibrate.ts';
import { restrictionsOn } from '../policies/restrictions.ts';
import { topicOf } from '../policies/search/query.ts';
import type { Audiences } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import { audiencesNow, markAsGap, runsWithText } from '../runs/runs.ts';
import { groupBy, unique } from '../support/lists.ts';
import { publishAnswer } from './approved/publish.ts';
import { audit } from './audit.ts';
import { isWaiting, runsOf, saveCandidate, updateDoubts } from './candidates.ts';
import { shelfFor, visibleRuns } from './card.ts';
import { storeCase } from './cases.ts';
import { callsForFix, reviewsOf } from './queue.ts';
import { recallWrongAnswers } from './recalls/wrong-answers.ts';
import { searchAround } from './support.ts';
import type { Candidate, DraftCase, ReviewContext, Reviewer, ReviewVerdict } from './types.ts';

/** These change nothing that anyone is told, so one reviewer is enough unless another disagrees. */
const SORTING_VERDICTS: ReviewVerdict[] = ['duplicate', 'noise', 'handled', 'consistent'];

function standingOf(context: ReviewContext, candidate: Candidate): Pick<Candidate, 'status' | 'verdict'> {
  const reviews = reviewsOf(context.db, candidate.id);
  const camps = [...groupBy(reviews, ({ verdict }) => verdict)].sort(([, a], [, b]) => b.length - a.length);
  const needed = candidate.alone ? 1 : context.reviewersNeeded;
  const isAgreed = ([verdict, camp]: (typeof camps)[number]) =>
    camp.length >= needed || (camps.length === 1 && SORTING_VERDICTS.includes(verdict));
  const verdict = camps.find(isAgreed)?.[0];
  if (!verdict) return { status: camps.length > 1 ? 'disputed' : 'open', verdict: null };
  if (!callsForFix(verdict)) return { status: 'closed', verdict };
  const approvals = reviews.filter(({ approved_revision }) => approved_revision === candidate.revision);
  return candidate.draft && approvals.length >= needed
    ? { status: 'promoted', verdict }
    : { status: 'needs_case', verdict: null };
}

/** Works out where the verdicts leave a candidate, and acts if enough of them agree. */
export function settle(context: ReviewContext, before: Candidate, reviewer: Reviewer): Candidate {
  const { db, now } = context;
  const candidate: Candidate = { ...before, ...standingOf(context, before) };
  if (candidate.verdict) {
    candidate.closed_at = now();
    if (candidate.status === 'promoted') candidate.case_id = putIntoEffect(context, candidate, reviewer);
    else candidate.draft = null;
    learnFrom(context, candidate, reviewer);
    audit(context, reviewer.id, candidate.alone ? 'settled_alone' : 'settled', `#${candidate.id}`, candidate.verdict);
  }
  saveCandidate(db, candidate);
  updateDoubts(db, candidate);
  context.announce({ type: isWaiting(candidate) ? 'reviewed' : 'settled', candidate });
  return candidate;
}

/** Publishes the agreed fix, and finds who else was given the wrong answer. Returns its case. */
function putIntoEffect(context: ReviewContext, candidate: Candidate, reviewer: Reviewer): string {
  const draft = candidate.draft as DraftCase;
  const caseId = draft.answer
    ? publishAnswer(context, draft.answer, reviewer.id).caseId
    : promote(context, draft, candidate.audiences, reviewer);
  recallWrongAnswers(context, candidate, runsWithText(context.db, runsOf(context.db, candidate.id)));
  return caseId;
}

function promote(context: ReviewContext, draft: DraftCase, audiences: Audiences, reviewer: Reviewer): string {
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
function learnFrom(context: ReviewContext, { id, verdict, draft, alone }: Candidate, { viewer }: Reviewer): void {
  const { db } = context;
  const runs = visibleRuns(db, runsOf(db, id), viewer);
  const [first] = runs;
  if (!first) return;
  const { concepts, hits } = searchAround(shelfFor(context, { ...viewer, audiences: [] }), first.text, '');
  if (verdict === 'gap') for (const run of runs) markAsGap(db, run.id, topicOf(concepts));
  // One person's word is no standard to hold the judge to.
  if (alone || (verdict !== 'wrong' && verdict !== 'right')) return;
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
