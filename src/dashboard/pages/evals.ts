import { html } from 'hono/html';
import { baselineIds, currentBaseline } from '../../evals/baseline.ts';
import { listEvalRuns, loadEvalRun } from '../../evals/history.ts';
import { redactFor } from '../../evals/redact.ts';
import { describeRate, RATE_CAVEAT, summarise } from '../../evals/summary.ts';
import { BUCKETS, type CaseRun, type EvalRun, tallyOf } from '../../evals/types.ts';
import { wallClock } from '../../support/dates.ts';
import { clip, dollars, duration, percent } from '../../support/text.ts';
import { badge, card, empty, figures, menu, table } from '../parts.ts';
import type { Html, PageMaker, Site } from '../site.ts';

const RUNS_LISTED = 200;

/** A stored run, or the baseline that is committed beside the cases. It still holds restricted text. */
export function findEvalRun({ bot, evalsDir }: Site, id = ''): EvalRun | undefined {
  const committed = () =>
    ['loop', 'quote'].map((agent) => currentBaseline(bot.db, evalsDir, agent)?.run).find((run) => run?.id === id);
  return loadEvalRun(bot.db, id) ?? committed();
}

export const nameOfRun = ({ bot }: Site, { startedAt, build }: EvalRun): string =>
  `${build.agent}, ${wallClock(startedAt, bot.timeZone)}`;

/** A badge for each trial, leading to its trace. */
export const trialLinks = ({ trials }: CaseRun): Html =>
  html`<span class="trials">${trials.map(({ status, seen }) => (seen?.runId ? html`<a href="/runs/${seen.runId}">${badge(status)}</a>` : badge(status)))}</span>`;

export const evalsPage: PageMaker = ({ bot }) => {
  const runs = listEvalRuns(bot.db).slice(0, RUNS_LISTED);
  if (!runs.length)
    return { title: 'Evals', body: empty(html`No evals have run yet. Run <code>policybot eval</code>.`) };
  const baselines = baselineIds(bot.db);
  const when = (at: number) => wallClock(at, bot.timeZone);
  const options = runs.map((run): [string, string] => [
    run.id,
    `${when(run.started_at)} · ${run.agent} · ${percent(run.pass_rate)}`,
  ]);
  const rows = runs.map((run) => [
    html`<a href="/evals/${run.id}">${when(run.started_at)}</a>`,
    run.agent,
    percent(run.pass_rate, 1),
    html`${run.verdict && badge(run.verdict)} ${baselines.includes(run.id) && badge('baseline')}`,
    run.label.split(' ')[0] || 'by hand',
  ]);
  const body = html`<form class="row" action="/compare">${menu('a', 'Compare', options, (runs[1] ?? runs[0])?.id)}${menu('b', 'with', options)}<button>Side by side</button></form>
${card('', table('Eval runs', ['Started', 'Agent', 'Pass rate', 'Verdict', 'Run for'], rows))}`;
  return { title: 'Evals', body };
};

export const evalPage: PageMaker = (site, request) => {
  const found = findEvalRun(site, request.param('id'));
  if (!found) return undefined;
  const run = redactFor(site.bot.db, site.viewer, found);
  const summary = summarise(run);
  const failures = (item: CaseRun) => tallyOf(item.trials).graded - tallyOf(item.trials).passed;
  const rows = run.cases
    .toSorted((a, b) => failures(b) - failures(a))
    .map((item) => {
      const fault = item.trials.find(({ status }) => status !== 'pass');
      const why = [item.note, fault?.bucket && BUCKETS[fault.bucket], fault?.reasons.join('; ')]
        .filter(Boolean)
        .join(': ');
      return [
        html`<div class="wide">${clip(item.case.q, 200)}<br><span class="quiet">${item.case.id} · ${item.case.kind}</span> ${item.standing !== 'counted' && badge(item.standing)}</div>`,
        trialLinks(item),
        html`<div class="wide">${why}</div>`,
      ];
    });
  const k = run.trialsPerCase;
  const facts = [
    { label: `pass@${k}`, value: percent(summary.passAtK) },
    { label: `pass^${k}`, value: percent(summary.passAllK) },
    { label: 'Model calls', value: summary.calls.toFixed(1) },
    { label: 'Time', value: duration(summary.ms) },
    { label: 'Cost a question', value: dollars(summary.cost) },
  ];
  const body = html`${summary.incomplete && empty(`Incomplete: ${summary.incomplete}.`)}
${card(`Pass rate ${describeRate(summary)}`, html`${figures(facts)}<p class="quiet">${RATE_CAVEAT}</p>`)}
${card('', table('Cases', ['Case', 'Trials', 'Why'], rows))}`;
  return { title: `Eval of ${nameOfRun(site, run)}`, body };
};
