import { html } from 'hono/html';
import { viewRun } from '../../conversations/visibility.ts';
import { BASELINE_VERDICTS, compare } from '../../evals/compare.ts';
import { storedComparison } from '../../evals/history.ts';
import { redactFor } from '../../evals/redact.ts';
import { regrade } from '../../evals/regrade.ts';
import { alwaysPasses, type CaseRun, describeGrade } from '../../evals/types.ts';
import { clip, count, percent } from '../../support/text.ts';
import { badge, card, empty, markdown, query, table } from '../parts.ts';
import type { Html, PageMaker, Site } from '../site.ts';
import { traceList } from '../trace.ts';
import { findEvalRun, nameOfRun, trialLinks } from './evals.ts';

const DISAGREEMENTS_PER_PAGE = 20;

function side({ bot, viewer }: Site, name: string, item: CaseRun | undefined, showPass: boolean): Html {
  const trial = item?.trials.find(({ status }) => status === (showPass ? 'pass' : 'fail')) ?? item?.trials[0];
  const run = trial?.seen?.runId && viewRun(bot.db, trial.seen.runId, viewer);
  return html`<div><h3>${name} ${item && trialLinks(item)}</h3>${markdown(trial?.seen?.text)}
${trial?.status === 'fail' && html`<p class="quiet">${describeGrade(trial)}</p>`}${run && traceList(run, false)}</div>`;
}

export const comparePage: PageMaker = async (site, request) => {
  const { a: firstId, b: secondId, page } = request.query();
  const [found, other] = [findEvalRun(site, firstId), findEvalRun(site, secondId)];
  if (!found || !other) return undefined;
  const regraded = async (run: typeof found) => (found.grader.version === other.grader.version ? run : regrade(run));
  const [first, second] = [await regraded(found), await regraded(other)];
  const stored = storedComparison(site.bot.db, second.id);
  // Only a run's own comparison with its baseline has rechecked its breaks.
  const isOwn = stored?.baselineId === first.id;
  const comparison = isOwn ? stored : compare(first, second);

  const before = new Map(redactFor(site.bot.db, site.viewer, first).cases.map((item) => [item.case.id, item]));
  const after = new Map(redactFor(site.bot.db, site.viewer, second).cases.map((item) => [item.case.id, item]));
  const fell = [...comparison.broken, ...comparison.worse];
  const moved = [...fell, ...comparison.fixed, ...comparison.better];
  const start = Math.max(0, Math.floor(Number(page)) || 0) * DISAGREEMENTS_PER_PAGE;
  const disagreements = moved.slice(start, start + DISAGREEMENTS_PER_PAGE).map((id) => {
    const worse = fell.includes(id);
    return html`<section class="card"><h2>${badge(worse ? 'fail' : 'pass', worse ? 'worse in B' : 'better in B')} ${clip(after.get(id)?.case.q ?? id, 300)}</h2>
<div class="sides">${side(site, 'A', before.get(id), worse)}${side(site, 'B', after.get(id), !worse)}</div></section>`;
  });
  const unmoved = [...new Map([...before, ...after]).values()].filter((item) => !moved.includes(item.case.id));
  const rest = unmoved
    .sort((x, y) => Number(alwaysPasses(x.trials)) - Number(alwaysPasses(y.trials)))
    .map(({ case: { id, q } }) => [
      html`<div class="wide">${clip(q, 200)} ${comparison.edited.includes(id) && badge('edited')}</div>`,
      ...[before.get(id), after.get(id)].map((item) => (item ? trialLinks(item) : '–')),
    ]);

  const body = html`${card(
    isOwn
      ? BASELINE_VERDICTS[comparison.verdict]
      : `${count(moved.length, 'case')} ${moved.length === 1 ? 'differs' : 'differ'}`,
    html`<p><b>A</b> is <a href="/evals/${first.id}">${nameOfRun(site, first)}</a>, and <b>B</b> is <a href="/evals/${second.id}">${nameOfRun(site, second)}</a>.</p>
<p>${percent(comparison.before, 1)} → ${percent(comparison.after, 1)} on ${count(comparison.paired, 'shared case')}, p = ${comparison.p.toFixed(4)}. Changed: ${comparison.changes.join(', ') || 'nothing in the build'}.</p>`,
  )}
${moved.length ? disagreements : empty('The two runs agree on every case that they share.')}
${start + DISAGREEMENTS_PER_PAGE < moved.length && html`<p class="links"><a href="/compare${query({ a: first.id, b: second.id, page: start / DISAGREEMENTS_PER_PAGE + 1 })}">More disagreements</a></p>`}
${rest.length > 0 && card('The other cases', table('The other cases', ['Case', 'A', 'B'], rest))}`;
  return { title: 'Side by side', body };
};
