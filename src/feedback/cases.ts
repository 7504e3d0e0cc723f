import { today } from '../conversations/bot.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import { type PromotedCase, savePromotedCase } from '../evals/cases/promoted.ts';
import { rememberedSources, rememberSources, sourceChecker } from '../evals/cases/stale.ts';
import { allCases, type SuiteCase, twinOf } from '../evals/cases/suite.ts';
import { unique } from '../support/lists.ts';
import { audit } from './audit.ts';
import { visibleRuns } from './card.ts';
import { type CaseForm, draftFrom } from './case-form.ts';
import { Refusal } from './errors.ts';
import type { ReviewContext, Reviewer } from './types.ts';
import { originOf } from './wording.ts';

export type ListedCase = SuiteCase & { stale?: string };

const visibleCases = (context: ReviewContext, viewer: Viewer) =>
  allCases(context, context.fileCases).filter((entry) => mayView(viewer, entry) && !entry.origin.erased);

/** Stale cases first, since they need a reviewer; then the newest; retired ones last. */
export function casesFor(context: ReviewContext, viewer: Viewer): ListedCase[] {
  const { db, library } = context;
  const { check } = sourceChecker(library, today(context));
  return visibleCases(context, viewer)
    .map((entry) => {
      const { stale, doubt } = check(entry.case, rememberedSources(db, entry.case));
      return { ...entry, stale: entry.retired ? undefined : (stale ?? doubt) };
    })
    .sort(
      (a, b) =>
        Number(a.retired) - Number(b.retired) || Number(!a.stale) - Number(!b.stale) || b.createdAt - a.createdAt,
    );
}

export const findCase = (context: ReviewContext, id: string | null, viewer: Viewer): SuiteCase | undefined =>
  visibleCases(context, viewer).find((known) => known.case.id === id);

export function caseFor(context: ReviewContext, id: string, viewer: Viewer): SuiteCase {
  const entry = findCase(context, id, viewer);
  if (!entry) throw new Refusal('This case no longer exists, or is about a document that you cannot read.');
  return entry;
}

/** Stores the next version of a case, and notes what its sources say today so that a later change shows as stale. */
export function storeCase(context: ReviewContext, entry: PromotedCase): void {
  savePromotedCase(context.db, { ...entry, version: entry.version + 1 });
  rememberSources(context.db, entry.case, sourceChecker(context.library, today(context)).check(entry.case).sources);
}

export function editCase(
  context: ReviewContext,
  { id, version }: { id: string; version: number },
  reviewer: Reviewer,
  form: CaseForm,
): void {
  const { db } = context;
  db.writeDurably(() => {
    const entry = caseFor(context, id, reviewer.viewer);
    if (entry.version !== version)
      throw new Refusal('Someone else changed this case while you were editing. Open it again.');
    const { case: item } = draftFrom(context, form, { viewer: reviewer.viewer, base: entry.case });
    const before = entry.origin;
    const originals = visibleRuns(db, before.wordedLike, reviewer.viewer);
    const now = originOf(db, item.q, originals);
    // With the original gone there is no telling whether the new words are still its words.
    const isReworded = item.q !== entry.case.q && originals.length > 0;
    const origin = {
      // Old runs still hold the old wording, so erasure keeps its link to them.
      wordedLike: unique([...before.wordedLike, ...now.wordedLike]),
      privateWording: now.privateWording || (before.privateWording && !isReworded),
    };
    storeCase(context, { ...entry, case: item, origin });
    audit(context, reviewer.id, 'case_edited', id);
  });
}

export function setRetired(context: ReviewContext, id: string, reviewer: Reviewer, retired: boolean): void {
  const { db } = context;
  db.writeDurably(() => {
    const entry = caseFor(context, id, reviewer.viewer);
    if (entry.retired === retired) return;
    if (!retired && twinOf(entry.case, allCases(context, context.fileCases)))
      throw new Refusal('Another case now asks the same question.');
    savePromotedCase(db, { ...entry, retired, version: entry.version + 1 });
    audit(context, reviewer.id, retired ? 'case_retired' : 'case_restored', id);
  });
}
