import { setTimeout } from 'node:timers/promises';
import type { ModalView } from '@slack/types';
import { errorCode, isRefusal, pauseAfter, type SlackApi } from '../transport/api.ts';

const TRIES = 5;

/** Changes a modal that is open. One that has been closed meanwhile needs no change. */
export async function updateModal({ client }: SlackApi, id: string, view: ModalView, hash?: string) {
  for (let attempt = 0; ; attempt++) {
    try {
      return (await client.views.update({ view_id: id, view, hash })).view;
    } catch (error) {
      if (errorCode(error) === 'not_found') return undefined;
      if (isRefusal(error) || attempt + 1 === TRIES) throw error;
      await setTimeout(pauseAfter(error, attempt));
    }
  }
}

/**
 * Changes a modal after a submission's ack has changed it. Slack may apply the ack last, and so undo the update.
 * While the hash that we know still holds, the ack has yet to land. A conflict shows that it has.
 */
export async function updateAfterAck(api: SlackApi, submitted: { id: string; hash?: string }, view: ModalView) {
  let { hash } = submitted;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    try {
      hash = (await updateModal(api, submitted.id, view, hash))?.hash;
    } catch (error) {
      if (errorCode(error) === 'hash_conflict') break;
      throw error;
    }
    if (!hash) return;
    await setTimeout(pauseAfter(undefined, attempt));
  }
  await updateModal(api, submitted.id, view);
}
