import type { Glossary } from './glossary.ts';
import { isStopWord, phraseOf, termOf, termsOfWords, wordsOf } from './terms.ts';

const T = (name: string, value: number) => Number(process.env[`T_${name}`] ?? value);
const SYNONYM_WEIGHT = T('SYN', 0.7);
const LATER_SYNONYM_DECAY = T('DECAY', 0.95);
const INSIDE_PHRASE_WEIGHT = T('INSIDE', 0.6);
const LONGEST_PHRASE = 4;
const MAX_IDEAS = 48;
const MAX_WORDINGS = 24;

/** One thing that a question is about, with every wording that a policy might use for it. */
export interface Idea {
  /** As the asker wrote it. */
  said: string;
  /** Its name in the glossary, if it has one. */
  topic?: string;
  weight: number;
  wordings: Wording[];
}

export interface Wording {
  phrase: string;
  weight: number;
  /** How few passages hold it: BM25's inverse document frequency, or 0 when none does. */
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

export function ideasIn(parts: QueryPart[], vocabulary: Vocabulary): Idea[] {
  const ideas = new Map<string, Idea>();
  for (const part of parts) {
    for (const [phrase, idea] of ideasInPart(part, vocabulary)) {
      const known = ideas.get(phrase);
      if (known)
        known.weight = Math.max(known.weight, idea.weight) + T('REPEAT', 0.3) * Math.min(known.weight, idea.weight);
      else ideas.set(phrase, idea);
    }
  }
  return [...ideas.values()];
}

function ideasInPart({ text, weight }: QueryPart, vocabulary: Vocabulary): Map<string, Idea> {
  const entriesFor = (phrase: string) => vocabulary.glossaries.flatMap((glossary) => glossary.get(phrase) ?? []);
  const isKnown = (word: string) =>
    isStopWord(word) || entriesFor(termOf(word)).length > 0 || vocabulary.rarity(termOf(word)) > 0;
  const words = wordsOf(text).map((word) => (isKnown(word) ? word : (vocabulary.repair(word) ?? word)));
  const terms = termsOfWords(words);
  const ideas = new Map<string, Idea>();

  const add = (start: number, length: number, share: number) => {
    const phrase = terms.slice(start, start + length).join(' ');
    if (ideas.has(phrase) || ideas.size >= MAX_IDEAS) return;
    const entries = entriesFor(phrase);
    const weights = new Map([[phrase, 1]]);
    for (const { finds } of entries) {
      for (const [position, found] of finds.map(phraseOf).entries()) {
        weights.set(found, Math.max(weights.get(found) ?? 0, SYNONYM_WEIGHT * LATER_SYNONYM_DECAY ** position));
      }
    }
    const wordings = [...weights]
      .filter(([wording]) => wording)
      .slice(0, MAX_WORDINGS)
      .map(([wording, weight]) => ({ phrase: wording, weight, rarity: vocabulary.rarity(wording) }))
      .filter(({ rarity }) => rarity > 0);
    const said = words.slice(start, start + length).join(' ');
    ideas.set(phrase, { said, topic: entries[0]?.topic, weight: weight * share, wordings });
  };

  let phraseEnd = 0;
  for (const [start, word] of words.entries()) {
    for (
      let length = Math.min(LONGEST_PHRASE, words.length - start);
      length > 1 && start + length > phraseEnd;
      length--
    ) {
      if (!entriesFor(terms.slice(start, start + length).join(' ')).length) continue;
      const isSmallTalk = words.slice(start, start + length).every(isStopWord);
      add(start, length, isSmallTalk ? T('SMALL', 0.4) : T('PHRASE', 1));
      phraseEnd = start + length;
    }
    if (!isStopWord(word)) add(start, 1, start < phraseEnd ? INSIDE_PHRASE_WEIGHT : 1);
  }
  return ideas;
}

/** A short name for what a question is about: the glossary's name for its idea that the handbook says least about. */
export function topicOf(ideas: Idea[]): string {
  const novelty = ({ weight, wordings, topic, said }: Idea) =>
    weight * ((wordings[0]?.weight === 1 ? wordings[0].rarity : 10) + (topic ? 3 : 0) + said.length / 20);
  const [main] = ideas.filter(({ said }) => !/^\d+$/.test(said)).sort((a, b) => novelty(b) - novelty(a));
  return main?.topic ?? main?.said ?? 'other';
}
