import { today } from '../conversations/bot.ts';
import { type Exchange, exchangeOf } from '../conversations/threads.ts';
import { EVERYONE, mayView } from '../conversations/visibility.ts';
import { allCases } from '../evals/cases/suite.ts';
import type { PolicyDocument } from '../policies/types.ts';
import { questionOf } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import { runsOf } from './candidates.ts';
import { type FlagStatus, flagsOn } from './signals.ts';
import type { Candidate, ReviewContext, ReviewEvent } from './types.ts';

const NUDGE_EVERY_MS = 3_600_000;

/** Who hears of a review, and what they may be told. */
export type Notice =
  /** For the review channel, which gets no content. There is one for each `period`. */
  | { type: 'nudge'; period: number }
  /** Each person hears of the question that they saw, never of someone else's wording. */
  | {
      type: 'finding';
      finding: 'fixed' | 'right' | 'duplicate' | 'gap';
      person: string;
      runId: string;
      question?: string;
    }
  | { type: 'correction'; exchange: Exchange; text?: string; source?: PolicyDocument; documents?: string[] };

function findings(db: Database, candidate: Candidate, finding: (Notice & { type: 'finding' })['finding']): Notice[] {
  return runsOf(db, candidate.id).flatMap((runId) => {
    const flaggers = flagsOn(db, runId).flatMap(({ shared, person }) => (shared ? [person] : []));
    const question = questionOf(db, runId);
    return unique(flaggers).map((person) => ({ type: 'finding', finding, person, runId, question }));
  });
}

function corrections(context: ReviewContext, candidate: Candidate): Notice[] {
  const { db, library, fileCases } = context;
  const entry = allCases(context, fileCases).find((known) => known.case.id === candidate.case_id);
  const item = candidate.draft?.case ?? entry?.case;
  const facts = item?.must_contain.map(([fact]) => fact).join('; ');
  // The thread's readers may not be in a restricted source's audience.
  const isOpen = mayView(EVERYONE, { audiences: [...candidate.audiences, ...(entry?.audiences ?? [])] });
  const content = isOpen && {
    documents: item?.must_cite,
    text: candidate.draft?.correction || (facts && `The policy says: ${facts}.`),
    source: library.shelf(EVERYONE, today(context)).documents.find(({ id }) => id === item?.must_cite[0]),
  };
  return runsOf(db, candidate.id)
    .flatMap((runId) => exchangeOf(db, runId) ?? [])
    .map((exchange) => ({ type: 'correction', exchange, ...content }));
}

export function noticesFor(context: ReviewContext, { type, candidate }: ReviewEvent): Notice[] {
  const { verdict } = candidate;
  if (type === 'fixed') return findings(context.db, candidate, 'fixed');
  if (type !== 'settled') return [{ type: 'nudge', period: Math.floor(context.now() / NUDGE_EVERY_MS) }];
  if (verdict === 'wrong') return corrections(context, candidate);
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
