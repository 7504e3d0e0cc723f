import { mean, share, sum } from '../support/lists.ts';
import { count, dollars, duration, percent, whole } from '../support/text.ts';
import { KINDS } from './cases/schema.ts';
import { pairedRates, pairsOf, SIGNIFICANCE } from './compare.ts';
import { scoreShortAnswer } from './grading/short-answer.ts';
import { isScored, summarise } from './summary.ts';
import { shortfalls, type Threshold } from './threshold.ts';
import { type EvalRun, isGraded, type Observation } from './types.ts';

function rowOf(run: EvalRun, name: string, threshold: Threshold) {
  const summary = summarise(run);
  const trials = run.cases
    .filter(isScored)
    .flatMap((item) =>
      item.trials.filter(isGraded).flatMap(({ seen }) => (seen ? [{ seen, expected: item.case.answer }] : [])),
    );
  const scores = trials.flatMap(({ seen, expected }) => (expected ? [scoreShortAnswer(seen.text, expected)] : []));
  const valuesOf = (pick: (seen: Observation) => number) => trials.map(({ seen }) => pick(seen));
  const searches = sum(valuesOf((seen) => seen.searches));
  return {
    name,
    evalId: run.id,
    incomplete: summary.incomplete,
    passesThreshold: !summary.incomplete && !shortfalls(summary, threshold).length,
    detectableChange: summary.detectableChange,
    passRate: summary.passRate,
    exactMatch: mean(scores.map(({ exact }) => exact)),
    f1: mean(scores.map(({ f1 }) => f1)),
    steps: mean(valuesOf((seen) => seen.steps)) ?? 0,
    handoffs: mean(valuesOf((seen) => seen.handoffs)) ?? 0,
    stoppedBySelf: share(trials, ({ seen }) => seen.stop === 'self'),
    tokens: mean(valuesOf((seen) => seen.tokens)) ?? 0,
    cost: summary.cost,
    ms: summary.ms,
    fruitlessSearches: searches ? sum(valuesOf((seen) => seen.fruitlessSearches)) / searches : null,
  };
}

type Row = ReturnType<typeof rowOf>;

/** The table's columns, for every surface that draws it. Figures are for one question. */
export const CONTEST_COLUMNS: { title: string; cell(row: Row): string }[] = [
  { title: 'Pass', cell: (row) => (row.incomplete ? 'incomplete' : percent(row.passRate, 1)) },
  { title: 'Exact', cell: (row) => percent(row.exactMatch, 1) },
  { title: 'F1', cell: (row) => percent(row.f1, 1) },
  { title: 'Steps', cell: (row) => row.steps.toFixed(1) },
  { title: 'Handoffs', cell: (row) => row.handoffs.toFixed(1) },
  { title: 'Self-stopped', cell: (row) => percent(row.stoppedBySelf) },
  { title: 'Capped', cell: (row) => percent(row.stoppedBySelf === null ? null : 1 - row.stoppedBySelf) },
  { title: 'Tokens', cell: (row) => whole(row.tokens) },
  { title: 'Cost', cell: (row) => dollars(row.cost) },
  { title: 'Latency', cell: (row) => duration(row.ms) },
  { title: 'Fruitless searches', cell: (row) => percent(row.fruitlessSearches) },
];

export function describePairing({ before, after, paired, p }: ReturnType<typeof pairedRates>): string {
  if (before === null || after === null) return '–';
  const points = (after - before) * 100;
  return `${points < 0 ? '−' : '+'}${Math.abs(points).toFixed(1)} pts (p = ${p.toFixed(2)}, n = ${paired})`;
}

export type Contest = ReturnType<typeof contestOf>;

/** Several designs or models on the same cases, each paired against the loop, or against the first if it is absent. */
export function contestOf(runs: EvalRun[], threshold: Threshold) {
  const manyModels = new Set(runs.map(({ build }) => build.model).filter((model) => model !== 'none')).size > 1;
  const nameOf = ({ build }: EvalRun) =>
    manyModels && build.model !== 'none' ? `${build.agent} on ${build.model}` : build.agent;
  const rows = runs.map((run) => rowOf(run, nameOf(run), threshold));
  const champion = runs.find(({ build }) => build.agent === 'loop') ?? runs[0];

  const pairings = runs.flatMap((run) => {
    if (!champion || run === champion) return [];
    const pairs = pairsOf(champion, run);
    const byKind = KINDS.map((kind) => ({
      kind,
      ...pairedRates(pairs.filter(({ after }) => after.case.kind === kind)),
    }));
    return [{ name: nameOf(run), evalId: run.id, all: pairedRates(pairs), byKind }];
  });

  const [cheapest] = rows.filter((row) => row.passesThreshold).sort((a, b) => a.cost - b.cost || a.steps - b.steps);
  const alike = pairings.filter(({ all }) => all.p >= SIGNIFICANCE);
  const against = champion ? nameOf(champion) : '';
  const detectable = rows.find(({ name }) => name === against)?.detectableChange;
  const closing = [
    cheapest
      ? `${cheapest.name} is the cheapest design that passes the threshold, at ${dollars(cheapest.cost)} a question.`
      : 'No design passes the threshold.',
    alike.length > 0 &&
      `With ${count(alike[0]?.all.paired ?? 0, 'case')}, the suite is too small to tell ${alike.map(({ name }) => name).join(', ')} from ${against}${detectable ? `: it shows gaps of about ${Math.round(detectable * 100)} points or more` : ''}.`,
  ];
  return {
    rows,
    against: { name: against, evalId: champion?.id },
    pairings,
    closing: closing.filter(Boolean).join(' '),
  };
}
