import { runsAskedBy } from '../conversations/threads.ts';
import { forgetPerson } from '../privacy/erase.ts';
import type { Database } from '../store/database.ts';
import { cancelPostsAbout } from './transport/outbox.ts';

/** Erases a person, with whatever is still queued from or for them. */
export function forgetEverywhere(db: Database, person: string): void {
  db.write(() => {
    db.run('UPDATE inbox SET job = NULL, person = NULL WHERE person = ?', person);
    db.run('DELETE FROM outbox WHERE channel = ?', person);
    for (const id of [person, ...runsAskedBy(db, person)]) cancelPostsAbout(db, id);
    forgetPerson(db, person);
  });
}
