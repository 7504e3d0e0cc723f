import { countriesIn } from '../policies/places.ts';
import { excerptsOf, rowLabel } from '../policies/sentences.ts';
import type { Passage } from '../policies/types.ts';
import { type Profile, subjectOf } from '../understanding/reading.ts';
import { citationOf, type Evidence } from './citations.ts';
import type { Inquiry } from './inquiry.ts';
import type { PhraseName } from './languages/phrases.ts';
import { bestQuotes } from './quote/quote.ts';
import { isRuleFor, partFor } from './quote/select.ts';
import type { Answer, Citation } from './types.ts';

const QUOTES = 2;

/** What a citation rests on, found again among the run's passages. */
function evidenceOf({ doc, passage: text, quote, relied = quote }: Citation, passages: Passage[]): Evidence[] {
  const passage = passages.find((known) => known.document.id === doc && text.includes(known.text));
  const excerpts = excerptsOf(text).flatMap((excerpt, index) => (relied.includes(excerpt.text) ? [index] : []));
  return passage && excerpts.length ? [{ passage: { ...passage, text }, excerpts }] : [];
}

/** It is the rule for some people only, by its document or by the country that labels it. */
function isVariant({ passage, excerpts }: Evidence): boolean {
  const all = excerptsOf(passage.text);
  const labels = [passage.section, ...excerpts.flatMap((index) => (all[index] ? [rowLabel(all[index])] : []))];
  const { countries, workerTypes } = passage.document;
  return countries.length + workerTypes.length > 0 || countriesIn(labels.join(', ')).length > 0;
}

/**
 * A public answer gives the general rule or its variants. This says which is the asker's, for their eyes alone.
 * Undefined when all that the answer cites is theirs. It is neither stored nor traced: reviewers read the public run.
 */
export function ownRule(inquiry: Inquiry, answer: Answer, profile: Profile): Answer | undefined {
  const { reading, task, phrases, retrieval } = inquiry;
  const used = {
    country: reading.about.countries.length ? undefined : profile.country,
    workerType: reading.about.workerTypes.length ? undefined : profile.workerType,
  };
  const facts = phrases.profile(used);
  if (!facts || !(answer.citations.length || answer.outcome === 'clarify')) return undefined;

  const own = subjectOf(reading.about, used);
  const cited = answer.citations.flatMap((citation) => evidenceOf(citation, retrieval.passages));
  if (cited.length && cited.every((evidence) => isRuleFor(own, evidence))) return undefined;

  const theirsIn = (all: Evidence[]) =>
    all.map((evidence) => partFor(own, evidence)).filter(({ excerpts }) => excerpts.length);
  const say = (name: PhraseName, evidence: Evidence[]): Answer => ({
    outcome: 'answered',
    text: phrases.say(name, { facts, owner: answer.owner }),
    citations: evidence.slice(0, QUOTES).map((cited) => citationOf(cited, phrases)),
    notes: [],
    owner: answer.owner,
  });
  // Only what a model wrote and code checked is called their rule. A quotation may be beside the point.
  const variants = theirsIn(cited.filter(isVariant));
  if (variants.length) return say(answer.quoted ? 'closestForYou' : 'yourRule', variants);
  const found = bestQuotes(reading.question, task.shelf.search(reading.query, own), own).filter(isVariant);
  if (found.length) return say('closestForYou', found.slice(0, 1));
  const general = theirsIn(cited);
  if (general.length && !answer.quoted) return say('yourRule', general);
  return cited.length && !general.length ? say('noRuleOfYours', []) : undefined;
}
