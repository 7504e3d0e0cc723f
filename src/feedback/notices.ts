import { describeScope, ENGLISH } from '../agent/languages/phrasebook.ts';
import { type Exchange, exchangeOf } from '../conversations/threads.ts';
import { EVERYONE } from '../conversations/visibility.ts';
import { approvedAnswer } from '../policies/approved/answers.ts';
import { appliesTo } from '../policies/scope.ts';
import type { PolicyDocument } from '../policies/types.ts';
import { loadRun, questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { spellDay } from '../support/dates.ts';
import { unique } from '../support/lists.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { audiencesOfDraft, runsOf } from './candidates.ts';
import { shelfFor } from './card.ts';
import { reviewsOf } from './queue.ts';
import { type FlagStatus, flagsOn } from './signals.ts';
import type { Candidate, DraftCase, ReviewContext, ReviewEvent } from './types.ts';

/** Who hears of a review, and what they may be told. */
export type Notice =
  /** Something waits, so the review channel is due its digest. */
  | { type: 'digest' }
  /** For someone who proposed an answer or a case, and took no part in the decision. */
  | { type: 'decision'; person: string; isAccepted: boolean }
  /** Each person hears of the question that they saw, never of someone else's wording. */
  | {
      type: 'finding';
      finding: 'fixed' | 'right' | 'duplicate' | 'gap';
      person: string;
      runId: string;
      question?: string;
    }
  | {
      type: 'correction';
      exchange: Exchange;
      text?: string;
      source?: Pick<PolicyDocument, 'title' | 'url'>;
      documents?: string[];
    };

function findings(db: Database, candidate: Candidate, finding: (Notice & { type: 'finding' })['finding']): Notice[] {
  return runsOf(db, candidate.id).flatMap((runId) => {
    const flaggers = flagsOn(db, runId).flatMap(({ shared, person }) => (shared ? [person] : []));
    const question = questionOf(db, runId);
    return unique(flaggers).map((person) => ({ type: 'finding', finding, person, runId, question }));
  });
}

/** A document is named as the source only of facts that it was checked to hold. */
function contentOfCorrection(context: ReviewContext, { case: item, correction, answer: drafted }: DraftCase) {
  const answer = drafted && approvedAnswer(context.db, drafted.id);
  if (answer) {
    const scope = describeScope(answer);
    const title = ENGLISH.say('approvedOn', { day: spellDay(answer.approvedOn) });
    const ending = answer.expires ? ` (This ${ENGLISH.say('endsOn', { day: spellDay(answer.expires) })}.)` : '';
    return answer.retired ? {} : { text: `${scope && `For ${scope}: `}${answer.answer}${ending}`, source: { title } };
  }
  const facts = item.must_contain.map(([fact]) => fact).join('; ');
  const source = facts ? shelfFor(context, EVERYONE).documents.find(({ id }) => id === item.must_cite[0]) : undefined;
  return { text: correction || (facts && `The policy says: ${facts}.`), source };
}

function corrections(context: ReviewContext, { draft, audiences }: Candidate, runIds: string[]): Notice[] {
  const { db } = context;
  if (!draft) return [];
  const scope = draft.answer ?? profileAsSubject({ country: draft.case.country, workerType: draft.case.worker_type });
  // The thread's readers may not be in a restricted source's audience.
  const closedBy = draft.answer ? audiencesOfDraft(db, draft) : audiences;
  const content = !closedBy.length && { documents: draft.case.must_cite, ...contentOfCorrection(context, draft) };
  return runIds.flatMap((runId) => {
    const exchange = exchangeOf(db, runId);
    const isCovered = appliesTo(profileAsSubject(loadRun(db, runId)?.text?.profile ?? {}), scope);
    return exchange ? [{ type: 'correction', exchange, ...(isCovered && content) }] : [];
  });
}

function decisions(db: Database, { id, opened_by: person, verdict }: Candidate): Notice[] {
  const own = reviewsOf(db, id).find(({ reviewer }) => reviewer === person);
  return person && !own ? [{ type: 'decision', person, isAccepted: verdict === 'accept' }] : [];
}

export function noticesFor(context: ReviewContext, { type, candidate, onlyRuns }: ReviewEvent): Notice[] {
  const { verdict } = candidate;
  if (type === 'fixed') return findings(context.db, candidate, 'fixed');
  if (type !== 'settled') return [{ type: 'digest' }];
  if (candidate.kind === 'proposal') return decisions(context.db, candidate);
  if (verdict === 'wrong') return corrections(context, candidate, onlyRuns ?? runsOf(context.db, candidate.id));
  return verdict === 'right' || verdict === 'duplicate' || verdict === 'gap'
    ? findings(context.db, candidate, verdict)
    : [];
}

/** Only the asker can share a private run, so a bystander's flag gets a receipt and the asker is asked in their DM. */
export function responseToFlag(db: Database, runId: string, person: string, status: FlagStatus) {
  const isAsker = exchangeOf(db, runId)?.asker === person;
  const needsShare = status === 'needs_share';
  return {
    offerToShare: needsShare && (isAsker ? ('here' as const) : ('in their DM' as const)),
    receipt: status !== 'none' && !(needsShare && isAsker),
  };
}
