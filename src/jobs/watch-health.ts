import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { today } from '../conversations/bot.ts';
import { createPrivately } from '../store/database.ts';
import { InputError } from '../support/errors.ts';
import { once } from '../support/lists.ts';
import { errorFields } from '../support/log.ts';
import type { JobContext } from './context.ts';
import { clockProblem, PROBLEMS, type Problem, RESCUED, writeProblems } from './health.ts';

/** Keeps the list of what is wrong with a serving bot, and tells reviewers of each thing once. */
export function watchHealth({ bot, messenger, log }: Pick<JobContext, 'bot' | 'messenger' | 'log'>) {
  const { db, library, config } = bot;
  const dataDir = dirname(db.path);
  let lookError: unknown;
  let fromSlack: Problem[] = [];
  let before: Problem[] = [];
  const told = new Set<Problem['name']>();
  /** A second outage is news, and the same one after a restart is not. */
  const outages = new Map<Problem['name'], number>();

  /** A deleted file can still be read for as long as we hold it open. */
  const rescue = once(() => {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    const copy = join(dataDir, RESCUED);
    if (createPrivately(copy)) db.sqlite.backup(copy).catch((error) => log.error(errorFields(error), 'rescue.failed'));
  });

  function policyProblems(): Problem[] {
    // Only our own messages are known to quote no document.
    const why =
      lookError instanceof InputError
        ? lookError.message
        : 'Run "policybot policies" to see why, then restart the bot.';
    if (lookError) return [PROBLEMS.policiesUnreadable(why)];
    return library.size ? [] : [PROBLEMS.noPolicies()];
  }

  function problems(): Problem[] {
    const claudeRefusal = config.claudeRefusal?.();
    return [
      ...(db.isOnDisk ? [] : [PROBLEMS.dataDeleted()]),
      ...(db.canWrite() ? [] : [PROBLEMS.diskFull()]),
      ...policyProblems(),
      ...(claudeRefusal ? [PROBLEMS.claudeRefuses(claudeRefusal)] : []),
      ...fromSlack,
    ];
  }

  return {
    problems,
    async askServices(): Promise<void> {
      // A key that works again need not wait for a question to show it.
      const refusal = config.claudeRefusal?.();
      if (refusal) await config.claude?.describeModel(refusal.model);
      const { time, refusal: badToken } = await messenger.askSlack();
      fromSlack = badToken ? [PROBLEMS.slackRefuses(badToken)] : clockProblem(bot.now(), time);
    },
    /** Called after each look at the policies, with what that threw. */
    async check(error: unknown): Promise<void> {
      lookError = error;
      const now = problems();
      if (!db.isOnDisk) rescue();
      if (now.length || before.length) writeProblems(dataDir, now);
      // A folder that is away for a moment, as in a deployment, is not worth a message.
      const lasting = now.filter(({ name }) => before.some((earlier) => earlier.name === name));
      before = now;
      for (const name of told) if (!now.some((problem) => problem.name === name)) told.delete(name);
      for (const { name, text } of lasting.filter((problem) => !told.has(problem.name))) {
        told.add(name);
        outages.set(name, (outages.get(name) ?? 0) + 1);
        log.error({ problem: name, ...(name === 'policies' && error ? errorFields(error) : {}) }, 'unhealthy');
        const message = `Something is wrong with me. Please tell whoever runs policybot: ${text}`;
        // With a bad token this could only be posted once it was no longer true.
        if (name !== 'slack')
          await messenger.tellReviewers(`problem ${name} ${today(bot)} ${outages.get(name)}`, message);
      }
    },
    stop: () => writeProblems(dataDir, []),
  };
}

export type Health = ReturnType<typeof watchHealth>;
