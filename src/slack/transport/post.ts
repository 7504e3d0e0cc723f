import type { KnownBlock } from '@slack/types';
import * as z from 'zod';
import { audiencesSchema } from '../../runs/run.ts';
import { jsonOf } from '../../support/json.ts';

const singlePostSchema = z.object({
  /** Queuing the same key twice posts once. */
  key: z.string(),
  /** A channel, or a person for their DM. */
  channel: z.string(),
  /** Already escaped. */
  text: z.string(),
  blocks: z.array(z.custom<KnownBlock>()).optional(),
  thread: z.string().optional(),
  /** Goes in the thread of the post with this key. */
  under: z.string().optional(),
  /** Shown to this person alone. */
  onlyFor: z.string().optional(),
  /** The run that this is the answer of. */
  runId: z.string().optional(),
  /** Takes the place of this run's answer, if that is still on show. */
  replaces: z.string().optional(),
  /** Takes the place of the last post in this slot. `under` can name a slot too. */
  slot: z.string().optional(),
  /** It does so by deleting that post, and so comes last in the conversation. */
  anew: z.boolean().optional(),
  /** The request that this delivers, which is dropped if Slack refuses it. */
  opensRequest: z.int().optional(),
  /** Posts nothing, but deletes whatever is left on show of this run's answer. */
  removes: z.string().optional(),
  /** The run whose words it repeats. Erasing that run cancels the post. */
  about: z.string().optional(),
  /** The documents behind it, the audiences that its reader was found to be in, and that reader if it is one person. */
  drawsOn: z
    .object({
      documents: z.array(z.string()),
      audiences: audiencesSchema,
      reader: z.string().optional(),
      /** Nobody waits for it, so if it may no longer be shown, nothing is said. */
      orNothing: z.boolean().optional(),
    })
    .optional(),
  /** Who gets it in a DM if the channel refuses it. */
  orTo: z.string().optional(),
});
const postSchema = singlePostSchema.extend({
  /** Queued once Slack has taken this post. */
  ifSent: z.array(singlePostSchema).optional(),
  /** Queued once it is certain that this post will not be shown. */
  ifRefused: z.array(singlePostSchema).optional(),
});
export const storedPost = jsonOf(postSchema);

export type Post = z.output<typeof postSchema>;
