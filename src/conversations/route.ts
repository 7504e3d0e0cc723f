import { helpLine } from '../agent/help.ts';
import { type Phrasebook, phrasebookFor } from '../agent/languages/phrasebook.ts';
import type { Reading } from '../understanding/reading.ts';
import { turnMeantBy } from '../understanding/rules/reply-cues.ts';
import { pointsAbove } from '../understanding/rules/small-talk.ts';
import { type Ask, problemWithQuestion, readMessage, recordCalls, type Understood } from './answer.ts';
import type { Bot } from './bot.ts';
import { type Conversation, conversationBefore, type Incoming } from './incoming.ts';
import { type GuestSettings, isServed } from './people.ts';
import type { PersonRequest } from './requests.ts';
import { latestRequestsOf } from './requests.ts';
import { questionsAskedBetween } from './threads.ts';

const HOUR_MS = 3_600_000;

export interface Admission {
  guests: GuestSettings;
  questionsPerHour: number;
}

export type Response =
  | { type: 'answer'; understood: Understood; conversation: Conversation }
  | { type: 'refusal'; text: string }
  /** Answer the message above this one. */
  | { type: 'above' }
  /** Say where these requests to a person stand. */
  | { type: 'requests'; requests: PersonRequest[] }
  | { type: 'reaction' }
  | { type: 'silence' };

export interface Routed {
  response: Response;
  /** The run whose answer the message disputes. */
  corrects?: string;
  phrases: Phrasebook;
  /** What any reply must end with, since no model read the message. */
  helpLine?: string;
}

export const askOf = (incoming: Incoming, { situation, earlier }: Conversation): Ask => ({
  question: incoming.text,
  source: 'slack',
  access: incoming.access,
  profile: incoming.profile,
  unchecked: incoming.unchecked,
  history: earlier.turns,
  situation,
});

/** Whether a reading ends in a turn of the conversation, rather than in a greeting or the like. */
export const makesTurn = ({ intent, concern }: Reading): boolean =>
  concern !== 'none' || intent === 'question' || intent === 'correction' || intent === 'wants_person';

/** Why this person gets no answers just now, if so. */
function barTo({ db, now }: Bot, { writer, passedOnBy }: Incoming, { guests, questionsPerHour }: Admission) {
  const asker = passedOnBy ?? writer;
  if (!isServed(asker, guests)) return 'noGuests';
  return questionsAskedBetween(db, writer.id, now() - HOUR_MS, now() + HOUR_MS) >= questionsPerHour
    ? 'tooOften'
    : undefined;
}

/** A message aimed at the bot is never met with silence. Others' talk in its threads is, unless it asks something. */
function wantedBy(reading: Reading, incoming: Incoming, { situation, isUnseen }: Conversation, flags: boolean) {
  const { aimedAtBot, fromAsker, inChannel } = situation;
  if (reading.concern !== 'none') return 'answer';
  if (incoming.isOverheard) return reading.intent === 'question' ? 'answer' : 'silence';
  if (isUnseen && !aimedAtBot) return 'silence';
  if (situation.afterHelp === 'crisis' && !inChannel && !incoming.isEdit) return 'answer';
  // What an edit first said has had its greeting or reaction.
  if (incoming.isEdit && !makesTurn(reading)) return 'silence';
  if (reading.pointsAbove && inChannel && incoming.mentionsBot && !incoming.passedOnBy && !incoming.isEdit)
    return 'above';
  switch (reading.intent) {
    case 'question':
      return 'answer';
    case 'correction':
      // A flag gets its own receipt.
      return reading.alsoAsks || (aimedAtBot && !flags) ? 'answer' : 'silence';
    case 'help':
    case 'wants_person':
      return aimedAtBot || fromAsker ? 'answer' : 'silence';
    case 'small_talk':
    case 'chatter': {
      const isForBot = aimedAtBot || (fromAsker && reading.intent === 'small_talk');
      if (isForBot && reading.isThanks && !incoming.isCommand) return 'reaction';
      return aimedAtBot ? 'answer' : 'silence';
    }
  }
}

/** Reads a message once, and decides what it calls for. */
export async function routeMessage(bot: Bot, incoming: Incoming, admission: Admission): Promise<Routed> {
  const { text, hasAttachment } = incoming;
  const conversation = conversationBefore(bot, incoming);
  const { situation, runs, isUnseen } = conversation;
  const lastLanguage = runs.at(-1)?.text.language ?? 'en';

  // With no words of its own and no turn before it, there is nothing for a model to read.
  const isOnlyPointer = text ? pointsAbove(text) : situation.inThread && !hasAttachment;
  if (isOnlyPointer && situation.inChannel && incoming.mentionsBot && !runs.length && !incoming.isEdit)
    return { response: { type: 'above' }, phrases: phrasebookFor(lastLanguage) };

  const bar = barTo(bot, incoming, admission);
  if (incoming.isOverheard && (bar || incoming.mentionsColleague || problemWithQuestion(text)))
    return { response: { type: 'silence' }, phrases: phrasebookFor(lastLanguage) };
  const isOthersTalk = isUnseen && !situation.aimedAtBot && !situation.fromAsker;
  const understood = await readMessage(bot, askOf(incoming, conversation), { mayUseModel: !bar && !isOthersTalk });
  const { reading } = understood;
  const phrases = phrasebookFor(reading.language ?? lastLanguage);

  const asksForUpdate =
    reading.asksForUpdate && reading.concern === 'none' && (situation.aimedAtBot || situation.fromAsker);
  const requests =
    asksForUpdate && !incoming.isEdit && !incoming.isOverheard ? latestRequestsOf(bot, incoming.writer.id) : [];
  if (requests.length) {
    recordCalls(bot, 'slack', understood.trace);
    return { response: { type: 'requests', requests }, phrases };
  }

  const disputes =
    reading.intent === 'correction' &&
    reading.concern === 'none' &&
    bar !== 'noGuests' &&
    !isUnseen &&
    situation.afterHelp !== 'crisis';
  const turns = runs
    .filter(({ text }) => text.answer.concern !== 'crisis')
    .map(({ id, text }) => ({ id, question: text.question, answer: text.answer.text }));
  const corrects = disputes ? turnMeantBy(text, turns)?.id : undefined;
  const wanted = wantedBy(reading, incoming, conversation, !!corrects);

  function refusal(): string | undefined {
    // Nobody in trouble is turned away.
    if (reading.concern !== 'none') return undefined;
    if (!text && hasAttachment) return situation.aimedAtBot ? phrases.say('attachmentAlone') : undefined;
    if (wanted !== 'answer') return undefined;
    if (bar) return phrases.say(bar, { owner: bot.config.contact, limit: String(admission.questionsPerHour) });
    return text ? problemWithQuestion(text, phrases) : undefined;
  }

  const refused = refusal();
  const help = reading.by === 'rules' ? helpLine(phrases, bot.config) : undefined;
  if (wanted === 'answer' && !refused)
    return { response: { type: 'answer', understood, conversation }, corrects, phrases };
  recordCalls(bot, 'slack', understood.trace);
  const lines = [refused, help];
  const response: Response =
    refused || wanted === 'answer' ? { type: 'refusal', text: lines.filter(Boolean).join('\n\n') } : { type: wanted };
  return { response, corrects, phrases, helpLine: help };
}
