import { AGENT_NAMES, type AgentName, usesModel } from '../../agent/agents.ts';
import type { Bot } from '../../conversations/bot.ts';
import { currentBaseline } from '../../evals/baseline.ts';
import { loadSuite, type Suite } from '../../evals/cases/suite.ts';
import { CONTEST_COLUMNS, type Contest, contestOf, describePairing } from '../../evals/contest.ts';
import { assess } from '../../evals/gate.ts';
import { redactFor } from '../../evals/redact.ts';
import { type EvalOptions, type EvalResult, runEval } from '../../evals/runner.ts';
import { readThreshold } from '../../evals/threshold.ts';
import type { EvalRun } from '../../evals/types.ts';
import { tryLock } from '../../store/lock.ts';
import { InputError } from '../../support/errors.ts';
import { newId } from '../../support/ids.ts';
import { unique } from '../../support/lists.ts';
import { evalJson, evalMarkdown, evalText } from '../output/eval.ts';
import { EXIT, headedTable, show, warn } from '../output/terminal.ts';
import { botWith, type CommonOptions, loadPolicies, type Project } from '../project.ts';

interface Options extends CommonOptions {
  trials?: number;
  concurrency?: number;
  maxCost?: number;
  timeout?: number;
  filter?: string;
}

async function suiteFor(project: Project, files: string[], { filter }: Options): Promise<Suite> {
  await loadPolicies(project);
  const suite = await loadSuite(project.bot, { evalsDir: project.evalsDir, files, filter });
  if (suite.cases.length) return suite;
  throw new InputError(
    `${files[0] ? `${files[0]}:1` : project.evalsDir}: the suite is empty, with no cases to run. Add one such as {"id": "…", "q": "…", "must_contain": ["…"]}.`,
  );
}

/** Runs with a progress bar on a terminal. Ctrl-C stops after the trials under way, which are kept. */
async function runInTerminal(
  project: Project,
  bot: Bot,
  suite: Suite,
  given: Options & Partial<EvalOptions>,
): Promise<EvalResult> {
  const interrupt = new AbortController();
  const stop = () => interrupt.abort();
  process.once('SIGINT', stop).once('SIGTERM', stop);
  const progress = process.stderr.isTTY ? await import('cli-progress') : undefined;
  const bar =
    progress &&
    new progress.SingleBar({
      format: `${bot.agent} {bar} {value}/{total} trials, {eta_formatted} left`,
      clearOnComplete: true,
    });
  bar?.start(suite.cases.length * (given.trials ?? project.evalOptions.trials), 0);
  try {
    return await runEval(bot, suite, {
      ...project.evalOptions,
      ...given,
      timeoutMinutes: given.timeout ?? project.evalOptions.timeoutMinutes,
      signal: interrupt.signal,
      onProgress(done, total) {
        bar?.setTotal(total);
        bar?.update(done);
      },
    });
  } finally {
    bar?.stop();
    process.off('SIGINT', stop).off('SIGTERM', stop);
  }
}

export async function evaluate(
  project: Project,
  options: Options & { agent?: AgentName; model?: string; fresh?: boolean; markdown?: boolean },
  files: string[],
) {
  const bot = botWith(project, options.agent, options.model);
  if (!options.agent && !usesModel(bot.agent))
    warn('There is no ANTHROPIC_API_KEY, so this measures the quote agent, not Claude.');
  const suite = await suiteFor(project, files, options);
  const threshold = await readThreshold(project.evalsDir);
  const baseline = currentBaseline(bot.db, project.evalsDir, bot.agent);
  // An unfinished run whose process is still alive is not ours to take up.
  const unlock = tryLock(project.dataDir, `eval-${bot.agent}`);
  const result = await runInTerminal(project, bot, suite, {
    ...options,
    baseline,
    resume: !!unlock && !options.fresh,
  }).finally(unlock);

  const assessment = assess({ ...result, run: redactFor(bot.db, project.viewer, result.run) }, threshold);
  for (const { case: item, note, standing } of assessment.run.cases)
    if (note) warn(`Case ${item.id}${standing === 'stale' ? ' is stale' : ''}: ${note}`);
  if (result.run.stopped) warn('The trials so far are stored. Run the same command again to carry on.');
  show(options, evalJson(assessment), () => (options.markdown ? evalMarkdown : evalText)(assessment));
  return { passed: EXIT.ok, failed: EXIT.gateFailed, incomplete: EXIT.incomplete }[assessment.gate];
}

export function contestText({ rows, pairings, against, closing }: Contest): string {
  const figures = headedTable(
    ['', ...CONTEST_COLUMNS.map(({ title }) => title)],
    rows.map((row) => [row.name, ...CONTEST_COLUMNS.map(({ cell }) => cell(row))]),
  );
  const head = [`Against ${against.name}`, 'all', ...(pairings[0]?.byKind.map(({ kind }) => kind) ?? [])];
  const paired =
    pairings.length > 0 &&
    headedTable(
      head,
      pairings.map(({ name, all, byKind }) => [name, ...[all, ...byKind].map(describePairing)]),
    );
  return [figures, paired, closing].filter(Boolean).join('\n\n');
}

export async function compare(
  project: Project,
  options: Options & { agents?: AgentName[]; models?: string[] },
  files: string[],
) {
  const everyAgent = project.bot.config.claude ? AGENT_NAMES.filter(usesModel) : [project.bot.agent];
  const agents = unique(options.agents ?? (options.models ? ['loop' as const] : everyAgent));
  const bots = agents.flatMap((agent) =>
    unique((usesModel(agent) && options.models) || [undefined]).map((model) => botWith(project, agent, model)),
  );
  if (!project.bot.config.claude) warn('There is no ANTHROPIC_API_KEY, so only the quote agent can run.');
  const suite = await suiteFor(project, files, options);
  const threshold = await readThreshold(project.evalsDir);

  const label = `compare ${newId()}`;
  const runs: EvalRun[] = [];
  for (const bot of bots) {
    const { run } = await runInTerminal(project, bot, suite, { ...options, label });
    runs.push(run);
    if (run.stopped) warn(`${bot.agent} did not finish: ${run.stopped}.`);
    if (run.stopped?.includes('interrupted')) break;
  }
  const contest = contestOf(runs, threshold);
  show(options, contest, () => contestText(contest));
  return contest.rows.some(({ incomplete }) => incomplete) ? EXIT.incomplete : EXIT.ok;
}
