import * as z from 'zod';
import type { AgentConfig } from '../agent/types.ts';
import { askSmallModel, choice } from '../claude/structured.ts';
import { sum } from '../support/lists.ts';
import { wordingKey } from '../support/text.ts';
import { type Cues, cuesIn, type ThreadReply } from './reply-cues.ts';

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

function kindFrom(cues: Cues): ReplyKind {
  const score = sum(Object.entries(WEIGHTS).map(([cue, weight]) => (cues[cue as keyof Cues] ? weight : 0)));
  if (score >= ENOUGH_FOR_A_CORRECTION) return 'correction';
  const asks = cues.questionMark || cues.opensAsQuestion || (cues.continues && !cues.friendly);
  return asks && cues.hasWords && !cues.toColleague ? 'follow_up' : 'chatter';
}

export const classifyByRules = (reply: ThreadReply): ReplyKind => kindFrom(cuesIn(reply));

const PROMPT = `A policy bot answered a question in Slack, and someone replied in the thread. Say what the reply is:
- correction: it claims, or suggests in a question, that the answer is wrong, outdated or incomplete.
- follow_up: it asks the bot something more.
- chatter: thanks, a remark, or colleagues talking to each other.`;

const kindSchema = z.object({ kind: choice(['correction', 'follow_up', 'chatter']) });

/** The small model decides when there is one. The rules decide when there is none, or it fails. */
export async function classifyReply(config: AgentConfig, reply: ThreadReply): Promise<ReplyKind> {
  const ruling = await askSmallModel(config, { system: PROMPT, input: reply, schema: kindSchema }, 5000);
  return ruling?.kind ?? classifyByRules(reply);
}

const PLEASANTRY =
  /^(?:(?:thanks?|thank|you|thx|ty|ta|cheers|ok(?:ay)?|k|great|cool|perfect|brilliant|nice|good|bot|got|it|no|worries|problem|so|very|much|a|lot|that|thats|helps|helpful|will|do|noted|awesome|lol|bye|makes|sense|understood)(?: |$))+$/;

const THANKS_FIRST = /^\W*(thanks?|thx|ty|cheers|great|perfect|brilliant|awesome|haha+|lol|cool|nice)\b/;

/** For a message aimed at the bot, in a DM or with a mention. It is a question unless it plainly is not. */
export function classifyDirectMessage(reply: ThreadReply): ReplyKind {
  const text = reply.reply.toLowerCase().replace(/['’]|:[\w+-]+:/g, '');
  const cues = cuesIn(reply);
  const kind = kindFrom(cues);
  if (
    PLEASANTRY.test(wordingKey(text)) ||
    (kind === 'chatter' && THANKS_FIRST.test(text) && !/\b(need|want|please|about)\b/.test(text))
  )
    return 'chatter';
  const pointsBack = /^\W*(\w+\W+){0,3}(that|thats|this|it|its|you|youre|your|no|nope|wrong|incorrect|outdated)\b/.test(
    text,
  );
  const disputes =
    cues.callsItWrong || cues.negativeQuestion || (!cues.questionMark && (cues.newFigure || cues.change));
  return pointsBack && disputes && !cues.opensAsQuestion && kind === 'correction' ? 'correction' : 'follow_up';
}

/** "My manager says I can't. Is that right?" disputes nothing outright, and still wants an answer. */
export function alsoAsks(reply: ThreadReply): boolean {
  const { questionMark, callsItWrong, negativeQuestion } = cuesIn(reply);
  return questionMark && !callsItWrong && !negativeQuestion;
}
