import { runsAskedBy } from '../conversations/threads.ts';
import { forgetPerson } from '../privacy/erase.ts';
import type { Database } from '../store/database.ts';

/** Erases a person, with whatever is still queued from or for them. */
export function forgetEverywhere(db: Database, person: string): void {
  db.write(() => {
    db.run('UPDATE inbox SET job = NULL, person = NULL WHERE person = ?', person);
    db.run(
      `DELETE FROM outbox WHERE channel = @person
       OR post IS NOT NULL AND (instr(post, @person) OR run_id IN (SELECT value FROM json_each(@runs)))`,
      { person, runs: JSON.stringify(runsAskedBy(db, person)) },
    );
    forgetPerson(db, person);
  });
}
