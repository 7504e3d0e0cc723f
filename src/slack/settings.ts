import type { Owners } from '../conversations/owners.ts';
import type { Admission } from '../conversations/route.ts';

/** Where a fact about a person is kept: a Slack profile field, or a group for each value. */
export interface ProfileSource {
  profile_field?: string;
  groups: Record<string, string[]>;
}

/** A group is the id of a channel or of a user group. */
export interface SlackSettings extends Admission {
  reviewChannel?: string;
  helpChannels: string[];
  reviewersNeeded: number;
  audiences: Record<string, string[]>;
  country: ProfileSource;
  workerType: ProfileSource;
  owners: Owners;
  retentionDays: number;
}
