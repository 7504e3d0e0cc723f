import * as z from 'zod';
import { reasonSchema } from '../../feedback/signals.ts';

/** A message that concerns the bot. */
const saidSchema = z.object({
  channel: z.string(),
  ts: z.string(),
  /** The thread that it is in, if any. */
  thread: z.string().optional(),
  user: z.string(),
  /** As Slack sent it, with its escapes and mentions. */
  text: z.string(),
  hasAttachment: z.boolean().optional(),
  /** Slack flagged the channel as shared with another organisation. */
  shared: z.boolean().optional(),
});

const voteSchema = z.object({
  channel: z.string(),
  user: z.string(),
  /** The answer: its run if a button said so, else its message. */
  runId: z.string().optional(),
  ts: z.string().optional(),
  vote: z.enum(['up', 'down']),
  withdrawn: z.boolean().optional(),
  reason: reasonSchema.nullish(),
  text: z.string().optional(),
  at: z.number(),
});

/** What the inbox stores for an event, until it has been dealt with. */
export const jobSchema = z.discriminatedUnion('type', [
  saidSchema.extend({ type: z.literal('message') }),
  saidSchema.extend({ type: z.literal('edit'), at: z.number() }),
  z.object({ type: z.literal('overheard'), channel: z.string(), ts: z.string() }),
  z.object({
    type: z.literal('recall'),
    recallId: z.int(),
    asker: z.string(),
    runId: z.string(),
    before: z.array(z.string()),
  }),
  z.object({ type: z.literal('deletion'), channel: z.string(), ts: z.string() }),
  z.object({ type: z.literal('command'), id: z.string(), user: z.string(), text: z.string() }),
  z.object({ type: z.literal('welcome'), channel: z.string(), user: z.string() }),
  z.object({ type: z.literal('unmark'), channel: z.string(), ts: z.string() }),
  voteSchema.extend({ type: z.literal('vote') }),
]);

export type Said = z.output<typeof saidSchema>;
export type Vote = z.output<typeof voteSchema>;
export type Job = z.output<typeof jobSchema>;
