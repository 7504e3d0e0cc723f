import { isServed } from '../../conversations/people.ts';
import { exchangeOf } from '../../conversations/threads.ts';
import type { Recipient } from '../../feedback/recalls/recalls.ts';
import { noteRetold, placeToTell, recallById } from '../../feedback/recalls/recalls.ts';
import { loadRun } from '../../runs/runs.ts';
import type { Context } from '../context.ts';
import { phrasesOf } from '../views/answer.ts';
import { recallMessage } from '../views/recall.ts';

/** Tells one person that what they were told does not hold, if they may still read it. */
export async function onRecall({ db, bot, people, outbox, settings }: Context, job: Recipient): Promise<void> {
  const person = await people.person(job.asker);
  if (!isServed(person, settings.guests)) return;
  const { access, unchecked } = await people.standing(person, false);
  const recall = recallById(db, job.recallId);
  const exchange = exchangeOf(db, job.runId);
  const text = loadRun(db, job.runId)?.text;
  if (!recall || !exchange || !text) return;
  const place = placeToTell(db, recall, exchange, access);
  if (!place && unchecked?.access) throw new Error("Slack did not say what a recall's reader may read.");
  if (!place) return;

  const { channel, thread, isDm, audiences } = place;
  const told = {
    before: job.before,
    question: thread ? undefined : text.question,
    owner: bot.config.contact,
    phrases: phrasesOf(text),
  };
  db.write(() => {
    outbox.post({
      // Two who asked in one thread read one message.
      key: `recall ${recall.id} ${channel} ${thread}`,
      channel,
      thread,
      about: job.runId,
      orTo: isDm ? undefined : job.asker,
      drawsOn: { documents: recall.documents, audiences, reader: isDm ? job.asker : undefined, orNothing: true },
      ...recallMessage(recall, told),
    });
    noteRetold(db, job.runId, recall);
  });
}
