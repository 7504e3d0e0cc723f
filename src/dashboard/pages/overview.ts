import { html } from 'hono/html';
import { currentBaseline } from '../../evals/baseline.ts';
import { isContest, latestEvalId, listEvalRuns } from '../../evals/history.ts';
import { RATE_CAVEAT } from '../../evals/summary.ts';
import { readThreshold } from '../../evals/threshold.ts';
import { GAP_DAYS, gapsSince } from '../../feedback/gaps.ts';
import { buildReport } from '../../report/report.ts';
import { stepsReport } from '../../report/steps.ts';
import { storedResult } from '../../report/weekly.ts';
import { wordReport } from '../../report/wording.ts';
import { DAY_MS, spellDay } from '../../support/dates.ts';
import { count } from '../../support/text.ts';
import { bullets, card, empty, figures, query, table } from '../parts.ts';
import type { PageMaker } from '../site.ts';
import { trendChart } from '../trend.ts';

export const overviewPage: PageMaker = async ({ bot: own, viewer, evalsDir }) => {
  // The dashboard may be run without the key that the serving bot has.
  const listed = listEvalRuns(own.db).filter((run) => !isContest(run) && run.finished_at);
  const agent = listed.find((run) => run.agent === 'loop') ? 'loop' : own.agent;
  const bot = { ...own, agent };
  const result = storedResult(
    bot,
    listed.find((run) => run.agent === agent && run.whole)?.id ?? latestEvalId(bot.db, agent),
  );
  const report = buildReport(bot, {
    result,
    viewer,
    threshold: await readThreshold(evalsDir),
    baseline: currentBaseline(bot.db, evalsDir, agent),
  });
  const wording = wordReport(report);
  const verdict = result
    ? html`<section class="card verdict ${wording.tone}"><h2>${wording.headline}</h2>${wording.lead.map((line) => html`<p>${line}</p>`)}
${wording.highlights.map(({ title, items }) => html`<h3>${title} (${items.length})</h3>${bullets(items.slice(0, 5))}`)}
<p class="links"><a href="/evals/${result.run.id}">See this run</a>${result.comparison && html`<a href="/compare${query({ a: result.comparison.baselineId, b: result.run.id })}">Compare with the baseline</a>`}</p></section>`
    : empty(html`No evals have run yet. Run <code>policybot eval</code>, and the verdict and trend appear here.`);
  const body = html`${verdict}
${report.trend.length > 0 && card('Pass rate', html`${trendChart(report)}<p class="quiet">${RATE_CAVEAT}</p>`)}
${card(`In Slack, the week to ${spellDay(report.to)}`, figures(wording.figures))}
${wording.gaps.items.length > 0 && card(wording.gaps.title, html`${bullets(wording.gaps.items)}<p class="links"><a href="/gaps">All gaps</a></p>`)}`;
  return { title: 'Overview', body };
};

export const stepsPage: PageMaker = ({ bot }, request) => {
  const volume = Math.min(1e9, Math.max(1, Math.round(Number(request.query('volume')) || 1000)));
  const { runs, columns, rows, findings } = stepsReport(bot, { volume, days: 30 });
  const form = html`<form class="row"><label>Questions a day<input name="volume" type="number" min="1" value="${volume}"></label><button>Work it out</button></form>`;
  const body = runs
    ? html`${card('The last 30 days', table('Steps', columns, rows))}${card('What retries buy', html`${bullets(findings)}${form}`)}`
    : empty(html`${findings[0]} <a href="/try">Try a question</a>, and its steps are counted here.`);
  return { title: 'Steps', body };
};

export const gapsPage: PageMaker = ({ bot, viewer }) => {
  const { topics, withheld } = gapsSince(bot.db, viewer, bot.now() - GAP_DAYS * DAY_MS);
  const rows = topics.map(({ topic, count, examples }) => [
    html`<b>${topic}</b>`,
    count,
    html`<div class="wide">${examples.map((text) => html`<div>${text}</div>`)}</div>`,
  ]);
  const body = html`<p class="quiet">Questions in Slack that the policies did not cover, over ${GAP_DAYS} days.${withheld > 0 && ` ${count(withheld, 'private question is', 'private questions are')} counted only.`}</p>
${rows.length ? card('', table('Gaps', ['Topic', 'Asked', 'For example'], rows)) : empty('No gaps to show. When the bot has to say that the policies are silent, the question appears here.')}`;
  return { title: 'Gaps', body };
};
