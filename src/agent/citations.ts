import { countryName } from '../policies/places.ts';
import { excerptsOf, joinExcerpts } from '../policies/sentences.ts';
import type { Passage, PolicyDocument } from '../policies/types.ts';
import { spellDay } from '../support/dates.ts';
import { uniqueBy } from '../support/lists.ts';
import type { Inquiry } from './inquiry.ts';
import type { Answer, Citation } from './types.ts';

/** The excerpts of a passage that an answer rests on, by position. */
export interface Evidence {
  passage: Passage;
  excerpts: number[];
}

export const quoteOf = ({ passage, excerpts }: Evidence): string => joinExcerpts(excerptsOf(passage.text), excerpts);

function citationOf(evidence: Evidence): Citation {
  const { document, section, page, anchor, text } = evidence.passage;
  const fragment = page
    ? `#page=${page}`
    : anchor && /\.md$/i.test(document.path)
      ? `#${encodeURIComponent(anchor)}`
      : '';
  const url = document.url && (document.url.includes('#') ? document.url : document.url + fragment);
  return { doc: document.id, title: document.title, section, page, url, quote: quoteOf(evidence), passage: text };
}

/** "employees in Germany", or an empty string for a rule that is everyone's. */
export function describeScope({ workerTypes, countries }: Pick<PolicyDocument, 'workerTypes' | 'countries'>): string {
  const who = workerTypes.map((type) => `${type}s`).join(' and ');
  const where = countries
    .map((code) => countryName(code).replace(/^(?=United|Netherlands|Philippines)/, 'the '))
    .join(', ');
  return where ? `${who || 'people'} in ${where}` : who;
}

export const ownerOf = (inquiry: Inquiry, passage?: Passage): string =>
  passage?.document.owner || inquiry.config.contact;

function assumptionNote({ assumed, asked, task }: Inquiry): string[] {
  const { country, workerType } = task.profile;
  const facts = [assumed.workerType, assumed.country && countryName(assumed.country)].filter(Boolean);
  if (task.inChannel) return facts.length ? ['I went by your profile, which I do not state here.'] : [];
  const others = describeScope({
    countries: country && !asked.countries.includes(country) ? asked.countries : [],
    workerTypes: workerType && !asked.workerTypes.includes(workerType) ? asked.workerTypes : [],
  });
  return [
    facts.length ? `I assumed: ${facts.join(', ')}.` : '',
    others && `As you asked, this is the rule for ${others}.`,
  ].filter(Boolean);
}

function documentNote({ subject, task }: Inquiry, document: PolicyDocument): string[] {
  const scope = describeScope({
    workerTypes: subject.workerTypes.length ? [] : document.workerTypes,
    countries: subject.countries.length ? [] : document.countries,
  });
  const successor = task.shelf.successorOf(subject, document);
  const facts = [
    scope && `applies to ${scope}`,
    document.effective && `in force since ${spellDay(document.effective)}`,
    successor?.effective
      ? `changes on ${spellDay(successor.effective)}`
      : document.expires && `ends on ${spellDay(document.expires)}`,
  ].filter(Boolean);
  return facts.length ? [`${document.title}: ${facts.join('; ')}.`] : [];
}

/** Adds what code knows better than a model: the sources, what was assumed, and the dates. */
export function supportedBy(inquiry: Inquiry, evidence: Evidence[]): Pick<Answer, 'citations' | 'notes' | 'owner'> {
  const documents = uniqueBy(
    evidence.map(({ passage }) => passage.document),
    ({ path }) => path,
  );
  const notes = documents.flatMap((document) => documentNote(inquiry, document));
  return {
    citations: evidence.map(citationOf),
    notes: evidence.length ? [...assumptionNote(inquiry), ...notes] : [],
    owner: ownerOf(inquiry, evidence.find(({ passage }) => passage.document.owner)?.passage),
  };
}
