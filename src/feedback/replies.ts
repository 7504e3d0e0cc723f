import * as z from 'zod';
import type { AgentConfig } from '../agent/types.ts';
import { choice, readStructured, structuredRequest } from '../claude/structured.ts';
import { sum } from '../support/lists.ts';
import { type Cues, cuesIn, type Reply } from './reply-cues.ts';

export type ReplyKind = 'correction' | 'follow_up' | 'chatter';

/** How strongly each cue points to a correction: a logistic regression on the development replies in `bench/data`, rounded. */
const WEIGHTS: Partial<Record<keyof Cues, number>> = {
  callsItWrong: 12,
  change: 12,
  reports: 8,
  negativeQuestion: 8,
  authority: 7,
  hedge: 7,
  negation: 6,
  contrast: 5,
  newFigure: 5,
  bareFigure: 4,
  onTopic: 4,
  closelyOnTopic: 3,
  states: 3,
  ruleTalk: 3,
  sameUnit: 2,
  toColleague: -2,
  emoji: -3,
  continues: -4,
  questionMark: -4,
  friendly: -7,
  aboutSelf: -7,
  ownMistake: -8,
  opensAsQuestion: -11,
};
const ENOUGH_FOR_A_CORRECTION = 9;

export function classifyByRules(reply: Reply): ReplyKind {
  const cues = cuesIn(reply);
  const score = sum(Object.entries(WEIGHTS).map(([cue, weight]) => (cues[cue as keyof Cues] ? weight : 0)));
  if (score >= ENOUGH_FOR_A_CORRECTION) return 'correction';
  const asks = cues.questionMark || cues.opensAsQuestion || (cues.continues && !cues.friendly);
  return asks && cues.hasWords && !cues.toColleague ? 'follow_up' : 'chatter';
}

const PROMPT = `A policy bot answered a question in Slack, and someone replied in the thread. Say what the reply is:
- correction: it claims, or suggests in a question, that the answer is wrong, outdated or incomplete.
- follow_up: it asks the bot something more.
- chatter: thanks, a remark, or colleagues talking to each other.`;

const kindSchema = z.object({ kind: choice(['correction', 'follow_up', 'chatter']) });

/** The small model decides when there is one. The rules decide when there is none, or it fails. */
export async function classifyReply({ claude, smallModel }: AgentConfig, reply: Reply): Promise<ReplyKind> {
  const request = structuredRequest(smallModel, { system: PROMPT, input: reply, schema: kindSchema });
  const result = await claude?.call(request, { timeoutMs: 5000, retries: 0 });
  return (result?.ok && readStructured(result.message, kindSchema)?.kind) || classifyByRules(reply);
}

const PLEASANTRY =
  /^(?:(?:thanks?|thank|you|thx|ty|ta|cheers|ok(?:ay)?|k|great|cool|perfect|brilliant|nice|good|bot|got|it|no|worries|problem|so|very|much|a|lot|that|thats|helps|helpful|will|do|noted|awesome|lol|bye|makes|sense|understood)(?: |$))+$/;

const THANKS_FIRST = /^\W*(thanks?|thx|ty|cheers|great|perfect|brilliant|awesome|haha+|lol|cool|nice)\b/;

/** For a message aimed at the bot, in a DM or with a mention. It is a question unless it plainly is not. */
export function classifyDirectMessage(reply: Reply): ReplyKind {
  const text = reply.reply.toLowerCase().replace(/['’]|:[\w+-]+:/g, '');
  const words = text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
  const kind = classifyByRules(reply);
  if (
    PLEASANTRY.test(words) ||
    (kind === 'chatter' && THANKS_FIRST.test(text) && !/\b(need|want|please|about)\b/.test(text))
  )
    return 'chatter';
  const cues = cuesIn(reply);
  const pointsBack = /^\W*(\w+\W+){0,3}(that|thats|this|it|its|you|youre|your|no|nope|wrong|incorrect|outdated)\b/.test(
    text,
  );
  const disputes =
    cues.callsItWrong || cues.negativeQuestion || (!cues.questionMark && (cues.newFigure || cues.change));
  return pointsBack && disputes && !cues.opensAsQuestion && kind === 'correction' ? 'correction' : 'follow_up';
}

/** "My manager says I can't. Is that right?" disputes nothing outright, and still wants an answer. */
export function alsoAsks(reply: Reply): boolean {
  const { questionMark, callsItWrong, negativeQuestion } = cuesIn(reply);
  return questionMark && !callsItWrong && !negativeQuestion;
}
