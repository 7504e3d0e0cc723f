import type { ApiError } from './replies.ts';

/** The state of the account behind the key. With neither field, all is well. */
export interface Account {
  /** The key is not scoped to a workspace, so each request must name this one. */
  workspaceId?: string;
  billing?: keyof typeof BILLING;
}

const BILLING = {
  'no credit': {
    status: 400,
    message:
      'Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.',
  },
  'own limit': {
    status: 400,
    message: 'You have reached your specified API usage limits. You will regain access on 2031-02-01 at 00:00 UTC.',
  },
  'tier limit': {
    status: 429,
    code: 'enforced_spend_limit_reached',
    message: 'You have reached your API usage limits: your organization has crossed its monthly API usage threshold.',
  },
} satisfies Record<string, ApiError>;

/** Only messages cost money, so a model can still be looked up. */
export const billingRefusal = ({ billing }: Account): ApiError | undefined => billing && BILLING[billing];

export function workspaceRefusal({ workspaceId }: Account, named: unknown): ApiError | undefined {
  if (named === workspaceId) return undefined;
  const message = named
    ? 'anthropic-workspace-id header must be a valid workspace ID.'
    : 'This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header with the ID of the workspace to use.';
  return { status: 400, message };
}
