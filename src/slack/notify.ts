import type { Phrasebook } from '../agent/languages/phrasebook.ts';
import { today } from '../conversations/bot.ts';
import { exchangeOf } from '../conversations/threads.ts';
import { noticesFor, responseToFlag } from '../feedback/notices.ts';
import { digestOf } from '../feedback/queue.ts';
import { type FlagStatus, flagsOn, type Signal } from '../feedback/signals.ts';
import type { ReviewEvent } from '../feedback/types.ts';
import { loadRun } from '../runs/runs.ts';
import type { Context } from './context.ts';
import { deliveryOf } from './transport/outbox.ts';
import type { Post } from './transport/post.ts';
import { phrasesOf } from './views/answer.ts';
import type { Message } from './views/blocks.ts';
import { note } from './views/blocks.ts';
import { correctionMessage, digestText, findingText, flagReceipt, previewMark, sharePrompt } from './views/notices.ts';
import { escapeText } from './views/text.ts';

type Posting = Pick<Context, 'db' | 'outbox'>;

/** Where to say something to one person beside an answer: in the open in their DM, and to them alone in a channel. */
export function besideAnswer(
  db: Context['db'],
  runId: string,
  person: string,
): Pick<Post, 'channel' | 'thread' | 'onlyFor'> | undefined {
  const exchange = exchangeOf(db, runId);
  if (!exchange) return undefined;
  const { channel, thread } = exchange;
  return { channel, thread: thread ?? undefined, onlyFor: channel.startsWith('D') ? undefined : person };
}

export function whisper({ db, outbox }: Posting, runId: string, person: string, post: Omit<Post, 'channel'>): void {
  const place = besideAnswer(db, runId, person);
  if (place) outbox.post({ ...post, ...place, thread: post.thread ?? place.thread });
}

interface Offer {
  key: string;
  /** For an asker who may be away: Slack shows an ephemeral message only to someone who is there. */
  inDm?: boolean;
  /** It answers something that they have just typed or asked for, so it must come below that. */
  anew?: boolean;
  vote?: Signal;
  thread?: string;
  /** If not those of the run's language. */
  phrases?: Phrasebook;
  helpLine?: string;
}

const endingWith = (line: string | undefined, { text, blocks }: Message): Message => ({
  text,
  blocks: line ? [...blocks, note(escapeText(line))] : blocks,
});

/** Shows the asker exactly what reviewers would get, with the button that sends it. */
export function offerToShare(
  posting: Posting,
  runId: string,
  { key, inDm, anew, vote, thread, phrases, helpLine }: Offer,
): void {
  const { db, outbox } = posting;
  const text = loadRun(db, runId)?.text;
  const asker = exchangeOf(db, runId)?.asker;
  if (!text || !asker) return;
  const flags = flagsOn(db, runId);
  const ownVote = flags.find(({ person, kind }) => person === asker && kind === 'down' && !inDm);
  const message = sharePrompt({ runId, text, flags, vote: vote ?? ownVote }, phrases ?? phrasesOf(text));
  // One prompt for each answer, however often its flags change.
  const slot = `share prompt ${runId}`;
  const prompt = { key: `share ${key}`, slot, anew, about: runId, ...endingWith(helpLine, message) };
  if (inDm) outbox.post({ ...prompt, channel: asker });
  else whisper(posting, runId, asker, { ...prompt, thread });
}

export interface Flag extends Omit<Offer, 'inDm'> {
  runId: string;
  person: string;
  status: FlagStatus;
}

export function tellFlagger(posting: Posting, { runId, person, status, ...offer }: Flag): void {
  const { db } = posting;
  const response = responseToFlag(db, runId, person, status);
  if (response.offerToShare === 'here') offerToShare(posting, runId, offer);
  if (response.offerToShare === 'in their DM')
    offerToShare(posting, runId, { key: `${runId} ${previewMark(flagsOn(db, runId))}`, inDm: true });
  if (!response.receipt) return;
  const receipt = flagReceipt(status, offer.phrases ?? phrasesOf(loadRun(db, runId)?.text), offer.vote);
  whisper(posting, runId, person, {
    key: `receipt ${offer.key}`,
    thread: offer.thread,
    ...endingWith(offer.helpLine, receipt),
  });
}

/** At most one a day, and none while nothing waits. */
export function postDigest({ db, review, settings, outbox }: Context): void {
  const key = `digest ${today(review)}`;
  const text = settings.reviewChannel && !deliveryOf(db, key) && digestText(digestOf(review), review.now());
  if (text && settings.reviewChannel) outbox.post({ key, channel: settings.reviewChannel, text });
}

export function announce(context: Context, event: ReviewEvent): void {
  const { review, outbox } = context;
  for (const notice of noticesFor(review, event)) {
    if (notice.type === 'digest') postDigest(context);
    if (notice.type === 'decision') {
      const text = notice.isAccepted
        ? 'Reviewers have approved the answer that you proposed. I give it from now on.'
        : 'Reviewers have not approved the answer that you proposed. They can tell you why.';
      outbox.post({ key: `decision ${event.candidate.id}`, channel: notice.person, text });
    }
    if (notice.type === 'finding') {
      const key = `${event.type} ${event.candidate.id} ${notice.person}`;
      outbox.post({ key, channel: notice.person, about: notice.runId, text: findingText(notice) });
    }
    if (notice.type === 'correction') {
      const { run_id, channel, thread, answer_ts } = notice.exchange;
      const message = correctionMessage(notice.text, notice.source);
      outbox.post({
        key: `correction ${event.candidate.id} ${run_id}`,
        channel,
        thread: thread ?? answer_ts ?? undefined,
        drawsOn: { documents: notice.documents ?? [], audiences: [] },
        ...message,
      });
    }
  }
}
