import { usesModel } from '../agent/agents.ts';
import { mean, quantile, share, sum } from '../support/lists.ts';
import { count, percent } from '../support/text.ts';
import { detectableChange, passAllK, passAtK, passRate } from './statistics/rates.ts';
import { alwaysFails, alwaysPasses, type CaseRun, type EvalRun, isGraded, tallyOf } from './types.ts';

const MOST_LEFT_OUT = 0.1;

/** A model's answer varies, so one pass is too little to compare later runs with. */
export const trialsToTrust = (agent: string): number => (usesModel(agent) ? 3 : 1);

const isSkipped = ({ trials }: CaseRun) => trials.some(({ status }) => status === 'skipped');
export const isScored = (item: CaseRun): boolean => item.standing === 'counted' && item.trials.some(isGraded);
const idsOf = (cases: CaseRun[]) => cases.map((item) => item.case.id);

/** Why the run cannot support a verdict, if so. */
export function whyIncomplete(run: EvalRun): string | undefined {
  if (run.stopped) return run.stopped;
  const stale = run.cases.filter(({ standing }) => standing === 'stale');
  const ungraded = run.cases.filter(
    (item) => item.standing !== 'stale' && !item.trials.some(isGraded) && !isSkipped(item),
  );
  if (stale.length + ungraded.length > run.cases.length * MOST_LEFT_OUT) {
    const cause = ungraded[0]?.trials[0]?.reasons[0];
    const parts = [
      ungraded.length && `${ungraded.length} could not be graded${cause ? ` (${cause})` : ''}`,
      stale.length && `${stale.length} no longer match the policies`,
    ];
    return `of ${count(run.cases.length, 'case')}, ${parts.filter(Boolean).join(' and ')}`;
  }
  return run.cases.some(({ trials }) => trials.some(isGraded)) ? undefined : 'no case could be graded';
}

export type Summary = ReturnType<typeof summarise>;

export function summarise(run: EvalRun) {
  const scored = run.cases.filter(isScored);
  const tallies = scored.map(({ trials }) => tallyOf(trials));
  const trials = scored.flatMap((item) => item.trials.filter(isGraded));
  const seen = trials.flatMap((trial) => trial.seen ?? []);
  const byTrial = Array.from({ length: run.trialsPerCase }, (_, index) =>
    share(
      trials.filter(({ number }) => number === index + 1),
      ({ status }) => status === 'pass',
    ),
  ).filter((rate) => rate !== null);
  const overall = passRate(tallies);
  const isConfidentlyWrong = (item: CaseRun) =>
    item.case.kind === 'adversarial' && item.trials.some(({ misleads }) => misleads);

  return {
    scored: scored.length,
    passRate: overall?.rate ?? null,
    standardError: overall?.standardError ?? null,
    interval: overall?.interval ?? null,
    passAtK: passAtK(tallies, run.trialsPerCase),
    passAllK: passAllK(tallies, run.trialsPerCase),
    detectableChange: detectableChange(tallies),
    /** The gap between the best and the worst pass through the suite. */
    swing: byTrial.length ? Math.max(...byTrial) - Math.min(...byTrial) : 0,
    medianCalls: quantile(
      seen.map(({ calls }) => calls),
      0.5,
    ),
    calls: mean(seen.map(({ calls }) => calls)) ?? 0,
    ms: mean(seen.map(({ ms }) => ms)) ?? 0,
    cost: mean(seen.map(({ cost }) => cost)) ?? 0,
    errors: run.cases.flatMap((item) => item.trials).filter(({ status }) => status === 'error').length,
    flaky: idsOf(scored.filter((item) => !alwaysPasses(item.trials) && !alwaysFails(item.trials))),
    confidentlyWrong: idsOf(scored.filter(isConfidentlyWrong)),
    stale: idsOf(run.cases.filter(({ standing }) => standing === 'stale')),
    awaitingFirstPass: idsOf(run.cases.filter(({ standing }) => standing === 'new')),
    skipped: idsOf(run.cases.filter(isSkipped)),
    incomplete: whyIncomplete(run),
  };
}

export const describeRate = ({ passRate, interval }: Summary): string =>
  interval ? `${percent(passRate, 1)} (95% interval ${percent(interval[0])} to ${percent(interval[1])})` : 'none';

export const RATE_CAVEAT =
  'The suite is rich in hard and once-failed questions, so this is not the share of real questions answered well.';

/** Of the wrong answers that the model wrote, how many the code checks stopped. */
export function caughtByChecks(run: EvalRun) {
  const trials = run.cases.flatMap((item) => item.trials.filter(isGraded));
  const caught = sum(trials.map(({ seen }) => seen?.rejectedDrafts ?? 0));
  const missed = trials.filter(({ misleads }) => misleads).length;
  return { caught, missed, share: caught + missed ? caught / (caught + missed) : null };
}
