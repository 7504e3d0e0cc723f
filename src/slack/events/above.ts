import * as z from 'zod';
import { messageMeant } from '../../conversations/above.ts';
import { exchangeAt } from '../../conversations/threads.ts';
import type { Context } from '../context.ts';
import { isRefusal } from '../transport/api.ts';
import { slackFields } from '../transport/failures.ts';
import { isFromPerson, mentionsBot, messageSchema, saidIn } from './admit.ts';
import type { Said } from './jobs.ts';

const MESSAGES_IN_THREAD = 1000;
const MESSAGES_IN_CHANNEL = 10;

/** The message that "can you answer this?" means. Only this reads other people's talk from Slack. */
export async function messageAbove(
  { api, db, people, log }: Pick<Context, 'api' | 'db' | 'people' | 'log'>,
  request: { channel: string; ts: string; thread?: string },
): Promise<Said | undefined> {
  const { channel, ts: latest, thread } = request;
  const { conversations } = api.client;
  const page = await (thread
    ? conversations.replies({ channel, latest, ts: thread, limit: MESSAGES_IN_THREAD })
    : conversations.history({ channel, latest, limit: MESSAGES_IN_CHANNEL })
  ).catch((error) => {
    if (!isRefusal(error)) throw error;
    log.warn(slackFields(error), 'slack.lookup_refused');
  });
  const before = z
    .array(messageSchema)
    .parse(page?.messages ?? [])
    .filter((message) => isFromPerson(people, message))
    .filter(
      ({ ts, text }) => Number(ts) < Number(latest) && (!mentionsBot(people, text) || exchangeAt(db, channel, ts)),
    )
    .sort((a, b) => Number(a.ts) - Number(b.ts));
  const meant = messageMeant(before, request);
  return meant && saidIn(channel, meant);
}

/** For a message in a help channel that was in hand when the bot stopped. */
export async function messageAt(
  { api, people }: Pick<Context, 'api' | 'people'>,
  channel: string,
  ts: string,
): Promise<Said | undefined> {
  const page = await api.client.conversations
    .history({ channel, latest: ts, inclusive: true, limit: 1 })
    .catch((error) => {
      if (!isRefusal(error)) throw error;
    });
  const [message] = z.array(messageSchema).parse(page?.messages ?? []);
  return message?.ts === ts && isFromPerson(people, message) ? saidIn(channel, message) : undefined;
}
