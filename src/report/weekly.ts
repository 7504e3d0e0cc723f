import type { Bot } from '../conversations/bot.ts';
import { buildOf } from '../conversations/build.ts';
import { type Baseline, currentBaseline } from '../evals/baseline.ts';
import { caseHash } from '../evals/cases/schema.ts';
import { loadSuite, type Suite } from '../evals/cases/suite.ts';
import { latestEvalId, listEvalRuns, loadEvalRun, storedComparison } from '../evals/history.ts';
import { type EvalOptions, type EvalResult, runEval } from '../evals/runner.ts';
import { readThreshold, USUAL_THRESHOLD } from '../evals/threshold.ts';
import { InputError } from '../support/errors.ts';
import { errorFields, type Log } from '../support/log.ts';
import { buildReport, type Report, type ReportInput } from './report.ts';
import { closeSlot, dueSlot, type Schedule } from './schedule.ts';

export interface ReportJob {
  bot: Bot;
  evalsDir: string;
  options: EvalOptions;
  log?: Log;
}

export function storedResult({ db }: Pick<Bot, 'db'>, id: string | undefined): EvalResult | undefined {
  const run = id && loadEvalRun(db, id);
  return run ? { run, comparison: storedComparison(db, run.id) } : undefined;
}

/** The latest run, if it finished on this very build, with these cases and against this baseline. */
function currentResult(bot: Bot, suite: Suite, baseline?: Baseline): EvalResult | undefined {
  const result = storedResult(bot, latestEvalId(bot.db, bot.agent));
  const describe = (build: unknown, hashes: string[], baselineId?: string) =>
    JSON.stringify([build, hashes.sort(), baselineId]);
  const wanted = describe(
    buildOf(bot),
    suite.cases.map((entry) => caseHash(entry.case)),
    baseline?.run.id,
  );
  const found =
    result?.run.finishedAt &&
    describe(
      result.run.build,
      result.run.cases.map(({ hash }) => hash),
      result.comparison?.baselineId,
    );
  return found === wanted ? result : undefined;
}

/** A slot always gets a run of its own. Without one, a recent run is used if nothing has changed since. */
export async function prepareReport({ bot, evalsDir, options, log }: ReportJob, slot?: string): Promise<Report> {
  const input: ReportInput = { threshold: USUAL_THRESHOLD };
  try {
    input.threshold = await readThreshold(evalsDir);
    input.baseline = currentBaseline(bot.db, evalsDir, bot.agent);
    const suite = await loadSuite(bot, { evalsDir });
    const label = slot ? `report ${slot}` : '';
    const done = slot
      ? storedResult(bot, listEvalRuns(bot.db).find((run) => run.label === label && run.finished_at)?.id)
      : currentResult(bot, suite, input.baseline);
    if (suite.cases.length)
      input.result =
        done ?? (await runEval(bot, suite, { ...options, baseline: input.baseline, label, resume: !!slot }));
  } catch (error) {
    if (!slot) throw error;
    // The message may quote a case, so the channel is told only where to look.
    input.problem = `${error instanceof InputError ? 'a file in the evals folder has a mistake' : 'the run failed'}. Running "policybot eval" shows the cause`;
    log?.error(errorFields(error), 'report.run_failed');
  }
  return buildReport(bot, input);
}

/**
 * Reports on the week that is due, if one is. `post` only queues the message, in the transaction that
 * closes the slot: so a crash at any point leaves either both done or neither.
 */
export async function reportIfDue(
  job: ReportJob,
  schedule: Schedule,
  post: (report: Report, slot: string) => void,
): Promise<void> {
  const { db, now } = job.bot;
  const slot = dueSlot(db, now(), schedule);
  if (!slot) return;
  const report = await prepareReport(job, slot);
  // Stopped by a shutdown: the next start takes the run up again.
  if (job.options.signal?.aborted) return;
  db.write(() => {
    post(report, slot);
    closeSlot(db, slot, now());
  });
}
