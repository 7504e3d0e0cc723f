import type { Database } from '../store/database.ts';

export interface Budget {
  isSpent(): boolean;
  spend(usd: number): void;
}

/** Shared by every process on the same data, and unchanged by a restart. */
export function dailyBudget(db: Database, capUsd: number, today: () => string): Budget {
  return {
    isSpent: () => (db.value<number>('SELECT usd FROM spending WHERE day = ?', today()) ?? 0) >= capUsd,
    spend(usd) {
      db.run(
        'INSERT INTO spending (day, usd) VALUES (?, ?) ON CONFLICT DO UPDATE SET usd = usd + excluded.usd',
        today(),
        usd,
      );
    },
  };
}

export function fixedBudget(capUsd: number): Budget {
  let spent = 0;
  return {
    isSpent: () => spent >= capUsd,
    spend(usd) {
      spent += usd;
    },
  };
}
