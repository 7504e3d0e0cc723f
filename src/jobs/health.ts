import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { ClaudeRefusal } from '../claude/refusals.ts';
import { databasePath } from '../store/open.ts';
import { InputError } from '../support/errors.ts';
import { jsonOf } from '../support/json.ts';

/** A day either way changes which rules are in force, and which text has expired. */
const CLOCK_TOLERANCE_MS = 12 * 3_600_000;
const LEAST_FREE_BYTES = 20 * 2 ** 20;
/** A bot that has stopped writing its problems down is no longer there to have them. */
const FILE_FRESH_MS = 2 * 60_000;

/** Where a bot saves what it holds if its database is deleted under it. */
export const RESCUED = 'policybot-rescued.db';

const problemSchema = z.object({
  name: z.enum(['policies', 'data', 'disk', 'claude', 'slack', 'clock']),
  /** What is wrong and how to mend it. It holds nobody's words. */
  text: z.string(),
});

/** Something that keeps the bot from doing its job. `/healthz`, `doctor` and the reviewers are all given these words. */
export type Problem = z.output<typeof problemSchema>;

export const PROBLEMS = {
  policiesUnreadable: (why: string): Problem => ({
    name: 'policies',
    text: `The policies cannot be read, so answers come from the last copy. ${why}`,
  }),
  noPolicies: (): Problem => ({
    name: 'policies',
    text: 'No policy can be used, so no question can be answered. Put the files back in the policy folder, or see what "policybot policies" says of them.',
  }),
  dataDeleted: (): Problem => ({
    name: 'data',
    text: `The database was deleted while the bot was running, and what it stores now will be lost. Stop the bot, rename ${RESCUED} in the data folder to policybot.db, and start it again. To restore a backup or start afresh instead, delete that file.`,
  }),
  diskFull: (): Problem => ({
    name: 'disk',
    text: 'The disk that holds the data folder is full, so questions wait and no model is called. Free some space, and the bot will carry on by itself.',
  }),
  claudeRefuses: ({ reason, remedy }: ClaudeRefusal): Problem => ({
    name: 'claude',
    text: `Anthropic refuses the bot's requests (${reason}), so it only quotes the policies. ${remedy} A changed setting needs a restart.`,
  }),
  slackRefuses: (reason: string): Problem => ({
    name: 'slack',
    text: `Slack refuses SLACK_BOT_TOKEN (${reason}), so answers are waiting. Reinstall the app, copy its new token to .env, and restart the bot.`,
  }),
};

/** A new, empty database would know of no restriction, and of nobody to forget. */
export function refuseIfRescued(dataDir: string): void {
  if (!existsSync(databasePath(dataDir)) && existsSync(join(dataDir, RESCUED)))
    throw new InputError(PROBLEMS.dataDeleted().text);
}

export function clockProblem(ours: number, slacks: number | undefined): Problem[] {
  if (slacks === undefined || Math.abs(ours - slacks) < CLOCK_TOLERANCE_MS) return [];
  const day = (at: number) => new Date(at).toISOString().slice(0, 10);
  const text = `This machine's clock says ${day(ours)}, and Slack's says ${day(slacks)}, so the wrong day's rules may be given. Set the clock.`;
  return [{ name: 'clock', text }];
}

export function hasRoom(dataDir: string): boolean {
  const { bavail, bsize } = statfsSync(dataDir);
  return bavail * bsize >= LEAST_FREE_BYTES;
}

const fileIn = (dataDir: string) => join(dataDir, 'problems.json');

/** For `doctor`, which runs in another process. On a full disk this fails, and `doctor` finds that out for itself. */
export function writeProblems(dataDir: string, problems: Problem[]): void {
  try {
    if (!problems.length) {
      rmSync(fileIn(dataDir), { force: true });
      return;
    }
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // Written in place, it would be empty for a moment, and `doctor` would find nothing wrong.
    const next = `${fileIn(dataDir)}.next`;
    writeFileSync(next, JSON.stringify(problems), { mode: 0o600 });
    renameSync(next, fileIn(dataDir));
  } catch {}
}

/** What a serving bot says is wrong with it. */
export function readProblems(dataDir: string): Problem[] {
  const changedAt = statSync(fileIn(dataDir), { throwIfNoEntry: false })?.mtimeMs;
  if (!changedAt || Date.now() - changedAt > FILE_FRESH_MS) return [];
  return jsonOf(z.array(problemSchema)).safeParse(readFileSync(fileIn(dataDir), 'utf8')).data ?? [];
}
