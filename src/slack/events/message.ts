import { isSensitive } from '../../agent/sensitive.ts';
import { leansOn } from '../../agent/subject.ts';
import { problemWithQuestion } from '../../conversations/answer.ts';
import { type Exchange, exchangeAt, exchangesIn } from '../../conversations/threads.ts';
import { classifyDirectMessage, classifyReply, type ReplyKind } from '../../feedback/replies.ts';
import { correctionAt, recordSignal, removeCorrection } from '../../feedback/signals.ts';
import { type FullRun, loadRun } from '../../traces/runs.ts';
import type { Context } from '../context.ts';
import { tellFlagger } from '../news.ts';
import type { Person } from '../people.ts';
import { isRefusal } from '../transport/api.ts';
import { mentionsBot, messageKey, millisecondsOf } from './admit.ts';
import type { Job, Said } from './jobs.ts';
import { answerInSlack, type Question } from './question.ts';
import { asTyped, colleaguesMentioned } from './text.ts';

/** At the top of a DM, a message this long after the last answer starts afresh. */
const DM_MEMORY_MS = 30 * 60_000;
const SHORT_QUESTION_WORDS = 3;

interface Heard {
  said: Said;
  text: string;
  earlier: Exchange[];
  /** The answer that the message comes after. */
  last?: FullRun;
}

async function hear(context: Context, said: Said): Promise<Heard> {
  const { db, now } = context.desk.bot;
  const { channel, thread } = said;
  const look = () =>
    thread
      ? exchangesIn(db, channel, thread)
      : channel.startsWith('D')
        ? exchangesIn(db, channel, null).filter(({ at }) => at > now() - DM_MEMORY_MS)
        : [];
  // The thread may hang under an answer whose timestamp the outbox has yet to find.
  if (thread && channel.startsWith('D') && !look().length) await context.outbox.lanes.idle(channel);
  const earlier = look();
  const last = loadRun(db, earlier.at(-1)?.run_id ?? '');
  return {
    said,
    earlier,
    text: await asTyped(context.people, said.text),
    last: last?.text ? (last as FullRun) : undefined,
  };
}

async function kindOf(context: Context, { said, text, last, earlier }: Heard): Promise<ReplyKind> {
  const isMention = mentionsBot(context, said.text);
  const isDirect = isMention || said.channel.startsWith('D');
  const fromAsker = earlier.at(-1)?.asker === said.user;
  const mentionsColleague = !isMention && colleaguesMentioned(context.people, said.text).length > 0;
  if (isSensitive(text) || problemWithQuestion(text))
    return isDirect || (fromAsker && text && !mentionsColleague) ? 'follow_up' : 'chatter';
  if (!last) return isDirect || text.includes('?') ? 'follow_up' : 'chatter';
  if (last.outcome === 'clarify' && fromAsker && !mentionsColleague) return 'follow_up';

  const reply = {
    question: last.text.question,
    answer: last.text.answer.text,
    reply: text,
    fromAsker,
    mentionsColleague,
  };
  // A sensitive question is not sent to a model, even as the context of a reply.
  const config =
    last.outcome === 'handed_over' ? { ...context.desk.bot.config, claude: undefined } : context.desk.bot.config;
  const kind = said.thread ? await classifyReply(config, reply) : undefined;
  return !kind || (kind === 'chatter' && isMention) ? classifyDirectMessage(reply) : kind;
}

function recordCorrection(context: Context, runId: string, { said, text }: Heard, at: number): void {
  const message = messageKey(said.channel, said.ts);
  const fate = recordSignal(context.desk, { run_id: runId, person: said.user, message, kind: 'correction', text, at });
  tellFlagger(context, { runId, person: said.user, fate, key: `${message} ${at}`, thread: said.thread });
}

/** Where the bot may speak. Undefined for anyone or anywhere outside the organisation. */
async function admitSpeaker(
  context: Context,
  said: Said,
): Promise<{ person: Person; place: Question['place'] } | undefined> {
  const [person, place] = await Promise.all([
    context.people.person(said.user),
    said.shared ? ('closed' as const) : context.people.place(said.channel),
  ]);
  if (person.kind === 'outsider') return undefined;
  if (place !== 'closed') return { person, place };
  if (mentionsBot(context, said.text)) {
    const text = "I only answer in our own organisation's channels. Send me a direct message instead.";
    context.outbox.post({
      key: `closed ${messageKey(said.channel, said.ts)}`,
      channel: said.channel,
      onlyFor: said.user,
      text,
    });
  }
  return undefined;
}

export async function onMessage(context: Context, said: Said): Promise<void> {
  const { channel, ts } = said;
  if (exchangeAt(context.desk.bot.db, channel, ts)) return;
  const speaker = await admitSpeaker(context, said);
  if (!speaker) return;
  const heard = await hear(context, said);
  const { text, last } = heard;
  const kind = await kindOf(context, heard);
  if (kind === 'correction' && last && context.people.isServed(speaker.person))
    recordCorrection(context, last.id, heard, millisecondsOf(ts));
  if (kind !== 'follow_up') return;

  // People ask unrelated things one after another in a DM, and those should not carry each other along.
  const previous = last && { question: last.text.question, answer: last.text.answer.text };
  const continues = said.thread || leansOn(text, previous) || text.split(' ').length <= SHORT_QUESTION_WORDS;
  const thread = said.thread ?? (speaker.place === 'dm' ? undefined : ts);
  await answerInSlack(context, {
    text,
    asker: speaker.person,
    channel,
    place: speaker.place,
    ts,
    thread,
    earlier: continues ? heard.earlier : [],
  });
}

/** An edit can make, change or unmake a correction. It never gets a second answer. */
export async function onEdit(context: Context, edit: Job & { type: 'edit' }): Promise<void> {
  const { desk, people } = context;
  const message = messageKey(edit.channel, edit.ts);
  if (exchangeAt(desk.bot.db, edit.channel, edit.ts)) return;
  const speaker = await admitSpeaker(context, edit);
  if (!speaker || !people.isServed(speaker.person)) return;
  const heard = await hear(context, edit);
  const known = correctionAt(desk.bot.db, message);
  const run = loadRun(
    desk.bot.db,
    known?.run_id ?? heard.earlier.findLast(({ answer_ts }) => Number(answer_ts) < Number(edit.ts))?.run_id ?? '',
  );
  if (!run?.text) return;
  if ((await kindOf(context, { ...heard, last: run as FullRun })) === 'correction')
    recordCorrection(context, run.id, heard, edit.at);
  else removeCorrection(desk, message);
}

/** `/policy` is answered in the asker's DM, where the answer can be kept, reacted to and replied to. */
export async function onCommand(context: Context, { id, user, text }: Job & { type: 'command' }): Promise<void> {
  const asker = await context.people.person(user);
  if (asker.kind === 'outsider') return;
  const opened = await context.api.client.conversations.open({ users: user }).catch((error) => {
    if (!isRefusal(error)) throw error;
  });
  const channel = opened?.channel?.id;
  if (!channel || exchangeAt(context.desk.bot.db, channel, id)) return;
  await answerInSlack(context, {
    text: await asTyped(context.people, text),
    asker,
    channel,
    place: 'dm',
    ts: id,
    fromCommand: true,
    earlier: [],
  });
}
