import { usesModel } from '../agent/agents.ts';
import type { EvalResult } from './runner.ts';
import { summarise } from './summary.ts';
import { shortfalls, type Threshold } from './threshold.ts';

export type Assessment = ReturnType<typeof assess>;

/** A run's figures and what the gate makes of them. */
export function assess({ run, comparison }: EvalResult, threshold: Threshold) {
  const summary = summarise(run);
  const missed = shortfalls(summary, threshold);
  // `quote` cannot reach the threshold, and holding it to one would be a reason to soften the cases.
  const enforced = usesModel(run.build.agent);
  const undecided =
    comparison?.verdict === 'incomplete' ? 'a case that seems broken could not be checked again' : undefined;
  const incomplete = summary.incomplete ?? undecided;
  const failed =
    comparison?.verdict === 'regressed' || comparison?.verdict === 'mixed' || (enforced && missed.length > 0);
  const gate: 'incomplete' | 'failed' | 'passed' = incomplete ? 'incomplete' : failed ? 'failed' : 'passed';
  return {
    run,
    comparison,
    summary,
    incomplete,
    gate,
    threshold: { ...threshold, holds: !missed.length, missed, enforced },
  };
}
