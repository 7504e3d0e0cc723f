import type { Inquiry } from '../agent/inquiry.ts';
import type { Answer } from '../agent/types.ts';
import type { Access } from '../policies/types.ts';
import type { Profile } from '../understanding/reading.ts';

/** What could not be looked up about the asker. */
export interface Unchecked {
  access: boolean;
  profile: boolean;
}

/** What an asker may read, and whose rules are theirs, as far as that could be found out. */
export interface Standing {
  access: Access;
  profile: Profile;
  unchecked?: Unchecked;
}

/**
 * An answer made without knowing the asker says so. If it found nothing, the policies may cover the question all
 * the same, so it is a failure and no gap. What a channel reads does not depend on the asker, and stays as it is.
 */
export function admitUnchecked(inquiry: Inquiry, answer: Answer, unchecked?: Unchecked): Answer {
  const { task, reading, phrases } = inquiry;
  const admissions = [
    ...(unchecked?.access ? [phrases.say('accessUnchecked')] : []),
    ...(unchecked?.profile ? [phrases.say('profileUnchecked')] : []),
  ];
  const isOnlyHelp = answer.concern === 'crisis' || (!!answer.concern && !reading.question);
  if (!admissions.length || task.inChannel || isOnlyHelp || answer.outcome === 'no_question') return answer;
  if (answer.outcome !== 'not_covered') return { ...answer, notes: [...answer.notes, ...admissions] };
  return asFailure(inquiry, answer, admissions);
}

/** For an answer that found nothing because it could not look. */
export function asFailure({ phrases }: Inquiry, answer: Answer, admissions: string[] = []): Answer {
  const text = [...admissions, phrases.say('lookup', { owner: answer.owner })].join(' ');
  return { ...answer, outcome: 'failed', failure: 'lookup', text, citations: [], notes: [] };
}

/** For an asker in a channel, in place of the word on which of the answer's rules is theirs. */
export function ownRuleUnchecked({ phrases }: Inquiry, answer: Answer, unchecked?: Unchecked): Answer | undefined {
  if (!unchecked?.profile || !answer.citations.length) return undefined;
  return { outcome: 'answered', text: phrases.say('profileUnchecked'), citations: [], notes: [], owner: answer.owner };
}
