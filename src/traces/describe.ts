import { clip, count, oneLine } from '../support/text.ts';
import type { Span } from './span.ts';

/** What a step did, in one line. */
export function describeSpan({ tool, outcome, attempt, detail }: Span): string {
  const [top] = detail?.hits ?? [];
  const found = tool === 'read_doc' ? 'passage' : 'hit';
  const parts = [
    attempt > 1 && 'retry',
    outcome !== 'ok' && outcome,
    detail?.input && `"${clip(oneLine(detail.input), 100)}"`,
    detail?.hits && count(detail.hits.length, found),
    top?.score && `top ${top.score.toFixed(1)} ${top.doc} ${top.section}`,
    detail?.note && clip(detail.note, 300),
  ];
  return parts.filter(Boolean).join(' · ') || 'ok';
}
