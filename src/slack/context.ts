import type { Desk } from '../feedback/desk.ts';
import type { Log } from '../support/log.ts';
import type { Job } from './events/jobs.ts';
import type { People } from './people.ts';
import type { SlackApi } from './transport/api.ts';
import type { Inbox } from './transport/inbox.ts';
import type { Outbox } from './transport/outbox.ts';

/** Where a fact about a person is kept: a Slack profile field, or a group for each value. */
export interface ProfileSource {
  profile_field?: string;
  groups: Record<string, string[]>;
}

/** A group is the id of a channel or of a user group. */
export interface SlackSettings {
  reviewChannel?: string;
  audiences: Record<string, string[]>;
  country: ProfileSource;
  workerType: ProfileSource;
  guests: { documents: string[]; worker_type?: string };
  /** From part of an owner's name, or `default`, to the channel or person who takes their questions. */
  owners: Record<string, string>;
  questionsPerHour: number;
  retentionDays: number;
}

/** What every listener works with. */
export interface Context {
  desk: Desk;
  settings: SlackSettings;
  api: SlackApi;
  people: People;
  inbox: Inbox<Job>;
  outbox: Outbox;
  log: Log;
}
