import { countriesIn, onlyPlaceIn, placesIn } from '../../policies/places.ts';
import { isForOthers } from '../../policies/scope.ts';
import { excerptsOf, rowLabel } from '../../policies/sentences.ts';
import type { Shelf } from '../../policies/shelf.ts';
import type { Subject } from '../../policies/types.ts';
import { unique } from '../../support/lists.ts';
import { wordingKey } from '../../support/text.ts';
import { type Evidence, quoteOf } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import { describeScope } from '../languages/phrasebook.ts';
import type { DraftAnswer } from '../sources.ts';
import { withoutMarkers } from '../types.ts';
import { checkFigures } from './figures.ts';
import { foreignLinks } from './links.ts';

type Wording = Pick<DraftAnswer, 'text' | 'evidence'>;

/** What code finds. `problems` are in words that tell the model how to mend them. */
export interface Findings {
  subject: Subject;
  problems: string[];
  /** Figures that are neither in the cited text nor plainly at odds with it. */
  unfound: string[];
}

/** Checks a draft as the rule for each subject that it may give, and keeps the one for which it holds best. */
export const checkByCode = (inquiry: Inquiry, draft: DraftAnswer): Findings =>
  inquiry.retrieval.subjects
    .map((subject) => problemsIn(inquiry, subject, draft))
    .reduce((best, next) => (next.problems.length < best.problems.length ? next : best));

function problemsIn(inquiry: Inquiry, subject: Subject, draft: DraftAnswer): Findings {
  const stop = (problems: string[]) => ({ subject, problems, unfound: [] });
  if (draft.inventedSources.length)
    return stop(
      draft.inventedSources.map((source) => `You cited "${source}", which is not a passage that you were given.`),
    );
  if (!draft.evidence.length)
    return stop([
      'The answer cites no passage. Cite the search results that it rests on, or call decline or ask_back.',
    ]);
  const { problems, unfound } = checkWording(inquiry, draft, subject);
  const ofRules = [...wrongRules(inquiry.task.shelf, subject, draft.evidence), ...wrongRows(inquiry, draft)];
  return { subject, problems: unique([...ofRules, ...problems]), unfound };
}

export function checkWording(inquiry: Inquiry, wording: Wording, subject = inquiry.subject) {
  const { question, history, shelf } = inquiry.task;
  const { text, evidence } = wording;
  const around = evidence.flatMap(({ passage: { document, section, text: whole } }) => [
    ...excerptsOf(whole).map((excerpt) => excerpt.header ?? excerpt.text),
    ...[section, document.title, document.owner, document.effective, document.expires].map((fact) => fact ?? ''),
  ]);
  const { problems, unfound } = checkFigures(withoutMarkers(text), {
    cited: evidence.flatMap((item) => backingFor(subject, text, item)),
    around: unique(around),
    asked: [question, ...history.map((turn) => turn.question)],
    year: Number(shelf.day.slice(0, 4)),
  });
  return { problems: [...problems, ...unsupportedLinks(inquiry, wording)], unfound };
}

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

/** A row for another place, given without its name, from a table that has a row for the place that was asked about. */
function wrongRows({ reading }: Inquiry, { text, evidence }: Wording): string[] {
  const namesIn = (words: string) => placesIn(words).map(({ name }) => wordingKey(name));
  const [asked, said] = [onlyPlaceIn(reading.question), namesIn(text)];
  const rows = evidence.flatMap(({ passage, excerpts }) =>
    excerptsOf(passage.text).map((row, index) => ({
      ...row,
      names: namesIn(rowLabel(row)),
      isCited: excerpts.includes(index),
    })),
  );
  return rows.flatMap(({ header, names, isCited }) => {
    const theirs = rows.filter((row) => row.header === header && row.names.some((name) => name === asked));
    const isWrong = isCited && names.length > 0 && !names.some((name) => said.includes(name));
    const right = isWrong && !theirs.some((row) => row.isCited) && theirs[0];
    return right ? [`You cited the row for another place. The table has one for ${rowLabel(right).trim()}.`] : [];
  });
}

/** Another country's row or section backs a figure only where the answer says whose figure it is. */
function backingFor(subject: Subject, text: string, { passage, excerpts }: Evidence): string[] {
  const all = excerptsOf(passage.text);
  const named = { countries: countriesIn(text), workerTypes: [] };
  const isUsable = (label: string) =>
    !isForOthers(subject, passage, label) || (named.countries.length > 0 && !isForOthers(named, passage, label));
  const usable = excerpts.filter((index) => all[index] && isUsable(rowLabel(all[index])));
  return usable.map((index) => quoteOf({ passage, excerpts: [index] }));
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
