import { isSensitive } from '../../agent/sensitive.ts';
import { leansOn } from '../../agent/subject.ts';
import { problemWithQuestion } from '../../conversations/answer.ts';
import { type Exchange, exchangeAt, exchangesIn } from '../../conversations/threads.ts';
import { alsoAsks, classifyDirectMessage, classifyReply } from '../../feedback/replies.ts';
import { cuesIn, turnMeantBy } from '../../feedback/reply-cues.ts';
import { correctionAt, recordSignal, removeCorrection } from '../../feedback/signals.ts';
import { rewordRun } from '../../privacy/erase.ts';
import { type FullRun, runsWithText } from '../../runs/runs.ts';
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
  /** Their runs, as far as the text is still held. */
  runs: FullRun[];
  isDirect: boolean;
}

async function hear(context: Context, said: Said): Promise<Heard> {
  const { db, now } = context.desk.bot;
  const { channel, thread } = said;
  const isDm = channel.startsWith('D');
  // The thread may hang under an answer whose timestamp the outbox has yet to find.
  if (thread && isDm && !exchangesIn(db, channel, thread).length) await context.outbox.queues.idle(channel);
  const earlier =
    thread || isDm
      ? exchangesIn(db, channel, thread ?? null).filter(({ at }) => thread || at > now() - DM_MEMORY_MS)
      : [];
  const runs = runsWithText(
    db,
    earlier.map(({ run_id }) => run_id),
  );
  return {
    said,
    earlier,
    runs,
    text: await asTyped(context.people, said.text),
    isDirect: isDm || mentionsBot(context, said.text),
  };
}

const turnOf = ({ id, text }: FullRun) => ({ id, question: text.question, answer: text.answer.text });

/** Whether a message disputes an answer, asks something, both or neither. */
async function intentOf(
  context: Context,
  { said, text, runs, earlier, isDirect }: Heard,
): Promise<{ corrects?: string; asks?: boolean }> {
  const last = runs.at(-1);
  if (problemWithQuestion(text) || (isDirect && !last)) return { asks: isDirect };
  const fromAsker = earlier.at(-1)?.asker === said.user;
  const mentionsColleague = !isDirect && colleaguesMentioned(context.people, said.text).length > 0;
  const reply = {
    question: last?.text.question ?? '',
    answer: last?.text.answer.text ?? '',
    reply: text,
    fromAsker,
    mentionsColleague,
  };
  const cues = cuesIn(reply);
  if (!last || isSensitive(text) || (last.outcome === 'clarify' && fromAsker)) {
    return {
      asks: isDirect || (!mentionsColleague && ((fromAsker && !!last) || cues.questionMark || cues.opensAsQuestion)),
    };
  }

  const { config } = context.desk.bot;
  // A sensitive question is not sent to a model, even as the context of a reply.
  const inThread =
    said.thread &&
    (await classifyReply(last.outcome === 'handed_over' ? { ...config, claude: undefined } : config, reply));
  const mayBeTerseQuestion = isDirect && inThread === 'chatter' && !cues.friendly && !cues.emoji && !cues.ownMistake;
  const kind = !inThread || mayBeTerseQuestion ? classifyDirectMessage(reply) : inThread;
  if (kind !== 'correction') return { asks: kind === 'follow_up' };
  return { corrects: turnMeantBy(text, runs.map(turnOf))?.id, asks: isDirect && alsoAsks(reply) };
}

function recordCorrection(context: Context, runId: string, { said, text }: Heard, at: number): void {
  const message = messageKey(said.channel, said.ts);
  const status = recordSignal(context.desk, {
    run_id: runId,
    person: said.user,
    message,
    kind: 'correction',
    text,
    at,
  });
  tellFlagger(context, { runId, person: said.user, status, key: `${message} ${at}`, thread: said.thread });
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
  const { text, runs } = heard;
  const { corrects, asks } = await intentOf(context, heard);
  if (corrects && context.people.isServed(speaker.person))
    recordCorrection(context, corrects, heard, millisecondsOf(ts));
  if (!asks) return;

  // People ask unrelated things one after another in a DM, and those should not carry each other along.
  const previous = runs.map(turnOf).at(-1);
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

/** An edit changes our copy of a question, or makes, changes or unmakes a correction. It never gets a second answer. */
export async function onEdit(context: Context, edit: Job & { type: 'edit' }): Promise<void> {
  const { desk, people } = context;
  const exchange = exchangeAt(desk.bot.db, edit.channel, edit.ts);
  if (exchange) return rewordRun(desk.bot.db, exchange.run_id, await asTyped(people, edit.text));
  if (edit.wasRefused) return onMessage(context, edit);

  const speaker = await admitSpeaker(context, edit);
  if (!speaker || !people.isServed(speaker.person)) return;
  const message = messageKey(edit.channel, edit.ts);
  const heard = await hear(context, edit);
  const known = correctionAt(desk.bot.db, message)?.run_id;
  const before = heard.earlier
    .filter(({ answer_ts }) => Number(answer_ts) < Number(edit.ts))
    .map(({ run_id }) => run_id);
  const { corrects } = await intentOf(context, { ...heard, runs: runsWithText(desk.bot.db, known ? [known] : before) });
  if (corrects) recordCorrection(context, corrects, heard, edit.at);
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
