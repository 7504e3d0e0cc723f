import { isInAudience } from '../policies/scope.ts';
import { eachRun, type RunFilter } from '../runs/queries.ts';
import type { Audiences, Privacy, Run, RunFigures } from '../runs/run.ts';
import { loadRun } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';

export interface Viewer {
  audiences: string[];
  /** Reviewers and the operator see what an asker has shared. A channel's readers do not. */
  seesShared: boolean;
}

export const EVERYONE: Viewer = { audiences: [], seesShared: false };

export const reviewerIn = (audiences: string[]): Viewer => ({ audiences, seesShared: true });

/** The one rule for every page, view, command, report and export. Reviewed wording has no `privacy`. */
export function mayView(
  viewer: Viewer,
  { privacy = 'public', audiences }: { privacy?: Privacy; audiences: Audiences },
): boolean {
  const isOpen = privacy === 'public' || (privacy === 'shared' && viewer.seesShared);
  return isOpen && audiences.every((audience) => isInAudience(audience, viewer.audiences));
}

export type ViewedRun = Run & { withheld?: string };

function whyWithheld(run: Run, viewer: Viewer): string | undefined {
  if (!run.text && run.outcome === 'no_question') return 'This run answered no question, so no text was kept.';
  if (!run.text) return 'The text of this run has expired or was erased.';
  if (mayView(viewer, run)) return undefined;
  return mayView(viewer, { ...run, audiences: [] })
    ? 'This run drew on restricted documents, so its text is for their audience only.'
    : 'This run is private, so its text stays hidden unless the asker shares it.';
}

/** A run with its figures, and with its text only if the viewer may read it. */
export function viewRun(db: Database, id: string, viewer: Viewer): ViewedRun | undefined {
  const run = loadRun(db, id);
  const withheld = run && whyWithheld(run, viewer);
  if (!run || !withheld) return run;
  return { ...run, withheld, text: undefined, spans: run.spans.map((span) => ({ ...span, detail: undefined })) };
}

/** Runs outside evals, newest first. A search matches only text that the viewer may read. */
export function listRuns(db: Database, viewer: Viewer, filter: RunFilter & { limit: number }) {
  const runs: (RunFigures & { question?: string })[] = [];
  for (const run of eachRun(db, filter)) {
    if (mayView(viewer, run)) runs.push(run);
    else if (!filter.words) runs.push({ ...run, question: undefined });
    if (runs.length === filter.limit) break;
  }
  return runs;
}
