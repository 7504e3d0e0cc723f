import { sum } from '../../support/lists.ts';
import { wordingKey } from '../../support/text.ts';
import { CALLS_IT_WRONG, type Cues } from './reply-cues.ts';

export type ReplyKind = 'correction' | 'follow_up' | 'chatter';

/** How strongly each cue points to a correction, as `bench/fit-replies.ts` finds on the development replies. */
const WEIGHTS: Partial<Record<keyof Cues, number>> = {
  change: 15,
  negativeQuestion: 12,
  authority: 11,
  reports: 11,
  ownSituation: 11,
  callsItWrong: 10,
  hedge: 9,
  now: 9,
  contrast: 8,
  negation: 7,
  bareFigure: 7,
  newFigure: 6,
  compares: 6,
  opensWithNo: 6,
  speaksForUs: 6,
  pointsAtAnswer: 6,
  regrets: 6,
  ruleTalk: 5,
  states: 5,
  closelyOnTopic: 5,
  sameUnit: 4,
  namesPlace: 3,
  onTopic: 2,
  continues: -1,
  doingIt: -3,
  aboutSelf: -5,
  questionMark: -6,
  emoji: -6,
  friendly: -9,
  toColleague: -11,
  opensAsQuestion: -13,
  ownMistake: -19,
};
const ENOUGH_FOR_A_CORRECTION = 10;

/** What a reply in one of the bot's threads is. */
export function kindOfReply(cues: Cues): ReplyKind {
  const score = sum(Object.entries(WEIGHTS).map(([cue, weight]) => (cues[cue as keyof Cues] ? weight : 0)));
  if (score >= ENOUGH_FOR_A_CORRECTION) return 'correction';
  const asks = cues.questionMark || cues.opensAsQuestion || (cues.continues && !cues.friendly);
  return asks && cues.hasWords && !cues.toColleague ? 'follow_up' : 'chatter';
}

const POINTS_AT_ANSWER = /^(\S+ ){0,3}(that|thats|this|it|its|you|youre|your|no|nope|wrong|incorrect|outdated)\b/;
const VERDICT_WORDS = 3;

/** Outside a thread a message may be about anything, so it counts as a correction only if it points at the answer. */
export function plainlyDisputes(reply: string, cues: Cues): boolean {
  const text = wordingKey(reply);
  const words = text.split(' ');
  const isBareVerdict = words.length <= VERDICT_WORDS && !cues.aboutSelf && CALLS_IT_WRONG.test(words.at(-1) ?? '');
  const disputes =
    cues.callsItWrong || cues.negativeQuestion || (!cues.questionMark && (cues.newFigure || cues.change));
  return (POINTS_AT_ANSWER.test(text) || isBareVerdict) && disputes && !cues.opensAsQuestion;
}
