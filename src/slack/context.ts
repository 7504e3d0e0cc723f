import type { Bot } from '../conversations/bot.ts';
import type { ReviewContext } from '../feedback/types.ts';
import type { Database } from '../store/database.ts';
import type { Keeper } from '../store/keeper.ts';
import type { Log } from '../support/log.ts';
import type { Job, Said } from './events/jobs.ts';
import type { WorkingMarks } from './events/working.ts';
import type { People } from './people.ts';
import type { Rewordings } from './rewordings.ts';
import type { SlackSettings } from './settings.ts';
import type { SlackApi } from './transport/api.ts';
import type { Inbox } from './transport/inbox.ts';
import type { Outbox } from './transport/outbox.ts';

/** What listeners work with. A function that needs only some of it names those parts. */
export interface Context {
  db: Database;
  bot: Bot;
  review: ReviewContext;
  settings: SlackSettings;
  api: SlackApi;
  people: People;
  inbox: Inbox<Job>;
  outbox: Outbox;
  keeper: Keeper;
  working: WorkingMarks;
  rewordings: Rewordings;
  /** Messages in help channels that wait to be read. Their words are never stored for that. */
  overheard: Map<string, Said>;
  log: Log;
}
