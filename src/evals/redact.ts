import { mayView, type Viewer } from '../conversations/visibility.ts';
import type { Audiences } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import { audiencesNow } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { unique } from '../support/lists.ts';
import type { Case } from './cases/schema.ts';
import { caseShape } from './cases/schema.ts';
import type { CaseRun, EvalRun, Trial } from './types.ts';

export const RESTRICTED = '(about a restricted document)';

const PRIVATE = '(in the words of a private question)';

/** Who may read a case now. Its own `audience` counts too, unless a document that it rests on has that audience anyway. */
export function caseAudiences(db: Database, item: Case, stored: Audiences, documents: string[]): Audiences {
  const known = audiencesNow(db, stored, documents);
  const own = item.audience.filter((name) => !known.some((audience) => audience.includes(name)));
  return mergeAudiences([...known, ...own.map((name) => [name])]);
}

/** Why the viewer may not read a case and its answers, if so. */
export function whyHidden(db: Database, viewer: Viewer, item: CaseRun): string | undefined {
  const seen = [...item.trials, ...item.rechecks].flatMap((trial) => trial.seen ?? []);
  const stored = [...item.audiences, ...seen.flatMap(({ audiences }) => audiences)];
  const documents = [
    ...item.case.must_cite,
    ...item.sources.map(({ doc }) => doc),
    ...seen.flatMap(({ retrieved }) => retrieved),
  ];
  if (!mayView(viewer, { audiences: caseAudiences(db, item.case, stored, unique(documents)) })) return RESTRICTED;
  return item.privateWording && !viewer.seesShared ? PRIVATE : undefined;
}

const redactTrial = ({ seen, verdict: _, ...trial }: Trial, why: string): Trial => ({
  ...trial,
  reasons: trial.reasons.length ? [why] : [],
  seen: seen && { ...seen, text: why, cited: [], retrieved: [] },
});

/** The same figures, with the words taken out of each case that the viewer may not read. */
export function redactFor(db: Database, viewer: Viewer, run: EvalRun): EvalRun {
  const cases = run.cases.map((item): CaseRun => {
    const why = whyHidden(db, viewer, item);
    if (!why) return item;
    const { id, kind, promoted } = item.case;
    return {
      ...item,
      case: caseShape.parse({ id, kind, promoted, q: why }),
      note: item.note && why,
      sources: [],
      trials: item.trials.map((trial) => redactTrial(trial, why)),
      rechecks: item.rechecks.map((trial) => redactTrial(trial, why)),
    };
  });
  return { ...run, cases };
}
