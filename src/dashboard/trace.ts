import { html } from 'hono/html';
import type { Answer } from '../agent/types.ts';
import type { Run } from '../runs/run.ts';
import { dollars, duration } from '../support/text.ts';
import { describeSpan } from '../traces/describe.ts';
import type { Span } from '../traces/span.ts';
import { badge, bullets, markdown } from './parts.ts';
import type { Html } from './site.ts';

export const answerBlock = ({ text, notes, citations, quoted, helpLine }: Answer): Html =>
  html`${markdown(text)}
${citations.length > 0 && html`<ol class="sources">${citations.map(({ title, section, quote }) => html`<li><b>${title}</b> · ${section}${!quoted && html`<blockquote>${markdown(quote)}</blockquote>`}</li>`)}</ol>`}
${notes.length > 0 && html`<p class="quiet">${notes.join(' ')}</p>`}
${helpLine && html`<p class="quiet">${helpLine}</p>`}`;

function stepItem(span: Span, total: number, withPassages: boolean): Html {
  const hits = withPassages ? (span.detail?.hits ?? []) : [];
  const share = (ms: number) => Math.min(100, (100 * ms) / (total || 1)).toFixed(1);
  const passages = hits.map(
    ({ doc, section, score, text }) =>
      html`<b>${doc}</b> · ${section} <span class="quiet">${score?.toFixed(1)}</span>${text && html`<blockquote>${markdown(text)}</blockquote>`}`,
  );
  return html`<li>
<div class="step"><code>${span.tool}</code>${badge(span.outcome)}<span class="quiet">${duration(span.duration_ms)}${span.tokens_in > 0 && ` · ${span.tokens_in} tokens in, ${span.tokens_out} out · ${dollars(span.cost)}`}</span></div>
<svg class="timing" aria-hidden="true"><rect x="${share(span.started_ms)}%" width="${Math.max(0.5, Number(share(span.duration_ms)))}%" height="100%" rx="2"/></svg>
${describeSpan(span) !== span.outcome && html`<p>${describeSpan(span)}</p>`}
${passages.length > 0 && html`<details><summary>Passages</summary>${bullets(passages)}</details>`}
</li>`;
}

export const traceList = ({ spans, duration_ms }: Run, withPassages = true): Html =>
  html`<ol class="trace">${spans.map((span) => stepItem(span, duration_ms, withPassages))}</ol>`;
