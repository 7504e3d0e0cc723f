import { excerptsOf, joinExcerpts } from '../policies/sentences.ts';
import type { Passage, PolicyDocument, Subject } from '../policies/types.ts';
import { uniqueBy } from '../support/lists.ts';
import type { Inquiry } from './inquiry.ts';
import type { Phrasebook } from './languages/phrasebook.ts';
import type { PhraseName } from './languages/phrases.ts';
import type { Answer, Citation } from './types.ts';

/** The excerpts of a passage that an answer rests on, by position. */
export interface Evidence {
  passage: Passage;
  excerpts: number[];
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
  const title = approved ? phrases.say('approvedOn', { day: phrases.day(approved) }) : document.title;
  return { doc: document.id, title, section, page, url, quote: quoteOf(evidence), passage: text, approved };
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
