import { runsAskedBy } from '../conversations/threads.ts';
import { forgetPerson } from '../privacy/erase.ts';
import type { Database } from '../store/database.ts';
import { cancelJobsFrom } from './transport/inbox.ts';
import { cancelPostsAbout, deletePostsTo } from './transport/outbox.ts';

/** Erases a person, with whatever is still queued from or for them. */
export function forgetEverywhere(db: Database, person: string): void {
  db.write(() => {
    cancelJobsFrom(db, person);
    deletePostsTo(db, person);
    for (const id of [person, ...runsAskedBy(db, person)]) cancelPostsAbout(db, id);
    forgetPerson(db, person);
  });
}
