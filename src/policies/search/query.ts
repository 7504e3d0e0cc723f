import { countriesIn, countryName } from '../places.ts';
import type { Glossary, GlossaryEntry } from './glossary.ts';
import { isStopWord, isSubjectWord, phraseOf, termOf, termsOfWords, wordsOf } from './terms.ts';

const SYNONYM_WEIGHT = 0.8;
const LATER_SYNONYM_DECAY = 0.95;
const LAST_WORD_WEIGHT = 0.3;
const INSIDE_PHRASE_WEIGHT = 0.5;
const FILLER_WEIGHT = 0.5;
/** For a concept that two parts of the query both have. */
const REPEAT_BONUS = 0.3;
const LONGEST_PHRASE = 4;
const MAX_CONCEPTS = 150;
const MAX_WORDINGS = 24;
/** What a policy calls a country that it does not name. */
const ELSEWHERE = ['abroad', 'another country', 'overseas', 'international'];

/** One thing that a question is about, with every wording that a policy might use for it. */
export interface Concept {
  /** As the asker wrote it. */
  said: string;
  /** Its name in the glossary, if it has one. */
  topic?: string;
  weight: number;
  wordings: Wording[];
  /** For a word inside a phrase that the glossary knows: that phrase. */
  partOf?: Concept;
}

export interface Wording {
  phrase: string;
  weight: number;
  /** How few passages hold it: BM25's inverse frequency, scaled so that a single passage gives 1. */
  rarity: number;
}

/** What the reader's own documents say about a word. Nothing here may draw on the others. */
export interface Vocabulary {
  glossaries: Glossary[];
  rarity(phrase: string): number;
  repair(word: string): string | undefined;
}

export interface QueryPart {
  text: string;
  weight: number;
}

export function conceptsIn(parts: QueryPart[], vocabulary: Vocabulary): Concept[] {
  const concepts = new Map<string, Concept>();
  for (const part of parts) {
    for (const [phrase, concept] of conceptsInPart(part, vocabulary)) {
      const known = concepts.get(phrase);
      if (known)
        known.weight = Math.max(known.weight, concept.weight) + REPEAT_BONUS * Math.min(known.weight, concept.weight);
      else concepts.set(phrase, concept);
    }
  }
  return [...concepts.values()];
}

function entriesFor(phrase: string, { glossaries }: Vocabulary): GlossaryEntry[] {
  return glossaries.flatMap((glossary) => glossary.get(phrase) ?? []);
}

/** The asker's own words, the glossary's, and for a place its country: those of them that the documents use. */
function wordingsOf(said: string, phrase: string, vocabulary: Vocabulary): Wording[] {
  const countries = countriesIn(said).map(countryName);
  const isUnnamed = countries.length > 0 && ![said, ...countries].some((name) => vocabulary.rarity(phraseOf(name)));
  const lists = [...entriesFor(phrase, vocabulary).map(({ finds }) => finds), isUnnamed ? ELSEWHERE : countries];
  const weights = new Map([[phrase, 1]]);
  for (const [position, found] of lists.flatMap((list) => [...list.map(phraseOf).entries()])) {
    weights.set(found, Math.max(weights.get(found) ?? 0, SYNONYM_WEIGHT * LATER_SYNONYM_DECAY ** position));
  }
  // A policy that has once said "annual leave" goes on to say "leave".
  for (const found of lists[0]?.slice(0, 2) ?? []) {
    const head = wordsOf(found).at(-1) ?? '';
    if (isSubjectWord(head) && !phrase.includes(' ') && !weights.has(termOf(head)))
      weights.set(termOf(head), LAST_WORD_WEIGHT);
  }
  return [...weights]
    .filter(([wording]) => wording)
    .slice(0, MAX_WORDINGS)
    .map(([wording, weight]) => ({ phrase: wording, weight, rarity: vocabulary.rarity(wording) }))
    .filter(({ rarity }) => rarity > 0);
}

function conceptsInPart({ text, weight }: QueryPart, vocabulary: Vocabulary): Map<string, Concept> {
  const isKnown = (word: string) =>
    isStopWord(word) || entriesFor(termOf(word), vocabulary).length > 0 || vocabulary.rarity(termOf(word)) > 0;
  const words = wordsOf(text).map((word) => (isKnown(word) ? word : (vocabulary.repair(word) ?? word)));
  const concepts = new Map<string, Concept>();

  let lastPhrase: Concept | undefined;

  const add = (part: string[], insidePhrase: boolean) => {
    const [said, phrase] = [part.join(' '), termsOfWords(part).join(' ')];
    if (concepts.has(phrase) || concepts.size >= MAX_CONCEPTS) return;
    const wordings = wordingsOf(said, phrase, vocabulary);
    const isSmallTalk = !part.some(isSubjectWord);
    // A place says whose rule is wanted, not what about.
    const share = isSmallTalk || countriesIn(said).length ? FILLER_WEIGHT : insidePhrase ? INSIDE_PHRASE_WEIGHT : 1;
    const topic = entriesFor(phrase, vocabulary)[0]?.topic;
    const concept = { said, topic, weight: weight * share, wordings, partOf: insidePhrase ? lastPhrase : undefined };
    concepts.set(phrase, concept);
    if (part.length > 1) lastPhrase = concept;
  };

  let phraseEnd = 0;
  for (const [start, word] of words.entries()) {
    for (let end = Math.min(start + LONGEST_PHRASE, words.length); end > Math.max(start + 1, phraseEnd); end--) {
      if (!entriesFor(termsOfWords(words.slice(start, end)).join(' '), vocabulary).length) continue;
      add(words.slice(start, end), false);
      phraseEnd = end;
    }
    if (!isStopWord(word)) add([word], start < phraseEnd);
  }
  return concepts;
}

/** A short name for what a question is about: the glossary's name for its concept that the handbook says least about. */
export function topicOf(concepts: Concept[]): string {
  const novelty = ({ weight, wordings, topic, said }: Concept) =>
    weight * ((wordings[0]?.weight === 1 ? wordings[0].rarity : 10) + (topic ? 3 : 0) + said.length / 20);
  const [main] = concepts.filter(({ said }) => !/^\d+$/.test(said)).sort((a, b) => novelty(b) - novelty(a));
  return main?.topic ?? main?.said ?? 'other';
}
