import { forgetPerson } from '../privacy/erase.ts';
import type { Database } from '../store/database.ts';
import { cancelJobsFrom } from './transport/inbox.ts';
import { forgetPostsAbout, forgetPostsFor } from './transport/outbox.ts';

/** Erases a person, with whatever is still queued from or for them. */
export function forgetEverywhere(db: Database, person: string): Promise<void> {
  db.write(() => {
    cancelJobsFrom(db, person);
    forgetPostsFor(db, person);
  });
  return forgetPerson(db, person, (runId) => forgetPostsAbout(db, runId));
}
