import type { Access } from '../policies/types.ts';
import type { Database } from '../store/database.ts';
import type { Profile } from '../understanding/reading.ts';

export interface Person {
  id: string;
  name: string;
  /** `outsider` covers other organisations, bots, and anyone Slack will not tell us about. */
  kind: 'member' | 'guest' | 'outsider';
}

export interface GuestSettings {
  documents: string[];
  worker_type?: string;
}

export const isServed = ({ kind }: Person, guests: GuestSettings): boolean =>
  kind === 'member' || (kind === 'guest' && guests.documents.length > 0);

export const accessOf = ({ kind }: Person, audiences: string[], guests: GuestSettings): Access => ({
  audiences,
  onlyDocuments: kind === 'member' ? undefined : guests.documents,
});

/** What a person has set about themselves. */
export function profileOf(db: Database, person: string): Profile {
  const row = db.get<{ country: string | null; worker_type: string | null }>(
    'SELECT country, worker_type FROM profiles WHERE person = ?',
    person,
  );
  return { country: row?.country ?? undefined, workerType: row?.worker_type ?? undefined };
}

export function setProfile(db: Database, person: string, { country, workerType }: Profile): void {
  if (!country && !workerType) db.run('DELETE FROM profiles WHERE person = ?', person);
  else {
    const sql = 'INSERT OR REPLACE INTO profiles (person, country, worker_type) VALUES (?, ?, ?)';
    db.run(sql, person, country ?? null, workerType ?? null);
  }
}

/** What they have set themselves, else what the company's directory says, else what the settings say of guests. */
export async function fullProfile(
  db: Database,
  person: Person,
  guests: GuestSettings,
  lookUp: (fact: keyof Profile) => Promise<string | undefined>,
): Promise<Profile> {
  const own = profileOf(db, person.id);
  const guestType = person.kind === 'guest' ? guests.worker_type : undefined;
  return {
    country: own.country ?? (await lookUp('country')),
    workerType: own.workerType ?? (await lookUp('workerType')) ?? guestType,
  };
}

export const wasWelcomed = (db: Database, person: string): boolean =>
  !!db.value('SELECT 1 FROM welcomes WHERE person = ?', person);

export function markWelcomed(db: Database, person: string): void {
  db.run('INSERT OR IGNORE INTO welcomes (person) VALUES (?)', person);
}

export function forgetSettings(db: Database, person: string): void {
  setProfile(db, person, {});
  db.run('DELETE FROM welcomes WHERE person = ?', person);
}
