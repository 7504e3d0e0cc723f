import { excerptsOf } from '../policies/sentences.ts';
import type { Passage } from '../policies/types.ts';
import { type Profile, subjectOf } from '../understanding/reading.ts';
import { citationOf, type Evidence } from './citations.ts';
import type { Inquiry } from './inquiry.ts';
import { bestQuotes, CLOSE_ENOUGH } from './quote/quote.ts';
import { isRuleFor, partFor } from './quote/select.ts';
import type { Answer, Citation } from './types.ts';

const QUOTES = 2;

/** What a citation rests on, found again among the run's passages. */
function evidenceOf({ doc, passage: text, quote }: Citation, passages: Passage[]): Evidence[] {
  const passage = passages.find((known) => known.document.id === doc && known.text === text);
  const excerpts = excerptsOf(text).flatMap((excerpt, index) => (quote.includes(excerpt.text) ? [index] : []));
  return passage ? [{ passage, excerpts }] : [];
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
  const theirs = cited.map((evidence) => partFor(own, evidence));
  if (cited.length && cited.every((evidence) => isRuleFor(own, evidence))) return undefined;

  const isParticular = ({ passage, excerpts }: Evidence, index: number) =>
    excerpts.length > 0 &&
    (passage.document.countries.length + passage.document.workerTypes.length > 0 ||
      excerpts.length < (cited[index]?.excerpts.length ?? 0));
  const amongCited = theirs.filter(isParticular);
  const search = () => bestQuotes(reading.question, task.shelf.search(reading.query, own), own, CLOSE_ENOUGH);
  const citations = (amongCited.length ? amongCited : search()).slice(0, QUOTES).map(citationOf);
  if (!citations.length && !cited.length) return undefined;
  const text = phrases.say(citations.length ? 'yourRule' : 'noRuleOfYours', { facts, owner: answer.owner });
  return { outcome: 'answered', text, citations, notes: [], owner: answer.owner };
}
