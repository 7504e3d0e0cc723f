import { countriesIn } from '../../policies/places.ts';
import { appliesTo, isForOthers } from '../../policies/scope.ts';
import { excerptsOf, rowLabel } from '../../policies/sentences.ts';
import { namesOfWorkerType } from '../../policies/worker-types.ts';
import { unique } from '../../support/lists.ts';
import { describeScope, type Evidence, quoteOf } from '../citations.ts';
import type { Inquiry } from '../inquiry.ts';
import { checkWorking } from './arithmetic.ts';
import { figuresIn, statedIn } from './figures.ts';
import { foreignLinks } from './links.ts';

export interface Draft {
  text: string;
  evidence: Evidence[];
  /** Sources that the model cited but was never given. */
  inventedSources: string[];
}

/** Everything wrong with a draft, in words that tell the model how to mend it. */
export function problemsIn(inquiry: Inquiry, draft: Draft): string[] {
  if (draft.inventedSources.length) {
    return draft.inventedSources.map((source) => `You cited "${source}", which is not a passage that you were given.`);
  }
  if (!draft.evidence.length) {
    return ['The answer cites no passage. Cite the search results that it rests on, or call decline or ask_back.'];
  }
  return [...wrongRules(inquiry, draft), ...problemsInWording(inquiry, draft)];
}

export const problemsInWording = (inquiry: Inquiry, draft: Pick<Draft, 'text' | 'evidence'>): string[] =>
  unique([
    ...unsupportedFigures(inquiry, draft),
    ...unsupportedLinks(inquiry, draft),
    ...profileGivenAway(inquiry, draft.text),
  ]);

function wrongRules({ subject, openSubject }: Inquiry, { evidence }: Draft): string[] {
  const others = evidence.filter(({ passage }) => !appliesTo(subject, passage.document));
  const allForOthers = evidence.every(({ passage, excerpts }) =>
    excerptsOf(passage.text).every(
      (excerpt, index) => !excerpts.includes(index) || isForOthers(openSubject, passage, rowLabel(excerpt)),
    ),
  );
  if (!others.length && allForOthers)
    return ["The cited text is for another country. Give this person's rule, or decline."];
  return others.map(
    ({ passage: { document } }) =>
      `${document.id} is for ${describeScope(document)} and does not apply here. Leave it out.`,
  );
}

function unsupportedFigures({ task }: Inquiry, { text, evidence }: Pick<Draft, 'text' | 'evidence'>): string[] {
  const cited = evidence.flatMap((item) => {
    const { section, document } = item.passage;
    return [
      quoteOf(item),
      section,
      document.title,
      document.effective ?? '',
      document.expires ?? '',
      document.owner ?? '',
    ];
  });
  const asked = [task.question, ...task.history.map(({ question }) => question)];
  const isStated = statedIn([...cited, ...asked, task.shelf.day]);
  const { results, problems, rest } = checkWorking(text, isStated);
  const unsupported = figuresIn(rest, { bareWords: false }).filter(
    (figure) => !isStated(figure) && !results.has(figure.value),
  );
  return [
    ...problems,
    ...unsupported.map(
      ({ written }) =>
        `"${written}" is not in the text that you cited or in the question. Cite where it stands, show the sum (a × b = c), or leave it out.`,
    ),
  ];
}

function unsupportedLinks({ task, config }: Inquiry, { text, evidence }: Pick<Draft, 'text' | 'evidence'>): string[] {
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
  /(?<!\b(?:if|when|where|whether|unless) )\b(?:you(?:['’]re| are| work| live)|your(?= (?:profile|status|contract|role|location|country))|(?<!such )as an?|like you)\b[^.,;:\n]{0,50}/gi;

function profileGivenAway({ task, assumed }: Inquiry, text: string): string[] {
  if (!task.inChannel) return [];
  const types = assumed.workerType ? namesOfWorkerType(assumed.workerType) : [];
  const tells = (clause: string) =>
    types.some((type) => clause.toLowerCase().includes(type)) || countriesIn(clause).includes(assumed.country ?? '');
  return (text.match(ABOUT_THE_ASKER) ?? []).some(tells)
    ? ["Others can read this. State the rule without saying what the asker's worker type or country is."]
    : [];
}
