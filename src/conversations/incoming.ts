import type { FullRun } from '../runs/run.ts';
import { runsWithText } from '../runs/runs.ts';
import { DAY_MS } from '../support/dates.ts';
import type { Situation } from '../understanding/reading.ts';
import type { Bot } from './bot.ts';
import type { Person } from './people.ts';
import { type Exchange, exchangeAt, exchangesIn, type History, historyFrom } from './threads.ts';
import type { Standing } from './unchecked.ts';

/** At the top of a DM, a message this long after the last answer is about something new, unless it says otherwise. */
const PAUSE_MS = 30 * 60_000;
/** People come back days later to say that an answer was wrong. */
const DM_MEMORY_MS = 14 * DAY_MS;

/** A message in Slack that concerns the bot, narrowed to what its rules need. */
export interface Incoming extends Standing {
  text: string;
  writer: Person;
  channel: string;
  place: 'dm' | 'public' | 'private';
  /** The message's timestamp, or the id of a slash command. */
  ts: string;
  /** The thread that it is in, if any. */
  thread?: string;
  mentionsBot?: boolean;
  mentionsColleague?: boolean;
  hasAttachment?: boolean;
  isCommand?: boolean;
  isEdit?: boolean;
  /** It is in a help channel, and does not mention the bot. */
  isOverheard?: boolean;
  /** A colleague who asked the bot to answer it. */
  passedOnBy?: Person;
}

/** What came before a message in its thread, or at the top of its DM. */
export interface Conversation {
  situation: Situation;
  /** Oldest first, as far as their text is still held. */
  runs: FullRun[];
  /** The part of them that a model may be shown. */
  earlier: History;
  /** The bot has helped someone here in private, and said nothing that the thread can see. */
  isUnseen: boolean;
}

export function conversationBefore(bot: Bot, incoming: Incoming): Conversation {
  const { channel, thread, place, writer } = incoming;
  const inChannel = place !== 'dm';
  const age = ({ at }: Exchange) => (thread ? 0 : bot.now() - at);
  const standsAlone = incoming.isCommand || (inChannel && !thread);
  const all = standsAlone
    ? []
    : exchangesIn(bot.db, channel, thread ?? null, incoming.isEdit ? incoming.ts : undefined);
  const remembered = all.filter((exchange) => age(exchange) < DM_MEMORY_MS);
  const last = remembered.at(-1);
  const afterPause = !!last && age(last) >= PAUSE_MS;
  const exchanges = afterPause ? remembered : remembered.filter((exchange) => age(exchange) < PAUSE_MS);
  const runs = runsWithText(
    bot.db,
    exchanges.map(({ run_id }) => run_id),
  ).filter(({ outcome }) => outcome !== 'no_question');
  const isHelp = ({ outcome }: FullRun) => outcome === 'handed_over';
  const wasAnswered = !!incoming.isEdit && !!exchangeAt(bot.db, channel, incoming.ts);
  return {
    runs,
    earlier: historyFrom(runs, incoming.access),
    isUnseen: inChannel && runs.length > 0 && runs.every(isHelp),
    situation: {
      aimedAtBot: !inChannel || !!incoming.mentionsBot || !!incoming.passedOnBy || wasAnswered,
      inThread: !!thread,
      inChannel,
      fromAsker: last ? last.asker === writer.id : !inChannel,
      mentionsColleague: !!incoming.mentionsColleague,
      afterPause,
      afterHelp: (!afterPause && last?.asker === writer.id && runs.at(-1)?.text.answer.concern) || 'none',
    },
  };
}
