import type { Profile } from '../agent/types.ts';
import type { Database } from '../store/database.ts';

/** What a person has set about themselves. */
export function profileOf(db: Database, person: string): Profile {
  const row = db.get<{ country: string | null; worker_type: string | null }>(
    'SELECT * FROM profiles WHERE person = ?',
    person,
  );
  return { country: row?.country ?? undefined, workerType: row?.worker_type ?? undefined };
}

export function setProfile(db: Database, person: string, { country, workerType }: Profile): void {
  if (!country && !workerType) db.run('DELETE FROM profiles WHERE person = ?', person);
  else db.run('INSERT OR REPLACE INTO profiles VALUES (?, ?, ?)', person, country ?? null, workerType ?? null);
}
