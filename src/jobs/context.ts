import type { Bot } from '../conversations/bot.ts';
import type { PersonRequest } from '../conversations/requests.ts';
import type { EvalOptions } from '../evals/runner.ts';
import type { OwnerRequest } from '../feedback/approved/follow-up.ts';
import type { ReviewContext } from '../feedback/types.ts';
import type { Report } from '../report/report.ts';
import type { Schedule } from '../report/schedule.ts';
import type { Keeper } from '../store/keeper.ts';
import type { Log } from '../support/log.ts';

/** All that a job may ask of Slack. Posts are only queued, and a key that was used already posts nothing. */
export interface Messenger {
  tellReviewers(key: string, text: string): Promise<void>;
  postReport(key: string, report: Report, channel: string): void;
  /** Says what waits for reviewers, unless that has been said today. */
  postDigest(): void;
  askOwner(request: OwnerRequest): void;
  remindOwner(request: PersonRequest): void;
  /** No employee's message is in hand, or has been just now. */
  isQuietFor(ms: number): boolean;
  /** Takes up posts that a command has queued. */
  sendQueued(): void;
  /** Forgets events and posts that are done with. Where an answer is, is kept for as long as its text. */
  pruneQueues(now: number, answersBefore: number): Promise<void>;
  /** What Slack's clock says, or why it refuses our token. Neither if it cannot be reached. */
  askSlack(): Promise<{ time?: number; refusal?: string }>;
}

export interface JobContext {
  bot: Bot;
  review: ReviewContext;
  messenger: Messenger;
  keeper: Keeper;
  log: Log;
  evalsDir: string;
  evalOptions: EvalOptions;
  report: { channel?: string; schedule: Schedule };
  audiences: string[];
  retentionDays: number;
  /** Aborted when the bot stops. */
  signal: AbortSignal;
}
