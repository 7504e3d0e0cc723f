import { today } from '../conversations/answer.ts';
import { exchangeOf } from '../conversations/threads.ts';
import { EVERYONE, mayView } from '../conversations/visibility.ts';
import { allCases } from '../evals/cases/suite.ts';
import { type Candidate, type ReviewVerdict, runsOf } from '../feedback/candidates.ts';
import type { ReviewEvent } from '../feedback/desk.ts';
import { type FlagStatus, flagsOn, type Signal } from '../feedback/signals.ts';
import { loadRun, questionOf } from '../runs/runs.ts';
import { unique } from '../support/lists.ts';
import { clip } from '../support/text.ts';
import type { Context } from './context.ts';
import type { Post } from './transport/outbox.ts';
import { correctionMessage, flagReceipt, previewMark, sharePrompt } from './views/notices.ts';
import { escapeText } from './views/text.ts';

const NUDGE_EVERY_MS = 3_600_000;

/** Says something to one person beside an answer: in the open in their DM, and to them alone in a channel. */
export function whisper({ desk, outbox }: Context, runId: string, person: string, post: Omit<Post, 'channel'>): void {
  const exchange = exchangeOf(desk.bot.db, runId);
  if (!exchange) return;
  const { channel, thread } = exchange;
  outbox.post({
    ...post,
    channel,
    thread: post.thread ?? thread ?? undefined,
    onlyFor: channel.startsWith('D') ? undefined : person,
  });
}

interface Offer {
  key: string;
  /** For an asker who may be away: Slack shows an ephemeral message only to someone who is there. */
  inDm?: boolean;
  vote?: Signal;
  thread?: string;
}

/** Shows the asker exactly what reviewers would get, with the button that sends it. */
export function offerToShare(context: Context, runId: string, { key, inDm, vote, thread }: Offer): void {
  const { db } = context.desk.bot;
  const run = loadRun(db, runId);
  const asker = exchangeOf(db, runId)?.asker;
  if (!run?.text || !asker) return;
  const prompt = { key: `share ${key}`, about: runId, ...sharePrompt(run.id, run.text, flagsOn(db, runId), vote) };
  if (inDm) context.outbox.post({ ...prompt, channel: asker });
  else whisper(context, runId, asker, { ...prompt, thread });
}

export interface Flag {
  runId: string;
  person: string;
  status: FlagStatus;
  key: string;
  vote?: Signal;
  thread?: string;
}

export function tellFlagger(context: Context, { runId, person, status, key, vote, thread }: Flag): void {
  if (status === 'none') return;
  const isAsker = exchangeOf(context.desk.bot.db, runId)?.asker === person;
  const forBystander = () => ({ key: `${runId} ${previewMark(flagsOn(context.desk.bot.db, runId))}`, inDm: true });
  if (status === 'needs_share') offerToShare(context, runId, isAsker ? { key, vote, thread } : forBystander());
  if (status !== 'needs_share' || !isAsker)
    whisper(context, runId, person, { key: `receipt ${key}`, thread, ...flagReceipt(status, vote) });
}

/** The review channel gets no content, and at most one of these an hour. */
function nudgeReviewers({ settings, outbox, desk }: Context): void {
  if (!settings.reviewChannel) return;
  const key = `nudge ${Math.floor(desk.bot.now() / NUDGE_EVERY_MS)}`;
  outbox.post({
    key,
    channel: settings.reviewChannel,
    text: 'Something is waiting for review. Open my Home tab to see it.',
  });
}

function tellFlaggers(
  { desk, outbox }: Context,
  candidate: Candidate,
  event: string,
  say: (about: string) => string,
): void {
  const { db } = desk.bot;
  for (const runId of runsOf(db, candidate.id)) {
    // Each person hears of the question that they saw, never of someone else's wording.
    const question = questionOf(db, runId);
    const text = escapeText(say(question ? `"${clip(question, 150)}"` : 'a question'));
    for (const person of unique(
      flagsOn(db, runId)
        .filter(({ shared }) => shared)
        .map((flag) => flag.person),
    )) {
      outbox.post({ key: `${event} ${candidate.id} ${person}`, channel: person, about: runId, text });
    }
  }
}

function postCorrection({ desk, outbox }: Context, candidate: Candidate): void {
  const { db, library } = desk.bot;
  const entry = allCases(desk.bot, desk.fileCases).find((known) => known.case.id === candidate.case_id);
  const item = candidate.draft?.case ?? entry?.case;
  const source = library.shelf(EVERYONE, today(desk.bot)).documents.find(({ id }) => id === item?.must_cite[0]);
  const facts = item?.must_contain.map(([fact]) => fact).join('; ');
  // The thread's readers may not be in a restricted source's audience.
  const isOpen = mayView(EVERYONE, { audiences: [...candidate.audiences, ...(entry?.audiences ?? [])] });
  const message = isOpen
    ? correctionMessage(candidate.draft?.correction || (facts && `The policy says: ${facts}.`), source)
    : correctionMessage();
  for (const runId of runsOf(db, candidate.id)) {
    const exchange = exchangeOf(db, runId);
    if (exchange)
      outbox.post({
        key: `correction ${runId}`,
        channel: exchange.channel,
        thread: exchange.thread ?? exchange.answer_ts ?? undefined,
        ...message,
      });
  }
}

const FINDINGS: Partial<Record<ReviewVerdict, string>> = {
  right: 'They checked it against the policy and found that it was right.',
  duplicate:
    'The same problem had been reported already, so until it is settled please check that answer with a person.',
  gap: 'They found that the policy is missing or unclear, and it is now on their list of gaps.',
};

export function announce(context: Context, { type, candidate }: ReviewEvent): void {
  if (type === 'opened' || type === 'reviewed') nudgeReviewers(context);
  if (type === 'fixed') {
    tellFlaggers(
      context,
      candidate,
      'fixed',
      (about) => `The answer you flagged to ${about} is fixed, and a test now keeps it that way. Thank you.`,
    );
  }
  if (type !== 'settled') return;
  if (candidate.verdict === 'wrong') postCorrection(context, candidate);
  const finding = candidate.verdict && FINDINGS[candidate.verdict];
  if (finding)
    tellFlaggers(
      context,
      candidate,
      'settled',
      (about) => `Reviewers looked at the answer you flagged to ${about}. ${finding} Thank you.`,
    );
}
