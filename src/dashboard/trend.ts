import { html } from 'hono/html';
import type { Report } from '../report/report.ts';
import { percent } from '../support/text.ts';
import type { Html } from './site.ts';

const POINTS_SHOWN = 52;
const DAYS_LABELLED = 4;

/** Positions are percentages, so the chart fills any width while its text keeps its size. */
export function trendChart({ trend, baseline, threshold }: Report): Html {
  const points = trend.slice(-POINTS_SHOWN);
  const lowest = Math.min(threshold.pass_rate, baseline?.passRate ?? 1, ...points.map(({ passRate }) => passRate));
  const floor = Math.max(0, Math.floor(lowest * 5 - 0.25) / 5);
  const x = (index: number) => `${(points.length > 1 ? 14 + (76 * index) / (points.length - 1) : 52).toFixed(2)}%`;
  const y = (rate: number) => `${(5 + (83 * (1 - rate)) / (1 - floor)).toFixed(2)}%`;
  const level = (rate: number, kind: string) =>
    html`<line class="${kind}" x1="44" x2="100%" y1="${y(rate)}" y2="${y(rate)}"/>`;
  const ticks = [1, 0.8, 0.6, 0.4, 0.2, 0].filter((rate) => rate > floor - 0.01);
  const labelEvery = Math.ceil(points.length / DAYS_LABELLED);
  const baselineRate = baseline?.passRate ?? undefined;

  return html`<svg class="trend" role="group" aria-label="Pass rate over time">
${ticks.map((rate) => html`${level(rate, 'grid')}<text x="0" y="${y(rate)}" dy="4">${percent(rate)}</text>`)}
${level(threshold.pass_rate, 'threshold')}${baselineRate !== undefined && level(baselineRate, 'baseline')}
${points.slice(1).map(({ passRate }, index) => html`<line class="rate" x1="${x(index)}" y1="${y(points[index]?.passRate ?? 0)}" x2="${x(index + 1)}" y2="${y(passRate)}"/>`)}
${points.map(
  ({ evalId, day, passRate }, index) =>
    html`<a href="/evals/${evalId}"><circle cx="${x(index)}" cy="${y(passRate)}" r="4.5"><title>${day}: ${percent(passRate, 1)}</title></circle></a>
${(points.length - 1 - index) % labelEvery === 0 && html`<text x="${x(index)}" y="99%" text-anchor="middle">${day.slice(5)}</text>`}`,
)}
</svg>
<p class="legend"><span class="rate">Pass rate</span>${baselineRate !== undefined && html`<span class="baseline">Baseline ${percent(baselineRate)}</span>`}<span class="threshold">Threshold ${percent(threshold.pass_rate)}</span></p>`;
}
