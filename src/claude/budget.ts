import type { Database } from '../store/database.ts';
import { isDiskError } from '../store/database.ts';

export interface Budget {
  isSpent(): boolean;
  spend(usd: number): void;
}

/** Shared by every process on the same data, and unchanged by a restart. Nothing is spent while it cannot be counted. */
export function dailyBudget(db: Database, capUsd: number, today: () => string): Budget {
  let uncounted = 0;
  function count(): void {
    const sql = 'INSERT INTO spending (day, usd) VALUES (?, ?) ON CONFLICT DO UPDATE SET usd = usd + excluded.usd';
    try {
      db.run(sql, today(), uncounted);
      uncounted = 0;
    } catch (error) {
      if (!isDiskError(error)) throw error;
    }
  }
  return {
    isSpent() {
      if (!db.canWrite()) return true;
      if (uncounted) count();
      return (db.value<number>('SELECT usd FROM spending WHERE day = ?', today()) ?? 0) >= capUsd;
    },
    spend(usd) {
      uncounted += usd;
      count();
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
