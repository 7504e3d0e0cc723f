import { excerptsOf, joinExcerpts } from '../policies/sentences.ts';
import type { Passage, PolicyDocument, Subject } from '../policies/types.ts';
import { groupBy, unique, uniqueBy } from '../support/lists.ts';
import type { Inquiry } from './inquiry.ts';
import type { Phrasebook } from './languages/phrasebook.ts';
import type { PhraseName } from './languages/phrases.ts';
import type { Answer, Citation } from './types.ts';

/** The excerpts of a passage that an answer rests on, by position. */
export interface Evidence {
  passage: Passage;
  excerpts: number[];
  /** Where a passage is shown only as close: those that quoting takes for the answer, and those to make stand out. */
  relied?: number[];
  marked?: number[];
}

/** One piece of evidence for each section, with its passages joined. `numbers` says which each of the given went into, from 1. */
export function bySection(given: Evidence[]): { evidence: Evidence[]; numbers: number[] } {
  const groups = [...groupBy(given, ({ passage }) => `${passage.document.path}\n${passage.section}`).values()];
  const evidence = groups.map((group) => {
    const byPassage = [...groupBy(group, ({ passage }) => passage.id).values()].map((same) => same.reduce(united));
    return byPassage.sort((a, b) => a.passage.id - b.passage.id).reduce(joined);
  });
  return { evidence, numbers: given.map((one) => groups.findIndex((group) => group.includes(one)) + 1) };
}

/** Two uses of one passage, as when it is found both for the asker and for someone else. */
function united(first: Evidence, second: Evidence): Evidence {
  const both = (a: number[], b: number[] = []) => unique([...a, ...b]).sort((x, y) => x - y);
  const isSame = first.passage.text === second.passage.text;
  const relied = first.relied && both(first.relied, second.relied);
  return isSame ? { ...first, excerpts: both(first.excerpts, second.excerpts), relied } : first;
}

function joined(first: Evidence, second: Evidence): Evidence {
  const offset = excerptsOf(first.passage.text).length;
  const both = (name: 'excerpts' | 'relied' | 'marked') =>
    first[name] && [...first[name], ...(second[name] ?? []).map((index) => index + offset)];
  const text = `${first.passage.text}\n\n${second.passage.text}`;
  const passage = { ...first.passage, text, links: [...first.passage.links, ...second.passage.links] };
  return { passage, excerpts: both('excerpts') ?? [], relied: both('relied'), marked: both('marked') };
}

export const quoteOf = ({ passage, excerpts }: Evidence): string => joinExcerpts(excerptsOf(passage.text), excerpts);

export function citationOf(evidence: Evidence, phrases: Phrasebook): Citation {
  const { document, section, page, anchor, text } = evidence.passage;
  const fragment = page
    ? `#page=${page}`
    : anchor && /\.md$/i.test(document.path)
      ? `#${encodeURIComponent(anchor)}`
      : '';
  const url = document.url && (document.url.includes('#') ? document.url : document.url + fragment);
  const approved = document.approved?.on;
  const relied = evidence.relied && quoteOf({ passage: evidence.passage, excerpts: evidence.relied });
  const title = approved ? phrases.say('approvedOn', { day: phrases.day(approved) }) : document.title;
  return { doc: document.id, title, section, page, url, quote: quoteOf(evidence), relied, passage: text, approved };
}

export const ownerOf = (inquiry: Inquiry, passage?: Passage): string =>
  passage?.document.owner || inquiry.config.contact;

/** Whose rule the answer gives: what it took from the profile, and anyone other than the asker. */
function subjectNotes({ task, reading, phrases, subject: asRead }: Inquiry, subject: Subject): string[] {
  const { country, workerType } = task.profile;
  const isOwn = (values: string[], own?: string) => values.length === 1 && values[0] === own;
  const wasCorrected = subject !== asRead;
  const assumed = phrases.profile({
    country: isOwn(subject.countries, country) && !isOwn(reading.about.countries, country) ? country : undefined,
    workerType:
      isOwn(subject.workerTypes, workerType) && !isOwn(reading.about.workerTypes, workerType) ? workerType : undefined,
  });
  const others = phrases.scope({
    countries: (country || wasCorrected) && !isOwn(subject.countries, country) ? subject.countries : [],
    workerTypes: (workerType || wasCorrected) && !isOwn(subject.workerTypes, workerType) ? subject.workerTypes : [],
  });
  return [
    others && phrases.say('ruleFor', { scope: others }),
    assumed && phrases.say('assumed', { facts: assumed }),
  ].filter(Boolean);
}

function documentNote({ task, phrases }: Inquiry, subject: Subject, document: PolicyDocument): string[] {
  const scope = phrases.scope({
    workerTypes: subject.workerTypes.length ? [] : document.workerTypes,
    countries: subject.countries.length ? [] : document.countries,
  });
  const changesOn = task.shelf.successorOf(subject, document)?.effective;
  const on = (name: PhraseName, day?: string) => day && phrases.say(name, { day: phrases.day(day) });
  const facts = [
    scope && phrases.say('appliesTo', { scope }),
    on('inForceSince', document.effective),
    on('changesOn', changesOn) || on('endsOn', document.expires),
  ].filter(Boolean);
  const name = document.approved ? phrases.say('approvedAnswer') : document.title;
  return facts.length ? [`${name}: ${facts.join('; ')}.`] : [];
}

/** Adds what code knows better than a model: the sources, whose rule it is, and the dates. */
export function supportedBy(
  inquiry: Inquiry,
  evidence: Evidence[],
  subject = inquiry.subject,
): Pick<Answer, 'citations' | 'notes' | 'owner'> {
  const documents = uniqueBy(
    evidence.map(({ passage }) => passage.document),
    ({ path }) => path,
  );
  const notes = documents.flatMap((document) => documentNote(inquiry, subject, document));
  return {
    citations: evidence.map((cited) => citationOf(cited, inquiry.phrases)),
    notes: evidence.length ? [...subjectNotes(inquiry, subject), ...notes] : [],
    owner: ownerOf(inquiry, evidence.find(({ passage }) => passage.document.owner)?.passage),
  };
}
