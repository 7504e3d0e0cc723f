import { usesModel } from '../../agent/agents.ts';
import { isSensitive } from '../../agent/sensitive.ts';
import { answerQuestion, problemWithQuestion } from '../../conversations/answer.ts';
import { type Exchange, historyFrom, runsAskedBy, saveExchange } from '../../conversations/threads.ts';
import type { FullRun } from '../../runs/runs.ts';
import type { Context } from '../context.ts';
import type { Person } from '../people.ts';
import { answerMessage } from '../views/answer.ts';
import { escapeText } from '../views/text.ts';
import { messageKey } from './admit.ts';

const HOUR_MS = 3_600_000;

export interface Question {
  text: string;
  asker: Person;
  channel: string;
  place: 'dm' | 'public' | 'private';
  /** The message that asked, or the id of the slash command. */
  ts: string;
  fromCommand?: boolean;
  /** Where the answer goes. */
  thread?: string;
  earlier: Exchange[];
}

function whyNotAnswered({ desk, settings, people }: Context, { asker, text }: Question): string | undefined {
  const { db, now, config } = desk.bot;
  // Nobody who needs the confidential route is turned away.
  if (isSensitive(text)) return problemWithQuestion(text);
  if (!people.isServed(asker)) return `I can't answer for guest accounts here. Please ask ${config.contact}.`;
  if (runsAskedBy(db, asker.id, now() - HOUR_MS).length >= settings.questionsPerHour) {
    return `You've reached the limit of ${settings.questionsPerHour} questions an hour. Please try again later, or ask ${config.contact}.`;
  }
  return problemWithQuestion(text);
}

/** Answers are shown only once checked, so meanwhile a reaction says that the bot is at work. */
function showWorking({ api, desk }: Context, { channel, ts, fromCommand }: Question): () => void {
  if (fromCommand || !usesModel(desk.bot.agent)) return () => {};
  const reaction = { channel, timestamp: ts, name: 'eyes' };
  const added = api.client.reactions.add(reaction).catch(() => {});
  return () => void added.then(() => api.client.reactions.remove(reaction)).catch(() => {});
}

export async function answerInSlack(context: Context, question: Question): Promise<void> {
  const { desk, people, outbox, log } = context;
  const { bot } = desk;
  const { asker, channel, ts, thread, text } = question;
  const reply = { key: `answer ${messageKey(channel, ts)}`, channel, thread };
  const refusal = whyNotAnswered(context, question);
  if (refusal) return outbox.post({ ...reply, key: `refused ${reply.key}`, text: escapeText(refusal) });

  const done = showWorking(context, question);
  const inChannel = question.place !== 'dm';
  const [access, profile] = await Promise.all([people.access(asker, inChannel), people.profile(asker)]);
  const { runIds, ...earlier } = historyFrom(bot, question.earlier, access);
  // One transaction holds the run, its place in the thread and its post: after a crash there are all three or none.
  const alongside = (run: FullRun) => {
    if (!context.inbox.holdsWorkFrom(asker.id)) throw new Error('The asker was erased while being answered.');
    saveExchange(
      bot.db,
      { run_id: run.id, at: run.at, asker: asker.id, channel, thread: thread ?? null, question_ts: ts },
      runIds,
    );
    outbox.post({
      ...reply,
      runId: run.id,
      orTo: inChannel ? asker.id : undefined,
      ...answerMessage(run, !!question.fromCommand),
    });
  };
  const isPrivate = question.place !== 'public' || earlier.isPrivate;
  const run = await answerQuestion(bot, {
    ...earlier,
    question: text,
    source: 'slack',
    access,
    profile,
    inChannel,
    isPrivate,
    alongside,
  }).finally(done);
  log.info(
    {
      run: run.id,
      outcome: run.outcome,
      failure: run.text.answer.failure,
      ms: Math.round(run.duration_ms),
      calls: run.calls,
    },
    'answered',
  );
}
