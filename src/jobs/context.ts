import type { Bot } from '../conversations/bot.ts';
import type { EvalOptions } from '../evals/runner.ts';
import type { ReviewContext } from '../feedback/types.ts';
import type { Report } from '../report/report.ts';
import type { Schedule } from '../report/schedule.ts';
import type { Log } from '../support/log.ts';

/** All that a job may ask of Slack. Posts are only queued, and a key that was used already posts nothing. */
export interface Messenger {
  tellReviewers(key: string, text: string): void;
  postReport(key: string, report: Report, channel: string): void;
  /** No employee's message is in hand, or has been just now. */
  isQuietFor(ms: number): boolean;
  /** Takes up posts that a command has queued. */
  sendQueued(): void;
  pruneQueues(): void;
}

export interface JobContext {
  bot: Bot;
  review: ReviewContext;
  messenger: Messenger;
  log: Log;
  evalsDir: string;
  evalOptions: EvalOptions;
  report: { channel?: string; schedule: Schedule };
  audiences: string[];
  retentionDays: number;
  /** Aborted when the bot stops. */
  signal: AbortSignal;
}
