import { BASELINE_VERDICTS } from '../../evals/compare.ts';
import type { Assessment } from '../../evals/gate.ts';
import { describeRate, RATE_CAVEAT } from '../../evals/summary.ts';
import { BUCKETS, type Bucket, type CaseRun, tallyOf } from '../../evals/types.ts';
import { groupBy } from '../../support/lists.ts';
import { clip, count, dollars, duration, oneLine, percent } from '../../support/text.ts';
import { indent, styled, table } from './terminal.ts';

const UNSTABLE_SWING = 0.2;

const firstFailure = ({ trials }: CaseRun) => trials.find(({ status }) => status === 'fail');

export function evalJson({ run, comparison, summary, gate, incomplete, threshold }: Assessment) {
  return {
    eval_id: run.id,
    build: run.build,
    trials: run.trialsPerCase,
    gate,
    incomplete: incomplete ?? null,
    pass_rate: summary.passRate,
    standard_error: summary.standardError,
    interval: summary.interval,
    pass_at_k: summary.passAtK,
    pass_all_k: summary.passAllK,
    detectable_change: summary.detectableChange,
    swing: summary.swing,
    flaky: summary.flaky,
    stale: summary.stale,
    errors: summary.errors,
    per_question: {
      median_calls: summary.medianCalls,
      calls: summary.calls,
      seconds: summary.ms / 1000,
      cost: summary.cost,
    },
    threshold,
    comparison,
    cases: run.cases.map((item) => ({
      id: item.case.id,
      ...tallyOf(item.trials),
      kind: item.case.kind,
      standing: item.standing,
      note: item.note,
      bucket: firstFailure(item)?.bucket,
      trials: item.trials.map(({ status, reasons, bucket, seen }) => ({
        status,
        reasons,
        bucket,
        run_id: seen?.runId,
      })),
    })),
  };
}

/** The result's content, for the terminal and for Markdown alike. */
function outline({ run, comparison, summary, gate, incomplete, threshold }: Assessment) {
  const k = run.trialsPerCase;
  const named = (label: string, ids: string[] = []) => (ids.length ? [[label, ids.join(', ')]] : []);
  const facts = [
    [
      'Build',
      `${run.build.agent}${run.build.model === 'none' ? ' (no model)' : ` on ${run.build.model}`}, ${count(run.cases.length, 'case')} × ${count(k, 'trial')}`,
    ],
    ['Pass rate', `${describeRate(summary)} over ${count(summary.scored, 'case')}`],
    ['Reliability', `pass@${k} ${percent(summary.passAtK)}, pass^${k} ${percent(summary.passAllK)}`],
    [
      'Detects',
      summary.detectableChange
        ? `a change of ${Math.round(summary.detectableChange * 100)} points or more, or one case that breaks outright`
        : 'only a case that breaks outright',
    ],
    [
      'Per question',
      `${summary.calls.toFixed(1)} model calls (median ${summary.medianCalls}), ${duration(summary.ms)}, ${dollars(summary.cost)}`,
    ],
    [
      'Threshold',
      threshold.holds
        ? 'holds'
        : `not met${threshold.enforced ? '' : ' (reported only, for quote)'}: ${threshold.missed.join('; ')}`,
    ],
    ...named('Confidently wrong', summary.confidentlyWrong),
    ...(comparison
      ? [
          ['Verdict', `${BASELINE_VERDICTS[comparison.verdict]} (${comparison.verdict})`],
          [
            'Baseline',
            `${percent(comparison.before, 1)} → ${percent(comparison.after, 1)} on ${count(comparison.paired, 'paired case')}, p = ${comparison.p.toFixed(4)}`,
          ],
          ['Changed', comparison.changes.join(', ') || 'nothing in the build'],
        ]
      : [['Baseline', 'none yet: "policybot baseline set" makes this run the baseline']]),
    ...named('Broken', comparison?.broken),
    ...named('Fixed', comparison?.fixed),
    ...named('Passed less often', comparison?.worse),
    ...named('Passed more often', comparison?.better),
    ...named('Added', comparison?.added),
    ...named('Edited', comparison?.edited),
    ...named('Retired', comparison?.retired),
    ...named('Flaky', summary.flaky),
    ...named('Stale', summary.stale),
    ...named('Promoted, yet to pass', summary.awaitingFirstPass),
    ...named('Not graded (no key for the judge)', summary.skipped),
    ...(summary.errors ? [['Errors', `${count(summary.errors, 'trial')} left out`]] : []),
    ...(summary.swing > UNSTABLE_SWING + 1e-9
      ? [['Warning', `the rate swings ${Math.round(summary.swing * 100)} points between trials`]]
      : []),
  ];
  const failing = run.cases.filter((item) => item.standing !== 'stale' && firstFailure(item));
  const buckets = [...groupBy(failing, (item) => firstFailure(item)?.bucket as Bucket)].map(([bucket, cases]) => ({
    title: `${BUCKETS[bucket].replace(/^./, (first) => first.toUpperCase())} (${cases.length})`,
    rows: cases.map((item) => {
      const { passed, graded } = tallyOf(item.trials);
      const trial = firstFailure(item);
      return {
        id: item.case.id,
        score: `${passed}/${graded}`,
        why: clip(oneLine(trial?.reasons.join('; ') ?? ''), 110),
        runId: trial?.seen?.runId,
      };
    }),
  }));
  return { facts, buckets, headline: gate === 'incomplete' ? `Incomplete: ${incomplete}` : `Gate ${gate}` };
}

export function evalText(assessment: Assessment): string {
  const { facts, buckets, headline } = outline(assessment);
  const failures = buckets.map(({ title, rows }) => {
    const lines = rows.map(
      ({ id, score, why, runId }) =>
        `${id} ${score}: ${why}${runId ? `  ${styled('dim', `policybot trace ${runId}`)}` : ''}`,
    );
    return `${styled('bold', title)}\n${indent(lines.join('\n'))}`;
  });
  const colour = ({ passed: 'green', failed: 'red', incomplete: 'yellow' } as const)[assessment.gate];
  return [...failures, table(facts), styled('dim', RATE_CAVEAT), styled(colour, headline)].join('\n\n');
}

const cell = (text: string) => text.replace(/[\\`*_[\]<>|~]/g, '\\$&').replaceAll('@', '@\u2060');

export function evalMarkdown(assessment: Assessment): string {
  const { facts, buckets, headline } = outline(assessment);
  const grid = (head: string[], rows: string[][]) =>
    [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  const failures = buckets.map(({ title, rows }) => {
    const cells = rows.map(({ id, score, why, runId }) => [
      cell(id),
      score,
      cell(why),
      runId ? `\`policybot trace ${runId}\`` : '',
    ]);
    return `<details><summary>${title}</summary>\n\n${grid(['Case', 'Passed', 'Why', 'Trace'], cells)}\n\n</details>`;
  });
  return [
    `### policybot eval: ${cell(headline)}`,
    grid(
      ['', ''],
      facts.map((row) => row.map(cell)),
    ),
    `_${RATE_CAVEAT}_`,
    ...failures,
  ].join('\n\n');
}
