import { phrasebookFor } from '../agent/languages/phrasebook.ts';
import type { PersonRequest } from '../conversations/requests.ts';
import { addMessage, messagesOf, openRequest, questionOfRequest, repeatedRequest } from '../conversations/requests.ts';
import type { RunText } from '../runs/run.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import { clip } from '../support/text.ts';
import type { Context } from './context.ts';
import { besideAnswer } from './notify.ts';
import { deliveryOf } from './transport/outbox.ts';
import type { Post } from './transport/post.ts';
import { callToOwner, passedOn, replyReceipt, replyToAsker, requestCard, unreachableOwner } from './views/requests.ts';
import { escapeText } from './views/text.ts';

// What each step of "Ask a person" posts. Every post names the run, so that erasing it cancels those still waiting.

type Posting = Pick<Context, 'db' | 'outbox'>;

const slotOf = ({ id }: PersonRequest) => `request ${id}`;

export const inThreadOf = (request: PersonRequest) => ({
  channel: request.sent_to,
  under: slotOf(request),
  about: request.run_id,
});

export const toAskerOf = (request: PersonRequest) => ({
  channel: request.asker,
  thread: request.dm_thread ?? undefined,
  about: request.run_id,
});

const cardPost = (db: Database, request: PersonRequest, key: string): Post => ({
  key: `card ${key}`,
  channel: request.sent_to,
  about: request.run_id,
  slot: slotOf(request),
  ...requestCard(request, questionOfRequest(db, request)),
});

export function redrawCard({ db, outbox }: Posting, request: PersonRequest, key: string): void {
  outbox.post(cardPost(db, request, key));
}

/** What the asker is told is stored with the post, and follows from what Slack does with it. */
function outcomesFor(
  { settings }: Pick<Context, 'settings'>,
  request: PersonRequest,
  key: string,
  beside: Omit<Post, 'key' | 'text'>,
) {
  const { run_id: about, asker, owner, sent_to: to } = request;
  const notSent = { about, text: escapeText(phrasebookFor(request.language).say('notPassedOn', { owner })) };
  const { reviewChannel } = settings;
  return {
    ifSent: [{ key: `click ${key}`, ...beside, about, ...passedOn(request) }],
    ifRefused: [
      { key: `unsent ${key}`, ...beside, ...notSent },
      // Slack shows an ephemeral message only to someone who is there.
      ...(beside.onlyFor ? [{ key: `unsent ${key} by DM`, channel: asker, ...notSent }] : []),
      ...(reviewChannel ? [{ key: `unreachable ${to}`, channel: reviewChannel, text: unreachableOwner(to) }] : []),
    ],
  };
}

interface HandOver {
  /** Differs for each submission. */
  key: string;
  asker: string;
  runId: string;
  run: RunText;
  to: string;
  question: string;
}

/** The same words go once, unless Slack refused them. */
export function handOver(context: Context, { key, asker, runId, run, to, question }: HandOver): void {
  const { db, bot, outbox } = context;
  const beside = besideAnswer(db, runId, asker) ?? { channel: asker };
  db.writeDurably(() => {
    const repeated = repeatedRequest(db, runId, question);
    const place = { dm_thread: beside.onlyFor ? null : (beside.thread ?? null), sent_to: to };
    const request =
      repeated ??
      openRequest(
        bot,
        { ...place, run_id: runId, asker, language: run.language ?? 'en', owner: run.answer.owner },
        question,
      );
    const outcomes = outcomesFor(context, request, key, beside);
    if (!repeated) outbox.post({ ...cardPost(db, request, key), ...outcomes, opensRequest: request.id });
    else if (deliveryOf(db, slotOf(request))) for (const post of outcomes.ifSent) outbox.post(post);
  });
}

export function sendReply(context: Context, before: PersonRequest, author: string, words: string): void {
  const { db, bot, outbox } = context;
  db.writeDurably(() => {
    const { request, message } = addMessage(bot, before, { author, fromAsker: false, text: words });
    const key = `message ${message.id}`;
    const text = "I couldn't deliver that reply. Their account may have been closed.";
    outbox.post({
      key,
      ...toAskerOf(request),
      ...replyToAsker(request, questionOfRequest(db, request), author, words),
      ifSent: [{ key: `${key} sent`, ...inThreadOf(request), ...replyReceipt(author, message) }],
      ifRefused: [{ key: `${key} unsent`, ...inThreadOf(request), text }],
    });
    redrawCard(context, request, key);
  });
}

/** A thread calls only those who are named in it, so what nobody has claimed goes to the channel itself. */
const whereOwnerSees = (request: PersonRequest) => ({
  ...inThreadOf(request),
  under: request.claimed_by ? slotOf(request) : undefined,
});

export function sendBack(context: Context, before: PersonRequest, words: string): void {
  const { db, bot, outbox } = context;
  db.writeDurably(() => {
    const { request, message } = addMessage(bot, before, { author: before.asker, fromAsker: true, text: words });
    const key = `message ${message.id}`;
    redrawCard(context, request, key);
    outbox.post({
      key,
      ...whereOwnerSees(request),
      ...callToOwner(request, 'has written again.', words),
      ...outcomesFor(context, request, key, toAskerOf(request)),
    });
  });
}

export function remindOwner({ db, outbox }: Posting, request: PersonRequest): void {
  const written = messagesOf(db, request.id).flatMap(({ from_asker, text }) => (from_asker ? [clip(text, 500)] : []));
  const words = unique([written[0], written.at(-1)]).join('\n…\n');
  outbox.post({
    key: `reminder ${request.id} ${request.changed_at}`,
    ...whereOwnerSees(request),
    ...callToOwner(request, 'is still waiting for a reply to this.', words),
  });
}
