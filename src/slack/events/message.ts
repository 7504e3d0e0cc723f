import type { Incoming } from '../../conversations/incoming.ts';
import { routeMessage } from '../../conversations/route.ts';
import { exchangeAt, exchangesIn } from '../../conversations/threads.ts';
import { recordSignal, removeCorrection } from '../../feedback/signals.ts';
import { eraseReplacedRun, isSameWording, rewordRun } from '../../privacy/edits.ts';
import { questionOf } from '../../runs/runs.ts';
import type { Context } from '../context.ts';
import { tellFlagger } from '../notify.ts';
import { isRefusal } from '../transport/api.ts';
import { slackFields } from '../transport/failures.ts';
import { requestStatus } from '../views/requests.ts';
import { escapeText } from '../views/text.ts';
import { messageAbove, messageAt } from './above.ts';
import { mentionsBot, messageKey, millisecondsOf } from './admit.ts';
import { answerInSlack } from './answer.ts';
import type { Job, Said } from './jobs.ts';
import { asTyped, colleaguesMentioned } from './text.ts';

const THANKED = 'raised_hands';

/** Undefined for anyone or anywhere outside the organisation. */
async function incomingFrom({ db, people, outbox }: Context, said: Said): Promise<Incoming | undefined> {
  const { channel, ts, thread, hasAttachment } = said;
  const [writer, place] = await Promise.all([
    people.person(said.user),
    said.shared ? ('closed' as const) : people.place(channel),
  ]);
  if (writer.kind === 'outsider') return undefined;
  if (place === 'closed') {
    const text =
      "I can't answer here: this conversation is shared with another organisation, or closed to me. Send me a direct message instead.";
    if (mentionsBot(people, said.text))
      outbox.post({ key: `closed ${messageKey(channel, ts)}`, channel, onlyFor: said.user, text });
    return undefined;
  }
  // The thread may hang under an answer whose timestamp the outbox has yet to find.
  if (thread && place === 'dm' && !exchangesIn(db, channel, thread).length) await outbox.queues.idle(channel);
  const [text, standing] = await Promise.all([asTyped(people, said.text), people.standing(writer, place !== 'dm')]);
  const mentions = {
    mentionsBot: mentionsBot(people, said.text),
    mentionsColleague: colleaguesMentioned(people, said.text).length > 0,
  };
  return { text, writer, ...standing, channel, place, ts, thread, hasAttachment, ...mentions };
}

/** Does what a message calls for, and says if that was to answer it. `at` is when it was written or edited. */
async function respond(context: Context, incoming: Incoming, at = millisecondsOf(incoming.ts)): Promise<boolean> {
  const { bot, db, review, settings, api, outbox, log } = context;
  const { text, writer, channel, ts, thread, place } = incoming;
  const message = messageKey(channel, ts);
  const say = (key: string, words: string) =>
    outbox.post({ key, channel, thread: thread ?? (place === 'dm' ? undefined : ts), text: escapeText(words) });

  const { response, corrects: runId, phrases, helpLine } = await routeMessage(bot, incoming, settings);
  if (runId) {
    const status = recordSignal(review, { run_id: runId, person: writer.id, message, kind: 'correction', text, at });
    tellFlagger(context, {
      runId,
      person: writer.id,
      status,
      key: `${message} ${at}`,
      thread,
      phrases,
      helpLine,
      anew: !incoming.isEdit,
    });
  } else if (incoming.isEdit) removeCorrection(review, message);

  if (response.type === 'answer') await answerInSlack(context, incoming, response);
  if (response.type === 'refusal') say(`refused ${message}`, response.text);
  if (response.type === 'requests') {
    const onlyFor = place === 'dm' ? undefined : writer.id;
    for (const request of response.requests) {
      const status = requestStatus(db, request, bot.timeZone);
      outbox.post({
        key: `status ${message} ${request.id}`,
        channel,
        thread,
        onlyFor,
        about: request.run_id,
        ...status,
      });
    }
  }
  if (response.type === 'reaction')
    await api.client.reactions
      .add({ channel, timestamp: ts, name: THANKED })
      .catch((error) => log.warn(slackFields(error), 'slack.reaction_failed'));
  if (response.type === 'above') {
    const said = await messageAbove(context, incoming);
    const above = said && (await incomingFrom(context, said));
    if (!above) say(`above ${message}`, phrases.say('nothingAbove'));
    else if (exchangeAt(db, channel, above.ts)) say(`above ${message}`, phrases.say('answeredAbove'));
    else await respond(context, { ...above, access: incoming.access, passedOnBy: writer });
  }
  return response.type === 'answer';
}

export async function onMessage(context: Context, said: Said): Promise<void> {
  if (exchangeAt(context.db, said.channel, said.ts)) return;
  const incoming = await incomingFrom(context, said);
  if (incoming) await respond(context, incoming);
}

/** A new message in a help channel, which did not mention the bot. */
export async function onOverheard(context: Context, { channel, ts }: Job & { type: 'overheard' }): Promise<void> {
  const held = context.overheard.get(messageKey(channel, ts));
  context.overheard.delete(messageKey(channel, ts));
  if (exchangeAt(context.db, channel, ts)) return;
  const said = held ?? (await messageAt(context, channel, ts));
  const incoming = said && (await incomingFrom(context, said));
  if (incoming && !incoming.mentionsBot) await respond(context, { ...incoming, isOverheard: true });
}

/** An edited message is read afresh. If it had an answer, that one answer is updated. */
export async function onEdit(context: Context, edit: Job & { type: 'edit' }): Promise<void> {
  const { db, people } = context;
  const runId = exchangeAt(db, edit.channel, edit.ts)?.run_id;
  const text = await asTyped(people, edit.text);
  if (runId && isSameWording(questionOf(db, runId), text)) return rewordRun(db, runId, text);
  const incoming = await incomingFrom(context, edit);
  const wasAnswered = !!incoming && (await respond(context, { ...incoming, isEdit: true }, edit.at));
  if (!runId || exchangeAt(db, edit.channel, edit.ts)?.run_id !== runId) return;
  // The old answer is still on show: either the new words got the same one, or they ask nothing.
  if (wasAnswered) rewordRun(db, runId, text);
  else db.write(() => eraseReplacedRun(db, runId));
}

/** `/policy` is answered in the asker's DM, where the answer can be kept, reacted to and replied to. */
export async function onCommand(context: Context, { id, user, text }: Job & { type: 'command' }): Promise<void> {
  if ((await context.people.person(user)).kind === 'outsider') return;
  const opened = await context.api.client.conversations.open({ users: user }).catch((error) => {
    if (!isRefusal(error)) throw error;
    context.log.warn(slackFields(error), 'slack.dm_refused');
  });
  const channel = opened?.channel?.id;
  if (!channel || exchangeAt(context.db, channel, id)) return;
  const incoming = await incomingFrom(context, { channel, ts: id, user, text });
  if (incoming) await respond(context, { ...incoming, isCommand: true });
}
