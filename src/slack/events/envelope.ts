import * as z from 'zod';
import type { Log } from '../../support/log.ts';
import { envelopeSchema, type SlackEnvelope } from './admit.ts';

const nameSchema = z
  .string()
  .regex(/^[\w.]{1,60}$/)
  .optional()
  .catch(undefined);
const outlineSchema = z
  .object({ event_id: nameSchema, event: z.object({ type: nameSchema, subtype: nameSchema }).catch({}) })
  .catch({ event: {} });

/** Undefined for an event that does not parse. The log gets its id, its kind and the fields at fault, and none of its text. */
export function readEnvelope(body: unknown, log: Log): SlackEnvelope | undefined {
  const { data, error } = envelopeSchema.safeParse(body);
  if (data) return data;
  const { event_id: id, event } = outlineSchema.parse(body);
  log.warn({ id, ...event, fields: error.issues.map(({ path }) => path.join('.')) }, 'slack.event_unreadable');
  return undefined;
}
