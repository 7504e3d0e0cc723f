import type { Span } from '../agent/types.ts';
import { clip, count, oneLine } from '../support/text.ts';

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

export const isModelCall = ({ tool }: Pick<Span, 'tool'>): boolean => tool === 'model' || tool.startsWith('model.');

/** Calls to the answering model, in order. */
export const stepsOf = (spans: Span[]): Span[] =>
  spans.filter((span) => isModelCall(span) && span.tool !== 'model.expand');

/** How often the work passed from one role to another. */
export const handoffsIn = (spans: Span[]): number =>
  stepsOf(spans).filter(({ tool }, index, steps) => index > 0 && tool !== steps[index - 1]?.tool).length;
