import type { RunText } from '../../runs/run.ts';
import type { Context } from '../context.ts';
import { besideAnswer } from '../notify.ts';
import { deliveryOf } from '../transport/outbox.ts';
import { phrasesOf } from '../views/answer.ts';
import { handedQuestion, unreachableOwner } from '../views/notices.ts';
import { escapeText } from '../views/text.ts';

interface Request {
  /** Differs for each submission. */
  id: string;
  asker: string;
  runId: string;
  run: RunText;
  /** A channel or a person. */
  to: string;
  question: string;
}

/** The same words go once, unless Slack refused them: then they can be sent again, under the next key. */
function sendingOf(db: Context['db'], { runId, question }: Request) {
  for (let attempt = 0; ; attempt++) {
    const key = `handed ${runId}${'+'.repeat(attempt)} ${question}`;
    const delivery = deliveryOf(db, key);
    if (!delivery || delivery.waiting || delivery.ts) return { key, isDelivered: !!delivery?.ts };
  }
}

/** Sends a question to a person. What the asker is told is stored with the post, and follows from what Slack does with it. */
export function handOver(
  { db, outbox, settings }: Pick<Context, 'db' | 'outbox' | 'settings'>,
  request: Request,
): void {
  const { id, asker, runId, run, to, question } = request;
  const beside = besideAnswer(db, runId, asker) ?? { channel: asker };
  const words = (name: 'passedOn' | 'notPassedOn') => ({
    about: runId,
    text: escapeText(phrasesOf(run).say(name, { owner: run.answer.owner })),
  });
  const confirmation = { key: `click ${id}`, ...beside, ...words('passedOn') };
  const { key, isDelivered } = sendingOf(db, request);
  if (isDelivered) return void outbox.post(confirmation);

  const { reviewChannel } = settings;
  const ifRefused = [
    { key: `unsent ${id}`, ...beside, ...words('notPassedOn') },
    // Slack shows an ephemeral message only to someone who is there.
    ...(beside.onlyFor ? [{ key: `unsent ${id} by DM`, channel: asker, ...words('notPassedOn') }] : []),
    ...(reviewChannel ? [{ key: `unreachable ${to}`, channel: reviewChannel, text: unreachableOwner(to) }] : []),
  ];
  outbox.post({
    key,
    channel: to,
    about: runId,
    ...handedQuestion(asker, question),
    ifSent: [confirmation],
    ifRefused,
  });
}
