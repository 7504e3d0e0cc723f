import { runAtMessage } from '../../conversations/threads.ts';
import { viewRun } from '../../conversations/visibility.ts';
import { latestEvalId, loadEvalRun, trialOfRun } from '../../evals/history.ts';
import { describeGrade } from '../../evals/types.ts';
import { stepsReport } from '../../report/steps.ts';
import { latestRunId } from '../../runs/queries.ts';
import { wallClock } from '../../support/dates.ts';
import { InputError } from '../../support/errors.ts';
import { clip, count, dollars, duration, oneLine } from '../../support/text.ts';
import { describeSpan } from '../../traces/describe.ts';
import { headedTable, show, styled, table } from '../output/terminal.ts';
import type { CommonOptions, Project } from '../project.ts';
import { noteRestrictions } from '../project.ts';

const PERMALINK = /\/archives\/(\w+)\/p(\d+)(\d{6})/;

export async function trace(project: Project, options: CommonOptions, wanted?: string): Promise<void> {
  await noteRestrictions(project);
  const { bot, viewer } = project;
  const { db } = bot;
  const [, channel, seconds, micros] = PERMALINK.exec(wanted ?? '') ?? [];
  const id = channel ? runAtMessage(db, channel, `${seconds}.${micros}`) : (wanted ?? latestRunId(db));
  const run = id && viewRun(db, id, viewer);
  if (!run)
    throw new InputError(
      wanted
        ? `No run has that ${channel ? 'message as its question or answer' : 'id'}: ${wanted}`
        : 'There are no runs yet.',
    );

  const trial = run.text && trialOfRun(db, run.id);
  const grade = trial ? describeGrade(trial) : undefined;
  const { id: run_id, text, ...figures } = run;
  show(options, { run_id, ...figures, ...text, grade }, () => {
    const { build } = run;
    const steps = run.spans.map((span) => [
      `  ${span.step}`,
      span.tool,
      duration(span.duration_ms),
      span.tokens_in ? `${span.tokens_in} → ${span.tokens_out}` : '',
      describeSpan(span),
    ]);
    const lines = [
      `${styled('bold', run.id)}  ${wallClock(run.at, bot.timeZone)}  from ${run.source}`,
      styled(
        'dim',
        `${build.agent} · model ${build.model} · code ${build.code} · prompt ${build.prompt} · policies ${build.policies}`,
      ),
      text ? `Q: ${clip(oneLine(text.question), 300)}` : styled('yellow', run.withheld ?? ''),
      table(steps),
      text && `A: ${clip(oneLine(text.answer.text), 400)}`,
      text?.answer.citations.length &&
        `Cites: ${text.answer.citations.map(({ doc, section }) => `${doc} ${section}`).join('; ')}`,
      `${run.outcome} · ${run.stop === 'self' ? 'stopped by itself' : 'capped'} · ${count(run.calls, 'model call')} · ${dollars(run.cost)} · ${duration(run.duration_ms)}`,
      grade && `Grade: ${grade}`,
    ];
    return lines.filter(Boolean).join('\n');
  });
}

export function stats(
  { bot }: Project,
  options: CommonOptions & { volume: number; days: number; eval?: string | true },
): void {
  const evalId = options.eval === true ? latestEvalId(bot.db) : options.eval;
  const run = evalId ? loadEvalRun(bot.db, evalId) : undefined;
  if (options.eval && !run) throw new InputError('There is no such eval run. "policybot eval" makes one.');
  const report = stepsReport(bot, { ...options, run });
  show(
    options,
    report,
    () => (report.runs ? `${headedTable(report.columns, report.rows)}\n\n` : '') + report.findings.join('\n'),
  );
}
