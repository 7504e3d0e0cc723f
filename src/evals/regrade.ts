import { grade } from './grading/grade.ts';
import type { Judge } from './grading/judge.ts';
import type { CaseRun, EvalRun, Observation, Trial } from './types.ts';

/** Grades an answer, asking the judge only if the case has a rubric and `known` is not that judge's verdict. */
export async function gradeTrial(
  item: CaseRun,
  trial: Pick<Trial, 'number' | 'verdict'> & { seen: Observation },
  judge?: Judge,
): Promise<Trial> {
  const { rubric, q } = item.case;
  const needsRuling = rubric && judge && trial.verdict?.judge !== judge.version;
  const verdict = needsRuling ? await judge.rule({ question: q, answer: trial.seen.text, rubric }) : trial.verdict;
  if (typeof verdict === 'string')
    return { number: trial.number, seen: trial.seen, status: 'error', reasons: [verdict] };
  return { number: trial.number, seen: trial.seen, verdict, ...grade(item.case, trial.seen, verdict) };
}

/** An earlier run under today's grader, from its stored answers, so that a new grader never looks like a new build. */
export async function regrade(run: EvalRun, judge?: Judge): Promise<EvalRun> {
  const cases: CaseRun[] = [];
  for (const item of run.cases) {
    const trials = item.trials.map(({ seen, ...trial }) =>
      seen && trial.status !== 'error' ? gradeTrial(item, { ...trial, seen }, judge) : { ...trial, seen },
    );
    cases.push({ ...item, trials: await Promise.all(trials) });
  }
  return { ...run, cases };
}
