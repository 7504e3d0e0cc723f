import { withoutRules } from '../rules.ts';
import { appliesTo, coversAll } from '../scope.ts';
import type { Snapshot } from '../snapshot.ts';
import type { ParsedFile } from '../sources/source.ts';
import type { Access, Hit, Passage, PolicyDocument, Subject } from '../types.ts';
import type { Amendment } from './amendments.ts';
import { amendmentOf, changedRules, displaces, mayReadAmendment, rulesReplacedIn } from './amendments.ts';
import { type Asked, fitOf, GOOD_FIT, NO_FIT, overlapOf } from './fit.ts';

/** No indexed passage has it. */
const TRIED_PASSAGE_ID = 0;
/** Of two answers that fit about as well, the one written for such people as the asker comes first. */
const OWN_ANSWER_LEAD = 0.15;
const ANSWERS_WEIGHED = 12;
/** Too little to quote it, but enough to put it before a model, which can tell better. */
const FAINT_FIT = 0.01;
const FAINT_FIT_SHARE = 0.8;

/** The approved answers that one reader may see on one day, and what they take off that reader's shelf. */
export class ApprovedShelf {
  /** Once part of what an answer replaces has changed, it is not given. The rest is still known to be wrong. */
  readonly #readable: Amendment[];
  readonly #live: Amendment[];

  constructor(snapshot: Snapshot, access: Access, day: string, trying?: ParsedFile) {
    const { versions } = snapshot;
    const tried = (trying?.passages ?? []).flatMap((text) =>
      trying ? amendmentOf({ ...text, id: TRIED_PASSAGE_ID, document: trying.document }, snapshot.newRuleFinder()) : [],
    );
    const others = snapshot.amendments.filter(({ passage }) => passage.document.id !== trying?.document.id);
    this.#readable = [...others, ...tried].filter(
      (amendment) =>
        versions.isInForce(amendment.passage.document, day) && mayReadAmendment(access, amendment, versions, day),
    );
    this.#live = this.#readable.filter((amendment) => !changedRules(amendment, versions, day).length);
  }

  get passages(): Passage[] {
    return this.#live.map(({ passage }) => passage);
  }

  has(document: PolicyDocument): boolean {
    return this.#live.some(({ passage }) => passage.document === document);
  }

  /** A passage without what is replaced for this subject, if anything is left. */
  #whatIsLeft<Some extends Passage>(passage: Some, subject: Subject): Some[] {
    const replaced = this.#readable.flatMap((amendment) =>
      rulesReplacedIn(passage, amendment).filter((rule) =>
        displaces(amendment.passage.document, subject, passage, rule),
      ),
    );
    return replaced.length ? [withoutRules(passage, replaced)].filter(({ text }) => text) : [passage];
  }

  #liveFor(subject: Subject): Amendment[] {
    return this.#live.filter(({ passage }) => appliesTo(subject, passage.document));
  }

  /** What is left of a passage, and then the answers that amend it. */
  inPlaceOf(passage: Passage, subject: Subject): Passage[] {
    const answers = this.#liveFor(subject).filter((amendment) => rulesReplacedIn(passage, amendment).length);
    return [...this.#whatIsLeft(passage, subject), ...answers.map((amendment) => amendment.passage)];
  }

  /** An answer ranks at least where the text that it replaces would, and first if it fits the question. */
  amend(hits: Hit[], subject: Subject, question: Omit<Asked, 'written' | 'subject'>): Hit[] {
    if (!this.#readable.length) return hits;
    const written = hits.filter(({ document }) => !document.approved).sort((a, b) => b.score - a.score);
    const asked = { ...question, subject, written };
    const best = Math.max(0, ...hits.map(({ score }) => score)) || 1;
    const candidates = this.#liveFor(subject)
      .map((amendment) => ({ amendment, overlap: overlapOf(amendment, asked) }))
      .sort((a, b) => b.overlap - a.overlap);

    const answers = candidates.flatMap(({ amendment, overlap }, place): Hit[] => {
      const { passage } = amendment;
      const found = hits.filter((hit) => hit.id === passage.id || rulesReplacedIn(hit, amendment).length);
      const searchScore = Math.max(0, ...found.map(({ score }) => score));
      const { fit, isSure } = overlap && place < ANSWERS_WEIGHED ? fitOf(amendment, asked, searchScore) : NO_FIT;
      const { countries, workerTypes } = passage.document;
      const isOwn = countries.length + workerTypes.length > 0 && coversAll(passage.document, subject);
      const score =
        fit >= GOOD_FIT
          ? best + fit + Number(isOwn) * OWN_ANSWER_LEAD
          : Math.max(searchScore, fit >= FAINT_FIT ? best * FAINT_FIT_SHARE : 0);
      return score ? [{ ...passage, score, fit, isSure }] : [];
    });
    return [...answers, ...written.flatMap((hit) => this.#whatIsLeft(hit, subject))];
  }
}
