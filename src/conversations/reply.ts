import type { Inquiry } from '../agent/inquiry.ts';
import { ownRule } from '../agent/own-rule.ts';
import type { Answer } from '../agent/types.ts';
import type { FullRun } from '../runs/run.ts';
import { loadRun } from '../runs/runs.ts';
import type { Profile, Reading } from '../understanding/reading.ts';
import { answerQuestion, isChecked, type Understood } from './answer.ts';
import type { Bot } from './bot.ts';
import type { Conversation, Incoming } from './incoming.ts';
import { markWelcomed } from './people.ts';
import { askOf, makesTurn } from './route.ts';
import { type Exchange, exchangeAt, NO_HISTORY, replaceExchange, saveExchange } from './threads.ts';
import { recordTold } from './told.ts';
import { ownRuleUnchecked } from './unchecked.ts';

/** An answer with all that goes with it, for Slack to draw. */
export interface Delivery {
  run: FullRun;
  /** The thread that the answer goes in. */
  thread?: string;
  /** Help for someone in a channel, which nobody else there may see. */
  isConfidential: boolean;
  /** Votes and follow-ups can refer to it. A greeting is not kept. */
  isKept: boolean;
  /** Which of a public answer's rules is the asker's, for them alone. */
  ownRule?: Answer;
  /** What the asker has said of themselves, and their profile lacks. */
  toSave?: Profile;
  /** The run that answered this message before it was edited. */
  replaces?: string;
  /** The edit left the answer as it was, so nothing needs posting. */
  isUnchanged: boolean;
}

function unsaved({ writer }: Reading, profile: Profile): Profile | undefined {
  const country = profile.country ? undefined : writer.country;
  const workerType = profile.workerType ? undefined : writer.workerType;
  return country || workerType ? { country, workerType } : undefined;
}

/**
 * Answers a message that has been read. One transaction holds the run, its place in the thread and whatever
 * `deliver` queues: after a crash there are all three or none.
 */
export function replyTo(
  bot: Bot,
  incoming: Incoming,
  { understood, conversation }: { understood: Understood; conversation: Conversation },
  deliver: (delivery: Delivery) => void,
): Promise<FullRun> {
  const { db } = bot;
  const { writer, channel, ts, place, profile, isOverheard } = incoming;
  const { reading } = understood;
  const inChannel = place !== 'dm';
  const thread = incoming.thread ?? (inChannel ? ts : undefined);
  const isTurn = makesTurn(reading);
  const wantsContext = reading.followsOn || (reading.intent === 'wants_person' && !conversation.situation.afterPause);
  const earlier = wantsContext || conversation.situation.inThread ? conversation.earlier : NO_HISTORY;

  function keep(run: FullRun, before?: Exchange): void {
    const exchange = { run_id: run.id, at: run.at, asker: writer.id, channel, thread: thread ?? null, question_ts: ts };
    if (before) replaceExchange(db, before, exchange, earlier.runIds);
    else saveExchange(db, exchange, earlier.runIds);
    recordTold(db, run);
  }

  function alongside(run: FullRun, inquiry: Inquiry): void {
    const { answer } = run.text;
    if (isOverheard && !isChecked(answer) && !answer.concern) return;
    const isKept = isTurn && (!isOverheard || isChecked(answer));
    const before = isKept ? exchangeAt(db, channel, ts) : undefined;
    const isUnchanged = !!before && loadRun(db, before.run_id)?.text?.answer.text === answer.text;
    const isHelp = answer.outcome === 'handed_over';
    if (isKept && !isUnchanged) keep(run, before);
    if (!inChannel) markWelcomed(db, writer.id);
    deliver({
      run,
      thread,
      isKept,
      isUnchanged,
      replaces: before?.run_id,
      isConfidential: inChannel && isHelp,
      ownRule:
        inChannel && !isHelp
          ? (ownRuleUnchecked(inquiry, answer, incoming.unchecked) ?? ownRule(inquiry, answer, profile))
          : undefined,
      toSave: isHelp ? undefined : unsaved(reading, profile),
    });
  }

  const ask = {
    ...askOf(incoming, { ...conversation, earlier }),
    audiences: earlier.audiences,
    documents: earlier.documents,
    isPrivate: place !== 'public' || earlier.isPrivate,
    figuresOnly: !isTurn,
    isOverheard,
    alongside,
  };
  return answerQuestion(bot, ask, understood);
}
