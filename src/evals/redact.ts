import { mayView, type Viewer } from '../conversations/visibility.ts';
import { caseShape } from './cases/schema.ts';
import type { CaseRun, EvalRun, Trial } from './types.ts';

export const RESTRICTED = '(about a restricted document)';

export function mayViewCase(viewer: Viewer, { audiences, trials, rechecks }: CaseRun): boolean {
  return mayView(viewer, {
    audiences: [...audiences, ...[...trials, ...rechecks].flatMap(({ seen }) => seen?.audiences ?? [])],
  });
}

const redactTrial = ({ seen, verdict: _, ...trial }: Trial): Trial => ({
  ...trial,
  reasons: trial.reasons.length ? [RESTRICTED] : [],
  seen: seen && { ...seen, text: RESTRICTED, cited: [], retrieved: [] },
});

/** The same figures, with the words taken out of each case that the viewer may not read. */
export function redactFor(viewer: Viewer, run: EvalRun): EvalRun {
  const cases = run.cases.map((item): CaseRun => {
    if (mayViewCase(viewer, item)) return item;
    const { id, kind, promoted } = item.case;
    return {
      ...item,
      case: caseShape.parse({ id, kind, promoted, q: RESTRICTED }),
      note: item.note && RESTRICTED,
      sources: [],
      trials: item.trials.map(redactTrial),
      rechecks: item.rechecks.map(redactTrial),
    };
  });
  return { ...run, cases };
}
