import { html } from 'hono/html';
import { CONTEST_COLUMNS, contestOf, describePairing } from '../../evals/contest.ts';
import { isContest, listEvalRuns, loadEvalRun } from '../../evals/history.ts';
import { readThreshold } from '../../evals/threshold.ts';
import { wallClock } from '../../support/dates.ts';
import { uniqueBy } from '../../support/lists.ts';
import { card, empty, menu, query, table } from '../parts.ts';
import type { PageMaker } from '../site.ts';

export const designsPage: PageMaker = async ({ bot, evalsDir }, request) => {
  const listed = listEvalRuns(bot.db).filter(isContest);
  const label = request.query('of') ?? listed[0]?.label;
  const runs = listed
    .filter((run) => run.label === label)
    .flatMap(({ id }) => loadEvalRun(bot.db, id) ?? [])
    .reverse();
  if (!runs.length) {
    return {
      title: 'Designs',
      body: empty(
        html`Run <code>policybot compare</code> to see whether another agent design, or another model, beats the loop on your cases.`,
      ),
    };
  }
  const { rows, pairings, against, closing } = contestOf(runs, await readThreshold(evalsDir));
  const figures = rows.map((row) => [
    html`<b>${row.name}</b>`,
    ...CONTEST_COLUMNS.map(({ cell }) => html`<a href="/evals/${row.evalId}">${cell(row)}</a>`),
  ]);
  const paired = pairings.map(({ name, evalId, all, byKind }) => [
    html`<b>${name}</b>`,
    ...[all, ...byKind].map(
      (pairing) => html`<a href="/compare${query({ a: against.evalId, b: evalId })}">${describePairing(pairing)}</a>`,
    ),
  ]);
  const earlier = uniqueBy(listed, (run) => run.label).map((run): [string, string] => [
    run.label,
    wallClock(run.started_at, bot.timeZone),
  ]);
  const body = html`${earlier.length > 1 && html`<form class="row">${menu('of', 'Comparison', earlier, label)}<button>Show</button></form>`}
<section class="card verdict neutral"><p>${closing}</p></section>
${card('For each question', table('Designs', ['Design', ...CONTEST_COLUMNS.map(({ title }) => title)], figures))}
${paired.length > 0 && card(`Paired against ${against.name}`, table('Paired results', ['Design', 'all', ...(pairings[0]?.byKind.map(({ kind }) => kind) ?? [])], paired))}`;
  return { title: 'Designs', body };
};
