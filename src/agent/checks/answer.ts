import { countriesIn } from '../../policies/places.ts';
import { isForOthers } from '../../policies/scope.ts';
import { excerptsOf, rowLabel } from '../../policies/sentences.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Subject } from '../../policies/types.ts';
import { type Figure, figuresIn, statedIn } from '../../support/figures.ts';
import { unique } from '../../support/lists.ts';
import { type Evidence, quoteOf, supportedBy } from '../citations.ts';
import type { Inquiry, Step } from '../inquiry.ts';
import { describeScope } from '../languages/phrasebook.ts';
import type { DraftAnswer } from '../sources.ts';
import { type Task, withoutMarkers } from '../types.ts';
import { checkFigures } from './arithmetic.ts';
import { foreignLinks } from './links.ts';

type Wording = Pick<DraftAnswer, 'text' | 'evidence'>;

/** Checks a draft as the rule for each subject that it may give. It is the answer if it holds for one of them. */
export function checkDraft(inquiry: Inquiry, draft: DraftAnswer, attempt: number): Step {
  const end = inquiry.trace.begin('check', 'check.answer');
  const readings = inquiry.retrieval.subjects.map((subject) => ({
    subject,
    problems: problemsIn(inquiry, subject, draft),
  }));
  const { subject, problems } = readings.reduce((best, next) =>
    next.problems.length < best.problems.length ? next : best,
  );
  end(problems.length ? 'failed' : 'ok', { attempt, detail: { note: problems.join(' ') || undefined } });
  if (problems.length) return { check: 'answer', passed: false, feedback: retryMessage(problems) };
  return {
    answer: { outcome: 'answered', text: draft.text, subject, ...supportedBy(inquiry, draft.evidence, subject) },
  };
}

const retryMessage = (problems: string[]): string =>
  `Your answer failed these checks and was not shown. Write it again in full, without mentioning this.\n${problems.map((problem) => `- ${problem}`).join('\n')}`;

/** Everything wrong with a draft, in words that tell the model how to mend it. */
function problemsIn(inquiry: Inquiry, subject: Subject, draft: DraftAnswer): string[] {
  if (draft.inventedSources.length) {
    return draft.inventedSources.map((source) => `You cited "${source}", which is not a passage that you were given.`);
  }
  if (!draft.evidence.length) {
    return ['The answer cites no passage. Cite the search results that it rests on, or call decline or ask_back.'];
  }
  return [...wrongRules(inquiry.task.shelf, subject, draft.evidence), ...problemsInWording(inquiry, draft, subject)];
}

export const problemsInWording = (inquiry: Inquiry, wording: Wording, subject = inquiry.subject): string[] =>
  unique([...unsupportedFigures(inquiry.task, subject, wording), ...unsupportedLinks(inquiry, wording)]);

const IF_MISREAD = 'If the question is about them after all, call search_docs with their country or worker_type first.';

function wrongRules(shelf: Shelf, subject: Subject, evidence: Evidence[]): string[] {
  const others = evidence.filter(({ passage }) => !shelf.appliesTo(subject, passage.document));
  const allForOthers = evidence.every(({ passage, excerpts }) =>
    excerptsOf(passage.text).every(
      (excerpt, index) => !excerpts.includes(index) || isForOthers(subject, passage, rowLabel(excerpt)),
    ),
  );
  if (!others.length && allForOthers)
    return [`The cited text is for staff in another country. Give this person's rule, or decline. ${IF_MISREAD}`];
  return others.map(
    ({ passage: { document } }) =>
      `${document.id} is for ${describeScope(document) || 'other people'} and does not apply here. Leave it out. ${IF_MISREAD}`,
  );
}

/** Another country's row or section backs a figure only where the answer says whose figure it is. */
function backingFor(subject: Subject, text: string, { passage, excerpts }: Evidence): string {
  const all = excerptsOf(passage.text);
  const named = { countries: countriesIn(text), workerTypes: [] };
  const isUsable = (label: string) =>
    !isForOthers(subject, passage, label) || (named.countries.length > 0 && !isForOthers(named, passage, label));
  return quoteOf({ passage, excerpts: excerpts.filter((index) => all[index] && isUsable(rowLabel(all[index]))) });
}

function unsupportedFigures(
  { question, history, shelf }: Task,
  subject: Subject,
  { text, evidence }: Wording,
): string[] {
  const documents = evidence.map(({ passage }) => passage.document);
  const isStated = statedIn([
    ...evidence.flatMap((item) => [backingFor(subject, text, item), item.passage.section]),
    ...documents.flatMap(({ title, owner = '' }) => [title, owner]),
    ...[question, ...history.map((turn) => turn.question), shelf.day.slice(0, 4)],
  ]);
  const dates = figuresIn(documents.map(({ effective, expires }) => `${effective} ${expires}`).join(' '));
  const isInForceDate = ({ value, unit }: Figure) => dates.some((date) => date.value === value && date.unit === unit);
  const { unsupported, problems } = checkFigures(
    withoutMarkers(text),
    (figure) => isStated(figure) || isInForceDate(figure),
  );
  return [
    ...problems,
    ...unsupported.map(
      ({ written }) =>
        `"${written}" is not in the text that you cited for this person, or in the question. Cite where it stands, show the sum (a × b = c), or leave it out.`,
    ),
  ];
}

function unsupportedLinks({ task, config }: Inquiry, { text, evidence }: Wording): string[] {
  const suspects = foreignLinks(text, [config.contact]);
  if (!suspects.length) return [];
  const passages = unique(evidence.map(({ passage }) => passage.document.id)).flatMap((id) => task.shelf.read(id));
  const sources = passages.flatMap(({ text, links, document }) => [
    text,
    document.url ?? '',
    document.owner ?? '',
    ...links.map(({ url }) => url),
  ]);
  return foreignLinks(text, [config.contact, ...sources]).map(
    (link) => `The link "${link}" is in no document that you cited. Leave it out.`,
  );
}
