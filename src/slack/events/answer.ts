import { usesModel } from '../../agent/agents.ts';
import type { Incoming } from '../../conversations/incoming.ts';
import { routeTo } from '../../conversations/owners.ts';
import { type Delivery, replyTo } from '../../conversations/reply.ts';
import { makesTurn, type Response } from '../../conversations/route.ts';
import { noteDisagreement } from '../../feedback/disagreements.ts';
import { eraseReplacedRun } from '../../privacy/edits.ts';
import { eraseRunText } from '../../runs/runs.ts';
import type { Context } from '../context.ts';
import type { Post } from '../transport/post.ts';
import { answerMessage, bareAnswer, controlsFor, offerToSave, phrasesOf } from '../views/answer.ts';
import { messageKey } from './admit.ts';

/** Slack shows an ephemeral message only to someone who is there, and only until they reload, so the DM gets it too. */
function confidentialPosts({ channel, thread, writer, passedOnBy }: Incoming, { run }: Delivery): Post[] {
  const { id, text } = run;
  const whisper = (onlyFor: string, notes: string[]) => ({
    key: `help ${id} ${onlyFor}`,
    channel,
    thread,
    onlyFor,
    about: id,
    ...bareAnswer(text.answer, notes),
  });
  return [
    whisper(writer.id, [phrasesOf(text).say('alsoInDm')]),
    { key: `help ${id}`, channel: writer.id, about: id, ...bareAnswer(text.answer) },
    ...(passedOnBy ? [whisper(passedOnBy.id, [])] : []),
  ];
}

function openPosts(incoming: Incoming, delivery: Delivery, owners: Context['settings']['owners']): Post[] {
  const { channel, ts, writer, place } = incoming;
  const { run, thread, isKept, replaces, ownRule, toSave } = delivery;
  const phrases = phrasesOf(run.text);
  const offer = toSave && offerToSave(toSave, phrases);
  const answer = answerMessage(run, {
    repeatQuestion: isKept && !!incoming.isCommand,
    notes: [incoming.hasAttachment && phrases.say('attachmentIgnored'), replaces && phrases.say('updated')],
    controls: [
      ...(isKept ? controlsFor(run, !!routeTo(run.text.answer, owners)) : []),
      ...(offer && place === 'dm' ? offer.blocks : []),
    ],
  });
  const forAsker = place === 'dm' ? [] : [ownRule && bareAnswer(ownRule), offer].filter((message) => !!message);
  const identity = isKept
    ? { key: `answer ${run.id}`, runId: run.id, replaces }
    : { key: `reply ${messageKey(channel, ts)}` };
  return [
    { ...identity, channel, thread, orTo: place === 'dm' || incoming.isOverheard ? undefined : writer.id, ...answer },
    ...forAsker.map((message, index) => ({
      key: `own ${run.id} ${index}`,
      channel,
      thread,
      onlyFor: writer.id,
      ...message,
    })),
  ];
}

export async function answerInSlack(context: Context, incoming: Incoming, response: Response & { type: 'answer' }) {
  const { bot, db, working, inbox, outbox, settings, log } = context;
  const { reading } = response.understood;
  const takesAWhile =
    usesModel(bot.agent) &&
    makesTurn(reading) &&
    reading.concern === 'none' &&
    !incoming.isCommand &&
    !incoming.isOverheard;
  const done = takesAWhile ? working.show(incoming) : undefined;

  const run = await replyTo(bot, incoming, response, (delivery) => {
    const { replaces } = delivery;
    if (!inbox.holdsWorkFrom((incoming.passedOnBy ?? incoming.writer).id))
      throw new Error('The asker was erased while being answered.');
    if (delivery.isUnchanged) return eraseRunText(db, delivery.run.id);
    const posts = delivery.isConfidential
      ? confidentialPosts(incoming, delivery)
      : openPosts(incoming, delivery, settings.owners);
    const { text, audiences } = delivery.run;
    const drawsOn = {
      documents: text.documents,
      audiences,
      reader: incoming.place === 'dm' ? incoming.writer.id : undefined,
    };
    // Help must arrive whatever has become of the documents that were searched for it.
    for (const post of posts) outbox.post(text.answer.concern ? post : { ...post, drawsOn });
    noteDisagreement(context.review, delivery.run);
    if (!replaces) return;
    outbox.post({ key: `remove ${replaces}`, channel: incoming.channel, removes: replaces, text: '' });
    eraseReplacedRun(db, replaces);
  }).finally(done);

  const { id, outcome, calls, duration_ms, text } = run;
  log.info({ run: id, outcome, failure: text.answer.failure, ms: Math.round(duration_ms), calls }, 'answered');
}
