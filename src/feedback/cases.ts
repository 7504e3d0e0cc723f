import { today } from '../conversations/answer.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import { type PromotedCase, savePromotedCase } from '../evals/cases/promoted.ts';
import { rememberedSources, rememberSources, sourceChecker } from '../evals/cases/stale.ts';
import { allCases, type SuiteCase, twinOf } from '../evals/cases/suite.ts';
import { audit } from './audit.ts';
import { visibleRuns } from './card.ts';
import { type CaseForm, draftFrom, sharesWording } from './case-form.ts';
import { type Desk, Refusal, type Reviewer } from './desk.ts';

export type ListedCase = SuiteCase & { stale?: string };

const visibleCases = ({ bot, fileCases }: Desk, viewer: Viewer) =>
  allCases(bot, fileCases).filter((entry) => mayView(viewer, entry) && !entry.origin.erased);

/** Stale cases first, since they need a reviewer; then the newest; retired ones last. */
export function casesFor(desk: Desk, viewer: Viewer): ListedCase[] {
  const { db, library } = desk.bot;
  const { check } = sourceChecker(library, today(desk.bot));
  return visibleCases(desk, viewer)
    .map((entry) => {
      const { stale, doubt } = check(entry.case, rememberedSources(db, entry.case));
      return { ...entry, stale: entry.retired ? undefined : (stale ?? doubt) };
    })
    .sort(
      (a, b) =>
        Number(a.retired) - Number(b.retired) || Number(!a.stale) - Number(!b.stale) || b.createdAt - a.createdAt,
    );
}

export const findCase = (desk: Desk, id: string | null, viewer: Viewer): SuiteCase | undefined =>
  visibleCases(desk, viewer).find((known) => known.case.id === id);

export function caseFor(desk: Desk, id: string, viewer: Viewer): SuiteCase {
  const entry = findCase(desk, id, viewer);
  if (!entry) throw new Refusal('This case no longer exists, or is about a document that you cannot read.');
  return entry;
}

/** Stores the next version of a case, and notes what its sources say today so that a later change shows as stale. */
export function storeCase({ bot }: Desk, entry: PromotedCase): void {
  savePromotedCase(bot.db, { ...entry, version: entry.version + 1 });
  rememberSources(bot.db, entry.case, sourceChecker(bot.library, today(bot)).check(entry.case).sources);
}

export function editCase(
  desk: Desk,
  { id, version }: { id: string; version: number },
  reviewer: Reviewer,
  form: CaseForm,
): void {
  const { db } = desk.bot;
  db.write(() => {
    const entry = caseFor(desk, id, reviewer.viewer);
    if (entry.version !== version)
      throw new Refusal('Someone else changed this case while you were editing. Open it again.');
    const { case: item } = draftFrom(desk, form, { viewer: reviewer.viewer, base: entry.case });
    const originals = visibleRuns(db, entry.origin.wordedLike, reviewer.viewer);
    const reworded =
      item.q !== entry.case.q && originals.length > 0 && !originals.some((run) => sharesWording(item.q, run));
    // Old runs still hold the old wording, so erasure keeps its link to them.
    storeCase(desk, {
      ...entry,
      case: item,
      origin: { ...entry.origin, privateWording: entry.origin.privateWording && !reworded },
    });
    audit(desk.bot, reviewer.id, 'edited the case', id);
  });
}

export function setRetired(desk: Desk, id: string, reviewer: Reviewer, retired: boolean): void {
  const { db } = desk.bot;
  db.write(() => {
    const entry = caseFor(desk, id, reviewer.viewer);
    if (entry.retired === retired) return;
    if (!retired && twinOf(entry.case, allCases(desk.bot, desk.fileCases)))
      throw new Refusal('Another case now asks the same question.');
    savePromotedCase(db, { ...entry, retired, version: entry.version + 1 });
    audit(desk.bot, reviewer.id, retired ? 'retired the case' : 'restored the case', id);
  });
}
