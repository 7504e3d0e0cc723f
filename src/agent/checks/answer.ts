import { countriesIn } from '../../policies/places.ts';
import { isForOthers } from '../../policies/scope.ts';
import { excerptsOf, rowLabel } from '../../policies/sentences.ts';
import { namesOfWorkerType } from '../../policies/worker-types.ts';
import { unique } from '../../support/lists.ts';
import { describeScope, type Evidence, quoteOf } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import { withoutMarkers } from '../types.ts';
import { checkFigures } from './arithmetic.ts';
import { type Figure, figuresIn, statedIn } from './figures.ts';
import { foreignLinks } from './links.ts';

export interface DraftAnswer {
  text: string;
  evidence: Evidence[];
  /** Sources that the model cited but was never given. */
  inventedSources: string[];
}

/** Everything wrong with a draft, in words that tell the model how to mend it. */
export function problemsIn(inquiry: Inquiry, draft: DraftAnswer): string[] {
  if (draft.inventedSources.length) {
    return draft.inventedSources.map((source) => `You cited "${source}", which is not a passage that you were given.`);
  }
  if (!draft.evidence.length) {
    return ['The answer cites no passage. Cite the search results that it rests on, or call decline or ask_back.'];
  }
  return [...wrongRules(inquiry, draft), ...problemsInWording(inquiry, draft)];
}

export const problemsInWording = (inquiry: Inquiry, draft: Pick<DraftAnswer, 'text' | 'evidence'>): string[] =>
  unique([
    ...unsupportedFigures(inquiry, draft),
    ...unsupportedLinks(inquiry, draft),
    ...profileGivenAway(inquiry, draft.text),
  ]);

function wrongRules({ subject, openSubject, task }: Inquiry, { evidence }: DraftAnswer): string[] {
  const others = evidence.filter(({ passage }) => !task.shelf.appliesTo(subject, passage.document));
  const allForOthers = evidence.every(({ passage, excerpts }) =>
    excerptsOf(passage.text).every(
      (excerpt, index) => !excerpts.includes(index) || isForOthers(openSubject, passage, rowLabel(excerpt)),
    ),
  );
  if (!others.length && allForOthers)
    return ["The cited text is for another country. Give this person's rule, or decline."];
  return others.map(
    ({ passage: { document } }) =>
      `${document.id} is for ${describeScope(document) || 'other people'} and does not apply here. Leave it out.`,
  );
}

/** Another country's row or section backs a figure only where the answer says whose figure it is. */
function backingFor({ openSubject }: Inquiry, text: string, { passage, excerpts }: Evidence): string {
  const all = excerptsOf(passage.text);
  const named = { countries: countriesIn(text), workerTypes: [] };
  const isUsable = (label: string) =>
    !isForOthers(openSubject, passage, label) || (named.countries.length > 0 && !isForOthers(named, passage, label));
  return quoteOf({ passage, excerpts: excerpts.filter((index) => all[index] && isUsable(rowLabel(all[index]))) });
}

function unsupportedFigures(inquiry: Inquiry, { text, evidence }: Pick<DraftAnswer, 'text' | 'evidence'>): string[] {
  const { question, history, shelf } = inquiry.task;
  const documents = evidence.map(({ passage }) => passage.document);
  const isStated = statedIn([
    ...evidence.flatMap((item) => [backingFor(inquiry, text, item), item.passage.section]),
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

function unsupportedLinks(
  { task, config }: Inquiry,
  { text, evidence }: Pick<DraftAnswer, 'text' | 'evidence'>,
): string[] {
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

const ABOUT_THE_ASKER =
  /(?<!\b(?:if|when|whether|unless) )\b(?:you(?:['’]re| are| work| live)|your (?:\w+ )?(?:profile|status|contract|role|location|country)|(?<!such )as an?|like you)\b/i;

function profileGivenAway({ task, assumed }: Inquiry, text: string): string[] {
  if (!task.inChannel) return [];
  const types = assumed.workerType ? namesOfWorkerType(assumed.workerType) : [];
  const tells = (sentence: string) =>
    ABOUT_THE_ASKER.test(sentence) &&
    (types.some((type) => sentence.toLowerCase().includes(type)) ||
      countriesIn(sentence).includes(assumed.country ?? ''));
  return text.split(/[.\n]/).some(tells)
    ? ["Others can read this. State the rule without saying what the asker's worker type or country is."]
    : [];
}
