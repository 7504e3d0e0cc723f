import type { Bot } from '../conversations/bot.ts';
import { EVERYONE, type Viewer } from '../conversations/visibility.ts';
import { type Baseline, whyNotBaseline } from '../evals/baseline.ts';
import { type Assessment, assess } from '../evals/gate.ts';
import { isContest, listEvalRuns } from '../evals/history.ts';
import { redactFor } from '../evals/redact.ts';
import type { EvalResult } from '../evals/runner.ts';
import { summarise } from '../evals/summary.ts';
import type { Threshold } from '../evals/threshold.ts';
import { queueFigures } from '../feedback/candidates.ts';
import { type Gaps, gapsSince } from '../feedback/gaps.ts';
import { reviewerAgreement } from '../feedback/review.ts';
import { DAY_MS, dayOf } from '../support/dates.ts';
import { uniqueBy } from '../support/lists.ts';
import { type Usage, usageBetween } from './usage.ts';

export interface TrendPoint {
  evalId: string;
  day: string;
  passRate: number;
}

/** The week as plain data, for Slack, the terminal and the dashboard to draw. */
export interface Report {
  at: number;
  from: string;
  to: string;
  /** Absent when there are no cases, or when `problem` says why none ran. */
  tests?: Assessment;
  problem?: string;
  baseline?: { evalId: string; passRate: number | null; setOn: string };
  canBeBaseline: boolean;
  threshold: Threshold;
  /** Oldest first. */
  trend: TrendPoint[];
  usage: Usage;
  queue: ReturnType<typeof queueFigures>;
  agreement: ReturnType<typeof reviewerAgreement>;
  gaps: Gaps;
}

export interface ReportInput {
  result?: EvalResult;
  problem?: string;
  baseline?: Baseline;
  threshold: Threshold;
  viewer?: Viewer;
}

/** The last complete run of the whole suite on each day. */
function trendOf({ db, agent, timeZone }: Bot): TrendPoint[] {
  const points = listEvalRuns(db).flatMap(({ pass_rate: passRate, ...run }) =>
    run.agent === agent &&
    run.whole &&
    run.finished_at &&
    run.verdict !== 'incomplete' &&
    !isContest(run) &&
    passRate !== null
      ? [{ evalId: run.id, day: dayOf(run.started_at, timeZone), passRate }]
      : [],
  );
  return uniqueBy(points, ({ day }) => day).reverse();
}

export function buildReport(
  bot: Bot,
  { result, problem, baseline, threshold, viewer = EVERYONE }: ReportInput,
): Report {
  const { db, timeZone } = bot;
  const at = bot.now();
  const since = at - 7 * DAY_MS;
  return {
    at,
    from: dayOf(since, timeZone),
    to: dayOf(at, timeZone),
    tests: result && assess({ ...result, run: redactFor(db, viewer, result.run) }, threshold),
    problem,
    baseline: baseline && {
      evalId: baseline.run.id,
      passRate: summarise(baseline.run).passRate,
      setOn: dayOf(baseline.setAt, timeZone),
    },
    canBeBaseline: !!result && !whyNotBaseline(result.run) && baseline?.run.id !== result.run.id,
    threshold,
    trend: trendOf(bot),
    usage: usageBetween(db, since, at),
    queue: queueFigures(db),
    agreement: reviewerAgreement(db),
    gaps: gapsSince(db, viewer, since),
  };
}
