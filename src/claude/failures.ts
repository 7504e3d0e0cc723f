import type { Middleware } from '@anthropic-ai/sdk';
import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import { whyUnreachable } from '../support/errors.ts';
import { jsonOf } from '../support/json.ts';
import { clip, oneLine } from '../support/text.ts';
import { REASON_CHARS, withoutQuotations } from './reason.ts';

export type CallFailure =
  | 'unavailable' // rate limits, overload, server and network errors, after retries
  | 'timeout'
  | 'account' // the key, its workspace, billing or permissions: an engineer must act
  | 'rejected' // the API refused the request itself, for instance an unknown model
  | 'budget';

export interface FailedCall {
  ok: false;
  failure: CallFailure;
  /** The API's own reason and request id. It holds nobody's text, so it may be logged and shown. */
  detail: string;
  /** What to do about an `account` failure. */
  remedy?: string;
}

// A gateway in front of the API can put anything in these.
const name = z
  .string()
  .regex(/^[\w-]{1,80}$/)
  .optional()
  .catch(undefined);
const bodySchema = z.object({
  error: z.object({
    type: name,
    message: z.string().catch(''),
    details: z.object({ error_code: name }).optional().catch(undefined),
  }),
  request_id: name,
});
const apiErrorSchema = z.object({
  status: z.number(),
  requestID: name,
  error: bodySchema.optional().catch(undefined),
});

type Body = z.output<typeof bodySchema>;

const REMEDIES = {
  key: 'Check ANTHROPIC_API_KEY, and its permissions in the Claude Console.',
  workspace: "Set ANTHROPIC_WORKSPACE_ID to the id (wrkspc_…) of the key's workspace, from the Claude Console.",
  credit: 'Add credit under Billing in the Claude Console.',
  limit: 'Raise the spend limit in the Claude Console, or wait until it resets.',
};

/** The 400s among these have no code. Only a message's opening words are matched, since later ones may be quoted. */
function accountFault(status: number, body?: Body): keyof typeof REMEDIES | undefined {
  const message = body?.error.message ?? '';
  const code = body?.error.details?.error_code ?? '';
  if (code.endsWith('spend_limit_reached') || /^You have reached your [\w ]{0,30}usage limits/i.test(message))
    return 'limit';
  if (status === 402 || /^(Your )?credit balance is too low/i.test(message)) return 'credit';
  if (/^((The )?`?anthropic-workspace-id|This API key is not scoped|Workspace \S+ not found)/i.test(message))
    return 'workspace';
  return status === 401 || status === 403 || code === 'organization_on_hold' ? 'key' : undefined;
}

/** `sent` is the request, unless it holds nobody's text. */
export function describeFailure(error: unknown, sent?: MessageCreateParams): FailedCall {
  const parsed = apiErrorSchema.safeParse(error);
  if (!parsed.success) {
    const why = whyUnreachable(error);
    return { ok: false, failure: 'unavailable', detail: `no usable reply from the API${why ? `: ${why}` : ''}` };
  }
  const { status, error: body, requestID = body?.request_id } = parsed.data;
  const { type, message = '', details } = body?.error ?? {};
  const reason = message && (sent ? withoutQuotations(message, sent) : oneLine(clip(message, REASON_CHARS)));
  const kind = ['HTTP', status, type, details?.error_code].filter(Boolean).join(' ');
  const detail = `${kind}${reason && `: ${reason}`}${requestID ? ` [${requestID}]` : ''}`;

  const fault = accountFault(status, body);
  if (fault) return { ok: false, failure: 'account', detail, remedy: REMEDIES[fault] };
  const isPassing = status >= 500 || [408, 409, 429].includes(status);
  return { ok: false, failure: isPassing ? 'unavailable' : 'rejected', detail };
}

export function isAboutEffort(error: unknown): boolean {
  const refusal = apiErrorSchema.safeParse(error).data;
  return refusal?.status === 400 && /\beffort\b/i.test(refusal.error?.error.message ?? '');
}

/** The SDK retries every 429, but one for a spend limit goes on failing until the month ends. */
export const stopAtSpendLimit: Middleware = async (request, next) => {
  const response = await next(request);
  if (response.status !== 429) return response;
  const text = await response.text();
  const headers = new Headers([...response.headers]);
  if (accountFault(429, jsonOf(bodySchema).safeParse(text).data)) headers.set('x-should-retry', 'false');
  return new Response(text, { status: 429, headers });
};
