import * as z from 'zod';
import type { Build } from '../runs/run.ts';
import { mean } from '../support/lists.ts';
import { rateOf } from './statistics/rates.ts';
import { signFlipP } from './statistics/sign-flip.ts';
import { isScored, whyIncomplete } from './summary.ts';
import { alwaysFails, alwaysPasses, type CaseRun, type EvalRun, isGraded, tallyOf } from './types.ts';

export const SIGNIFICANCE = 0.05;

const verdictSchema = z.enum(['regressed', 'improved', 'mixed', 'no_clear_change', 'incomplete']);
export type BaselineVerdict = z.output<typeof verdictSchema>;

export const BASELINE_VERDICTS: Record<BaselineVerdict, string> = {
  regressed: 'Worse than the baseline',
  improved: 'Better than the baseline',
  mixed: 'Mixed: more was fixed, but something broke',
  no_clear_change: 'No clear change from the baseline',
  incomplete: 'Incomplete: no verdict',
};

/** More cases give chance more tries at a false break, so larger suites ask for more proof. */
export const rechecksNeeded = (cases: number): number => 7 + Math.max(0, Math.ceil(3 * Math.log2(cases / 200)));

export interface Pair {
  before: CaseRun;
  after: CaseRun;
}

/** The same cases, by id and content, that both runs graded. */
export function pairsOf(earlier: EvalRun, later: EvalRun): Pair[] {
  const known = new Map(earlier.cases.map((item) => [item.case.id, item]));
  return later.cases.filter(isScored).flatMap((after) => {
    const before = known.get(after.case.id);
    return before?.hash === after.hash && isScored(before) ? [{ before, after }] : [];
  });
}

export const isSuspect = ({ before, after }: Pair): boolean => alwaysPasses(before.trials) && alwaysFails(after.trials);

export function pairedRates(pairs: Pair[]) {
  const tallies = pairs.map(({ before, after }) => [tallyOf(before.trials), tallyOf(after.trials)] as const);
  return {
    paired: pairs.length,
    before: mean(tallies.map(([before]) => rateOf(before))),
    after: mean(tallies.map(([, after]) => rateOf(after))),
    p: signFlipP(tallies),
  };
}

function changesBetween(earlier: EvalRun, later: EvalRun): string[] {
  const parts = Object.keys(later.build) as (keyof Build)[];
  const isNamed = (part: keyof Build) => part === 'model' || part === 'agent' || part === 'code';
  const changes = parts
    .filter((part) => earlier.build[part] !== later.build[part])
    .map((part) => (isNamed(part) ? `${part} (${earlier.build[part]} → ${later.build[part]})` : part));
  const sameGrader = earlier.grader.version === later.grader.version && earlier.grader.judge === later.grader.judge;
  return sameGrader ? changes : [...changes, 'grader'];
}

const caseIds = z.array(z.string());

export const comparisonSchema = z.object({
  baselineId: z.string(),
  verdict: verdictSchema,
  paired: z.int(),
  before: z.number().nullable(),
  after: z.number().nullable(),
  p: z.number(),
  fixed: caseIds,
  broken: caseIds,
  undecided: caseIds,
  better: caseIds,
  worse: caseIds,
  added: caseIds,
  edited: caseIds,
  retired: caseIds,
  changes: z.array(z.string()),
});
export type Comparison = z.output<typeof comparisonSchema>;

/** Two tests: the sign-flip test finds diffuse change, and rechecks confirm a single broken case. */
export function compare(baseline: EvalRun, run: EvalRun): Comparison {
  const pairs = pairsOf(baseline, run);
  const ids = (test: (pair: Pair) => boolean) => pairs.filter(test).map(({ after }) => after.case.id);
  const change = ({ before, after }: Pair) => rateOf(tallyOf(after.trials)) - rateOf(tallyOf(before.trials));
  const isCleared = ({ after }: Pair) => tallyOf(after.rechecks).passed > 1;
  const isRechecked = ({ after }: Pair) => after.rechecks.filter(isGraded).length >= rechecksNeeded(run.cases.length);
  const isBroken = (pair: Pair) => isSuspect(pair) && isRechecked(pair) && !isCleared(pair);
  const isFixed = ({ before, after }: Pair) => alwaysFails(before.trials) && alwaysPasses(after.trials);

  const rates = pairedRates(pairs);
  const [broken, fixed] = [ids(isBroken), ids(isFixed)];
  const undecided = ids(
    (pair) => isSuspect(pair) && pair.after.rechecks.length > 0 && !isRechecked(pair) && !isCleared(pair),
  );
  // The judge gave no verdict when the baseline's answers were graded again.
  const unregraded = baseline.cases.filter(
    ({ trials }) => trials.some(({ seen }) => seen) && trials.every(({ status }) => status === 'error'),
  );
  undecided.push(
    ...unregraded
      .map((item) => item.case.id)
      .filter((id) => run.cases.some((item) => item.case.id === id && isScored(item) && alwaysFails(item.trials))),
  );
  const direction = rates.p < SIGNIFICANCE ? Math.sign((rates.after ?? 0) - (rates.before ?? 0)) : 0;

  let verdict: BaselineVerdict = direction > 0 ? 'improved' : 'no_clear_change';
  if (undecided.length) verdict = 'incomplete';
  if (broken.length) verdict = fixed.length > broken.length ? 'mixed' : 'regressed';
  if (direction < 0) verdict = 'regressed';
  if (whyIncomplete(run)) verdict = 'incomplete';

  const hashes = new Map(baseline.cases.map((item) => [item.case.id, item.hash]));
  const current = new Map(run.cases.map((item) => [item.case.id, item.hash]));
  return {
    baselineId: baseline.id,
    verdict,
    ...rates,
    fixed,
    broken,
    undecided,
    better: ids((pair) => change(pair) > 0 && !isFixed(pair)),
    worse: ids((pair) => change(pair) < 0 && !isBroken(pair)),
    added: [...current.keys()].filter((id) => !hashes.has(id)),
    edited: [...current.keys()].filter((id) => hashes.has(id) && hashes.get(id) !== current.get(id)),
    retired: run.whole ? [...hashes.keys()].filter((id) => !current.has(id)) : [],
    changes: changesBetween(baseline, run),
  };
}
