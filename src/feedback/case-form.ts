import { today } from '../conversations/bot.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import { type Case, caseShape } from '../evals/cases/schema.ts';
import { sourceChecker } from '../evals/cases/stale.ts';
import { allCases, twinOf } from '../evals/cases/suite.ts';
import { faultsInAnswer } from '../evals/grading/grade.ts';
import { matcherFor } from '../evals/grading/match.ts';
import { appliesTo } from '../policies/scope.ts';
import type { FullRun } from '../runs/run.ts';
import { newId } from '../support/ids.ts';
import { profileAsSubject } from '../understanding/reading.ts';
import { FormErrors } from './errors.ts';
import type { DraftCase, ReviewContext } from './types.ts';
import { originOf } from './wording.ts';

/** A case as a reviewer sees it. Each fact is one line, with ` OR ` between its phrasings. */
export interface CaseForm {
  question: string;
  /** Absent when the right answer is that the policies don't say. */
  source?: string;
  country?: string;
  workerType?: string;
  mustSay: string[];
  mustNotSay: string[];
  correction: string;
}

export const formOf = (item: Case, correction = ''): CaseForm => ({
  question: item.q,
  source: item.must_cite[0],
  country: item.country,
  workerType: item.worker_type,
  mustSay: item.must_contain.map((phrasings) => phrasings.join(' OR ')),
  mustNotSay: item.must_not_contain,
  correction,
});

export interface FormContext {
  viewer: Viewer;
  /** The case being edited. */
  base?: Case;
  /** The runs that the case was written from. */
  runs?: FullRun[];
  /** Whether the first of them should fail the case or pass it. */
  expected?: 'fail' | 'pass';
}

function caseFrom(context: ReviewContext, form: CaseForm, { base, viewer }: FormContext): Case {
  const { library } = context;
  const document = library.shelf(viewer, base?.on ?? today(context)).documents.find(({ id }) => id === form.source);
  if (form.source && !document)
    throw new FormErrors({ source: 'That document is no longer available. Choose another.' });
  if (document && !appliesTo(profileAsSubject(form), document)) {
    throw new FormErrors({ source: "That document doesn't apply to the country or worker type below." });
  }
  const keepsSource = base && base.must_cite[0] === form.source;
  const parsed = caseShape.safeParse({
    ...base,
    id: base?.id ?? `case-${newId().slice(-8)}`,
    promoted: base ? base.promoted : true,
    q: form.question,
    country: form.country,
    worker_type: form.workerType,
    must_contain: form.mustSay.map((line) => line.split(' OR ')),
    must_not_contain: form.mustNotSay,
    ...(!keepsSource && {
      must_cite: document ? [document.id] : [],
      audience: document?.audience.slice(0, 1) ?? [],
      outcome: document ? undefined : 'not_covered',
    }),
  });
  if (parsed.success) return parsed.data;
  throw new FormErrors({
    [parsed.error.issues[0]?.path[0] === 'must_not_contain' ? 'mustNotSay' : 'mustSay']: 'Each line needs some words.',
  });
}

/** Turns the form into a case, or throws what the reviewer must mend, field by field. */
export function draftFrom(context: ReviewContext, form: CaseForm, purpose: FormContext): DraftCase {
  const item = caseFrom(context, form, purpose);
  const errors: Partial<Record<keyof CaseForm, string>> = {};
  const { runs = [], expected, viewer } = purpose;

  const twin = twinOf(item, allCases(context, context.fileCases));
  if (twin)
    errors.question = `A case with this question exists already${mayView(viewer, twin) ? ` (${twin.case.id})` : ''}.`;
  if (!item.q) errors.question = 'Write the question.';

  const { sources } = sourceChecker(context.library, today(context)).check(item);
  const missing = item.must_contain.find((_, fact) => !sources.some(({ facts }) => facts[fact]));
  const clash = item.must_not_contain.find(matcherFor(item.must_contain.flat().join('\n')));
  if (missing)
    errors.mustSay = form.source
      ? `The source does not say "${missing[0]}". Use its own words or, if it is wrong or silent, write an approved answer.`
      : 'Choose the source that says this, or leave it empty.';
  if (form.source && !item.must_contain.length && !item.must_not_contain.length)
    errors.mustSay = 'Give at least one fact.';
  if (clash) errors.mustNotSay = `A right answer cannot both say and not say "${clash}".`;

  const answer = runs[0]?.text.answer;
  const faults = answer && faultsInAnswer(item, answer);
  if (expected === 'fail' && faults?.length === 0)
    errors.mustSay ??=
      'The flagged answer would pass this case. Add what it should have said, or what it must not say.';
  if (expected === 'pass' && faults?.length)
    errors.mustSay ??= `The answer that people liked would fail this case: it ${faults[0]}.`;
  if (Object.keys(errors).length) throw new FormErrors(errors);

  const origin = originOf(context.db, item.q, runs);
  return { case: item, origin, correction: form.correction.trim() };
}
