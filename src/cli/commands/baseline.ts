import { userInfo } from 'node:os';
import type { AgentName } from '../../agent/agents.ts';
import { baselineHistory, currentBaseline, exportBaseline, setBaseline } from '../../evals/baseline.ts';
import { allCases, readFileCases } from '../../evals/cases/suite.ts';
import { latestEvalId } from '../../evals/history.ts';
import { describeRate, summarise } from '../../evals/summary.ts';
import { whyNotExported } from '../../feedback/export.ts';
import { wallClock } from '../../support/dates.ts';
import { InputError } from '../../support/errors.ts';
import { count } from '../../support/text.ts';
import { show, table } from '../output/terminal.ts';
import { type CommonOptions, loadPolicies, type Project } from '../project.ts';

type Options = CommonOptions & { agent?: AgentName };

/** `docker --user` can run as a number that the system has no name for. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return process.env.USER || `uid ${process.getuid?.() ?? 'unknown'}`;
  }
}

export function set(
  { bot }: Project,
  options: Options & { by?: string },
  evalId = latestEvalId(bot.db, options.agent),
): void {
  if (!evalId) throw new InputError('There is no eval run yet. Run "policybot eval" first.');
  const { run, setBy } = setBaseline(bot.db, evalId, options.by ?? userName(), bot.now());
  const summary = summarise(run);
  const data = { eval_id: run.id, agent: run.build.agent, pass_rate: summary.passRate, set_by: setBy };
  show(
    options,
    data,
    () => `The baseline for ${run.build.agent} is now run ${run.id}, with a pass rate of ${describeRate(summary)}.`,
  );
}

export function history({ bot, evalsDir }: Project, options: Options): void {
  const agent = options.agent ?? bot.agent;
  const baseline = currentBaseline(bot.db, evalsDir, agent);
  const current = baseline && {
    eval_id: baseline.run.id,
    agent,
    pass_rate: summarise(baseline.run).passRate,
    set_by: baseline.setBy,
    set_at: baseline.setAt,
  };
  const records = baselineHistory(bot.db);
  show(options, { current: current ?? null, history: records }, () => {
    const now = baseline
      ? `The baseline for ${agent} is run ${baseline.run.id}, set by ${baseline.setBy}: ${describeRate(summarise(baseline.run))}.`
      : `There is no baseline for ${agent}.`;
    return [
      now,
      table(
        records.map((record) => [wallClock(record.set_at, bot.timeZone), record.agent, record.eval_id, record.set_by]),
      ),
    ]
      .join('\n')
      .trim();
  });
}

export async function exportForCi(project: Project, options: Options): Promise<void> {
  const { bot, evalsDir } = project;
  const agent = options.agent ?? baselineHistory(bot.db)[0]?.agent ?? bot.agent;
  const baseline = currentBaseline(bot.db, evalsDir, agent);
  if (!baseline) throw new InputError(`There is no baseline for ${agent}. Run "policybot baseline set" first.`);
  await loadPolicies(project);
  const held = new Set(
    allCases(bot, await readFileCases(evalsDir))
      .filter(whyNotExported)
      .map((entry) => entry.case.id),
  );
  const { path, leftOut } = exportBaseline(bot.db, baseline, evalsDir, (id) => !held.has(id));
  show(
    options,
    { path, left_out: leftOut },
    () => `Wrote ${path}.${leftOut ? ` Left out ${count(leftOut, 'restricted or private case')}.` : ''}`,
  );
}
