import type { AgentName } from '../agent/agents.ts';
import type { AgentConfig } from '../agent/types.ts';
import type { Library } from '../policies/library.ts';
import type { Run } from '../runs/run.ts';
import type { Database } from '../store/database.ts';
import { dayOf } from '../support/dates.ts';

/** The parts that answering needs, wired once by the command line. */
export interface Bot {
  db: Database;
  library: Library;
  agent: AgentName;
  config: AgentConfig;
  timeZone?: string;
  now(): number;
  exportRun?(run: Run): void;
}

export const today = ({ now, timeZone }: Pick<Bot, 'now' | 'timeZone'>): string => dayOf(now(), timeZone);
