import { likenessOf } from '../conversations/likeness.ts';
import type { Viewer } from '../conversations/visibility.ts';
import { runsWithText } from '../runs/runs.ts';
import { DAY_MS } from '../support/dates.ts';
import { wordingKey } from '../support/text.ts';
import { audit } from './audit.ts';
import { candidateById, isWaiting, listCandidates, runsOf, saveCandidate, updateDoubts } from './candidates.ts';
import { questionOfCandidate, visibleRuns } from './card.ts';
import { Refusal } from './errors.ts';
import { joinCandidate, moveApart } from './grouping.ts';
import { recallWrongAnswers } from './recalls/wrong-answers.ts';
import { recordVerdict, waitingCandidate } from './review.ts';
import { settle } from './settle.ts';
import type { Candidate, ReviewContext, Reviewer } from './types.ts';

const RECENT_MS = 90 * DAY_MS;

/** The items that this one could be a duplicate of, the likeliest first: those that wait, and those lately found wrong. */
export function mergeTargets({ db, now }: ReviewContext, candidate: Candidate, viewer: Viewer) {
  const own = questionOfCandidate(db, candidate);
  const isOpenOrMended = (other: Candidate) =>
    isWaiting(other) || (other.verdict === 'wrong' && !!other.draft && now() - (other.closed_at ?? 0) < RECENT_MS);
  return listCandidates(db, viewer, { settledToo: true })
    .filter((other) => other.id !== candidate.id && other.kind === 'flag' && isOpenOrMended(other))
    .filter((other) => String(other.audiences) === String(candidate.audiences))
    .map((other) => ({ candidate: other, question: questionOfCandidate(db, other) }))
    .sort((a, b) => likenessOf(own, b.question) - likenessOf(own, a.question));
}

/** Its flags go to the other item, and its threads get that item's correction: at once, if there is one already. */
export function mergeInto(context: ReviewContext, id: number, targetId: number, reviewer: Reviewer): Candidate {
  const { db } = context;
  return db.writeDurably(() => {
    const duplicate = waitingCandidate(db, id, reviewer);
    const target = mergeTargets(context, duplicate, reviewer.viewer).find(
      ({ candidate }) => candidate.id === targetId,
    )?.candidate;
    if (!target) throw new Refusal('That item has just been settled or merged. Open this one again.');
    const runIds = runsOf(db, id);
    joinCandidate(db, id, target.id);
    if (isWaiting(target)) {
      // Who found this answer wrong has found that one wrong, and a fix that they wrote is not lost.
      db.run(
        `INSERT OR IGNORE INTO reviews (candidate_id, reviewer, first_verdict, verdict, at)
         SELECT ?, reviewer, first_verdict, verdict, at FROM reviews WHERE candidate_id = ? AND verdict = 'wrong'`,
        target.id,
        id,
      );
    }
    recordVerdict(context, duplicate, reviewer, 'duplicate');
    saveCandidate(db, { ...duplicate, status: 'closed', verdict: 'duplicate', draft: null, closed_at: context.now() });
    audit(context, reviewer.id, 'merged', `#${id} into #${target.id}`);
    const joined = candidateById(db, target.id) as Candidate;
    if (isWaiting(target)) {
      const inherited = !target.draft && duplicate.draft && { draft: duplicate.draft, revision: target.revision + 1 };
      return settle(context, { ...joined, ...inherited }, reviewer);
    }
    updateDoubts(db, joined);
    recallWrongAnswers(context, joined, runsWithText(db, runIds));
    context.announce({ type: 'settled', candidate: joined, onlyRuns: runIds });
    return joined;
  });
}

/** For a question that was grouped with others, and is a problem of its own. */
export function splitOff(context: ReviewContext, id: number, runId: string, reviewer: Reviewer): void {
  const { db } = context;
  db.writeDurably(() => {
    const candidate = waitingCandidate(db, id, reviewer);
    const runs = visibleRuns(db, runsOf(db, id), reviewer.viewer);
    const wording = wordingKey(runs.find((run) => run.id === runId)?.text.question ?? '');
    const leaving = runs.filter(({ text }) => wordingKey(text.question) === wording);
    if (!leaving.length || leaving.length === runs.length)
      throw new Refusal('That question is an item of its own already.');
    const apart = moveApart(context, candidate, leaving, reviewer.id);
    updateDoubts(db, apart);
    audit(context, reviewer.id, 'split', `#${apart.id} from #${id}`);
  });
}
