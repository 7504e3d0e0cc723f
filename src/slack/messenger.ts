import { routeTo } from '../conversations/owners.ts';
import type { Messenger } from '../jobs/context.ts';
import { inBatches } from '../store/batches.ts';
import { isDiskError } from '../store/database.ts';
import { fingerprint } from '../support/ids.ts';
import type { Context } from './context.ts';
import { postDigest } from './notify.ts';
import { remindOwner } from './requests.ts';
import { errorCode, isBadToken } from './transport/api.ts';
import { pruneJobs } from './transport/inbox.ts';
import { prunePosts } from './transport/outbox.ts';
import { updateRequest } from './views/approved.ts';
import { reportPosts } from './views/report.ts';
import { escapeText } from './views/text.ts';

/** Slack, as scheduled jobs see it. */
export function messengerFor(context: Context): Messenger {
  const { db, bot, api, inbox, outbox, settings } = context;
  const { reviewChannel: channel } = settings;
  return {
    async tellReviewers(key, words) {
      if (!channel) return;
      const text = escapeText(words);
      try {
        outbox.post({ key, channel, text });
      } catch (error) {
        if (!isDiskError(error)) throw error;
        // That the disk is full cannot wait for room on it.
        await api.client.chat.postMessage({ channel, text });
      }
    },
    postReport(key, report, to) {
      const text = 'I could not post the weekly report. Please ask whoever runs policybot to run "policybot doctor".';
      const ifRefused = channel && channel !== to ? [{ key: `${key} refused`, channel, text }] : undefined;
      for (const post of reportPosts(report, to, key)) outbox.post({ ...post, ifRefused });
    },
    postDigest: () => postDigest(context),
    askOwner(request) {
      const { answer, owner = bot.config.contact, isRestricted } = request;
      const to = routeTo({ owner }, settings.owners);
      const drawsOn = isRestricted ? undefined : { documents: [answer.id], audiences: [], orNothing: true };
      const key = `update ${answer.id} ${answer.confirmedAt} ${fingerprint(answer.answer)} ${owner}`;
      const text = `I could not ask a document's owner to update it for ${answer.id}. Please ask them yourself.`;
      const ifRefused = channel ? [{ key: `${key} refused`, channel, text }] : undefined;
      if (to) outbox.post({ key, channel: to, drawsOn, ifRefused, ...updateRequest(request) });
    },
    remindOwner: (request) => remindOwner(context, request),
    askSlack: () =>
      api.client.auth.test().then(
        () => ({ time: api.lastReplyAt() ?? Date.now() }),
        (error) => ({ refusal: isBadToken(error) ? errorCode(error) : undefined }),
      ),
    isQuietFor: (ms) => inbox.queues.isQuietFor(ms),
    sendQueued: () => outbox.resume(),
    async pruneQueues(now, answersBefore) {
      await inBatches(db, pruneJobs(db, now));
      await inBatches(db, prunePosts(db, now, answersBefore));
    },
  };
}
