import { isInAudience } from '../policies/scope.ts';
import {
  type Audiences,
  figuresFrom,
  loadRun,
  type Privacy,
  type Run,
  type RunFigures,
  type RunRow,
} from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { uniqueBy } from '../support/lists.ts';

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

export const mergeAudiences = (audiences: Audiences): Audiences =>
  uniqueBy(
    audiences.filter((audience) => audience.length),
    String,
  ).sort();

export type ViewedRun = Run & { withheld?: string };

function whyWithheld(run: Run, viewer: Viewer): string | undefined {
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

export interface RunFilter {
  words?: string;
  outcome?: string;
  /** Runs older than this one. */
  before?: string;
  limit: number;
}

/** Runs outside evals, newest first. A search matches only text that the viewer may read. */
export function listRuns(db: Database, viewer: Viewer, { words, outcome = '', before = '~', limit }: RunFilter) {
  const rows = words
    ? db.each<RunRow & { question: string }>(
        `SELECT runs.*, question FROM run_questions CROSS JOIN runs ON id = run_id
         WHERE run_id < @before AND question LIKE @pattern ESCAPE '\\' AND source <> 'eval' AND @outcome IN ('', outcome)
         ORDER BY run_id DESC`,
        { before, outcome, pattern: `%${words.replace(/[\\%_]/g, '\\$&').replace(/\s+/g, '%')}%` },
      )
    : db.each<RunRow & { question: string | null }>(
        `SELECT runs.*, question FROM runs INDEXED BY runs_in_use LEFT JOIN run_questions ON id = run_id
         WHERE source <> 'eval' AND at <= coalesce((SELECT at FROM runs WHERE id = @before), 9e15) AND id <> @before
         AND @outcome IN ('', outcome) ORDER BY at DESC`,
        { before, outcome },
      );
  const runs: (RunFigures & { question?: string })[] = [];
  for (const { question, ...row } of rows) {
    const run = figuresFrom(row);
    const visible = mayView(viewer, run);
    if (visible || !words) runs.push({ ...run, question: (visible && question) || undefined });
    if (runs.length === limit) break;
  }
  return runs;
}
