import type { Database } from '../store/database.ts';
import { DAY_MS, wallClock } from '../support/dates.ts';

export const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;

export interface Schedule {
  day: (typeof WEEKDAYS)[number];
  /** HH:MM on the wall clock. */
  time: string;
  timeZone?: string;
}

/**
 * The week of the latest slot that has passed, named by its Monday. It compares wall clocks, so a time that
 * spring skips has still passed, and one that autumn repeats is still the same week.
 */
export function latestSlot(now: number, { day, time, timeZone }: Schedule): string {
  const [date = '', clock = ''] = wallClock(now, timeZone).split(' ');
  const sinceMonday = (new Date(date).getUTCDay() + 6) % 7;
  const passed = `${sinceMonday} ${clock}` >= `${WEEKDAYS.indexOf(day)} ${time}`;
  return new Date(Date.parse(date) - (sinceMonday + (passed ? 0 : 7)) * DAY_MS).toISOString().slice(0, 10);
}

export function closeSlot(db: Database, slot: string, at: number): void {
  db.run('INSERT OR IGNORE INTO report_slots (slot, closed_at) VALUES (?, ?)', slot, at);
}

/** The slot that is owed a report, if any. Weeks missed before it are let go, and a new install owes nothing. */
export function dueSlot(db: Database, now: number, schedule: Schedule): string | undefined {
  const slot = latestSlot(now, schedule);
  // A slot that was closed while the clock ran far ahead would hold up every report until then.
  db.run('DELETE FROM report_slots WHERE closed_at > ?', now + 7 * DAY_MS);
  const last = db.value<string | null>('SELECT max(slot) FROM report_slots');
  if (!last) closeSlot(db, slot, now);
  return last && slot > last ? slot : undefined;
}
