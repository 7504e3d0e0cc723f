import { setImmediate } from 'node:timers/promises';
import { type Budget, fixedBudget } from '../claude/budget.ts';
import { recordCalls } from '../conversations/answer.ts';
import type { Bot } from '../conversations/bot.ts';
import { today } from '../conversations/bot.ts';
import { buildOf } from '../conversations/build.ts';
import { DAY_MS } from '../support/dates.ts';
import { fingerprint, newId } from '../support/ids.ts';
import { dollars } from '../support/text.ts';
import type { Baseline } from './baseline.ts';
import type { Case } from './cases/schema.ts';
import type { Suite } from './cases/suite.ts';
import { type Comparison, compare, isSuspect, pairsOf, rechecksNeeded } from './compare.ts';
import { GRADER_VERSION } from './grading/grade.ts';
import { createJudge } from './grading/judge.ts';
import { concludeEvalRun, isContest, loadEvalRun, saveTrial, startEvalRun, unfinishedRunId } from './history.ts';
import { planCases, recordSources, settleDoubts } from './plan.ts';
import { recordFirstPasses, withFirstPasses } from './references.ts';
import { regrade } from './regrade.ts';
import { summarise } from './summary.ts';
import { runTrial, type TrialSetting } from './trial.ts';
import type { CaseRun, EvalRun } from './types.ts';

const RESUMABLE_FOR_MS = 7 * DAY_MS;
const ERRORS_IN_AN_OUTAGE = 24;

export interface EvalOptions {
  trials: number;
  concurrency: number;
  maxCost: number;
  timeoutMinutes: number;
  judgeModel: string;
  baseline?: Baseline;
  label?: string;
  /** Carry on with an unfinished run of the same build and cases, if there is one. */
  resume?: boolean;
  signal?: AbortSignal;
  /** Awaited before each trial, so that a serving bot can put employees first. */
  giveWay?(): Promise<void>;
  onProgress?(done: number, total: number): void;
  libraryFor?(item: Case): Bot['library'];
}

export interface EvalResult {
  run: EvalRun;
  comparison: Comparison | null;
}

function openRun(bot: Bot, suite: Suite, options: EvalOptions, judge?: string): EvalRun {
  const { trials: trialsPerCase, label = '', baseline } = options;
  const settings = {
    label,
    build: buildOf(bot),
    grader: { version: GRADER_VERSION, judge },
    trialsPerCase,
    whole: suite.whole,
  };
  const cases = planCases(bot, suite.cases, baseline?.run);
  const plan = fingerprint(JSON.stringify([settings, cases.map(({ hash }) => hash).sort()]));
  const unfinished = options.resume && unfinishedRunId(bot.db, plan, bot.now() - RESUMABLE_FOR_MS);
  const resumed = unfinished && loadEvalRun(bot.db, unfinished);
  if (resumed) return { ...resumed, stopped: undefined };
  const run = { id: newId(), ...settings, day: today(bot), startedAt: bot.now(), cases };
  startEvalRun(bot.db, run, plan);
  return run;
}

/** Returns the function that runs and stores trials, skipping those already stored, until done or told to stop. */
function trialRunner(bot: Bot, run: EvalRun, options: EvalOptions, setting: TrialSetting & { budget: Budget }) {
  const deadline = performance.now() + options.timeoutMinutes * 60_000;
  const progress = { done: 0, total: 0, errorsInARow: 0, lastError: '' };

  function reasonToStop(): string | undefined {
    if (options.signal?.aborted) return 'it was interrupted';
    if (performance.now() > deadline) return `it ran past its limit of ${options.timeoutMinutes} minutes`;
    if (bot.config.claude && setting.budget.isSpent())
      return `it reached its spending cap of ${dollars(options.maxCost)}`;
    return progress.errorsInARow >= ERRORS_IN_AN_OUTAGE ? progress.lastError : undefined;
  }

  return async (cases: CaseRun[], kind: 'trials' | 'rechecks', each: number) => {
    const first = kind === 'trials' ? 1 : run.trialsPerCase + 1;
    for (const item of cases) item[kind] = item[kind].filter(({ status }) => status !== 'error');
    const wanted = Array.from({ length: each }, (_, index) =>
      cases.map((item) => ({ item, number: first + index })),
    ).flat();
    const waiting = wanted.filter(({ item, number }) => !item[kind].some((trial) => trial.number === number)).reverse();
    progress.total += wanted.length;
    progress.done += wanted.length - waiting.length;

    const work = async () => {
      for (let next = waiting.pop(); next; next = waiting.pop()) {
        // Without a model nothing in a trial waits, and signals and sockets would starve.
        await (options.giveWay ?? setImmediate)();
        run.stopped ??= reasonToStop();
        if (run.stopped) return;
        const trial = await runTrial(next.item, next.number, setting);
        saveTrial(bot.db, run.id, next.item.case.id, trial);
        next.item[kind].push(trial);
        progress.errorsInARow = trial.status === 'error' ? progress.errorsInARow + 1 : 0;
        if (trial.status === 'error') {
          progress.lastError = trial.reasons.join();
          run.stopped ??= reasonToStop();
        }
        options.onProgress?.(++progress.done, progress.total);
      }
    };
    await Promise.all(Array.from({ length: options.concurrency }, work));
    for (const item of cases) item[kind].sort((a, b) => a.number - b.number);
  };
}

/** Runs the suite, rechecks each case that seems to have broken, and compares the result with the baseline. */
export async function runEval(bot: Bot, suite: Suite, options: EvalOptions): Promise<EvalResult> {
  // Evals spend from their own cap, never from the one that serves employees.
  const budget = fixedBudget(options.maxCost);
  const config = { ...bot.config, claude: bot.config.claude?.chargedTo(budget) };
  const judge =
    config.claude && createJudge(config.claude, options.judgeModel, (trace) => recordCalls(bot, 'eval', trace));
  const run = openRun(bot, suite, options, judge?.version);
  const botFor = (item: Case) => ({ ...bot, config, library: options.libraryFor?.(item) ?? bot.library });
  const runTrials = trialRunner(bot, run, options, { botFor, judge, day: run.day, budget });

  await runTrials(run.cases, 'trials', run.trialsPerCase);
  if (!run.stopped) settleDoubts(bot, run);

  const reference =
    options.baseline && (await regrade(withFirstPasses(bot.db, options.baseline.run, run.cases), judge));
  const suspects = reference && !run.stopped ? pairsOf(reference, run).filter(isSuspect) : [];
  await runTrials(
    suspects.map(({ after }) => after),
    'rechecks',
    rechecksNeeded(run.cases.length),
  );

  if (buildOf(bot).policies !== run.build.policies) run.stopped ??= 'the policies changed while it ran';
  return bot.db.write(() => {
    if (!run.stopped) run.finishedAt = bot.now();
    if (!run.stopped && !isContest(run)) {
      recordFirstPasses(bot.db, run, bot.now());
      recordSources(bot, run);
    }
    const comparison = reference ? compare(reference, run) : null;
    const { passRate, incomplete } = summarise(run);
    concludeEvalRun(bot.db, run, {
      passRate,
      comparison,
      verdict: incomplete ? 'incomplete' : (comparison?.verdict ?? null),
    });
    return { run, comparison };
  });
}
