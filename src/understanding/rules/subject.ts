import { countriesIn, placesIn } from '../../policies/places.ts';
import type { Subject } from '../../policies/types.ts';
import { namesOfWorkerType } from '../../policies/worker-types.ts';
import { unique } from '../../support/lists.ts';
import { escapeRegExp, wordingKey } from '../../support/text.ts';
import { type MessageToRead, type Profile, profileAsSubject, type Reading } from '../reading.ts';
import { asksBack, hasNoTopic } from './follow-ups.ts';

// In these patterns `_` stands for the place or the worker type.
const WRITERS_PLACE =
  /\b(i work|i live|(i ?m|i am) (based|employed|an? \w+)) in (the )?_|\b(i ?m|i am|as) (an? _ (employee|contractor|intern)|_ based)/;
const STAFFS_PLACE =
  /\b(employees?|staff|contractors?|interns?|employed) in (the )?_|_ (employee|staff|contractor|intern)s?\b/;
const WRITERS_TYPE =
  /\b(im|i am|(?<!\b(such|same|work|working|him|her|them) )as) an? ((?!former|ex)\w+ )?_($| (in|at|on|here|and|but|so|based|from|with|working|i|do|can|am|how|what|when)\b)/m;
const ASKED_TYPE =
  /\b(can|could|do|does|is|are|may|must|will|would|should|for|about) ((an?|my) (\w+ )?_|(our |the )?(\w+(?<!ing) )?_s)|_s (get|have|receive)\b/;
const ABOUT_THE_WRITER =
  /\b(i|im|ive|(?<!(tell|remind|show|let) )me)\b|\bmy (?!(\w+ )?(report|team|colleague|contractor|intern|employee))/;

/** The worker types that the text names, each with the text around it. */
function typesIn(text: string, known: string[]): { type: string; context: string }[] {
  const words = text
    .split(/[,.;:!?\n]/)
    .map(wordingKey)
    .join('\n');
  return known.flatMap((type) => {
    const names = namesOfWorkerType(type).toSorted((a, b) => b.length - a.length);
    if (!names.some((name) => words.includes(name))) return [];
    const context = words.replace(new RegExp(`\\b(${names.map(escapeRegExp).join('|')})(?=s?\\b)`, 'g'), '_');
    return context.includes('_') ? [{ type, context }] : [];
  });
}

/** The countries and worker types that stand where the patterns say. With no patterns, all that are named. */
function namedIn(text: string, known: string[], patterns?: { place: RegExp; type: RegExp }): Subject {
  const places = placesIn(text).filter(({ context }) => patterns?.place.test(context) ?? true);
  const types = typesIn(text, known).filter(({ context }) => patterns?.type.test(context) ?? true);
  return { countries: unique(places.map(({ country }) => country)), workerTypes: types.map(({ type }) => type) };
}

const asProfile = ({ countries, workerTypes }: Subject): Profile => ({
  country: countries.length === 1 ? countries[0] : undefined,
  workerType: workerTypes.length === 1 ? workerTypes[0] : undefined,
});

/** Each fact from the first of these that has it. */
const firstOf = (subjects: Subject[]): Subject => ({
  countries: subjects.find(({ countries }) => countries.length)?.countries ?? [],
  workerTypes: subjects.find(({ workerTypes }) => workerTypes.length)?.workerTypes ?? [],
});

export const askingSentences = (text: string): string[] =>
  text.split(/(?<=[.!?\n])\s/).filter((sentence) => sentence.includes('?'));

const asksOfSelf = (text: string) => ABOUT_THE_WRITER.test(wordingKey(askingSentences(text).join(' ') || text));

/** A statement in the first person that asks nothing. */
export const isOwnStory = (text: string): boolean =>
  asksOfSelf(text) && !/\?|\b(how|what|when|where|who|which|(can|do|am|should|may) i|is there|policy)\b/i.test(text);

/** A bare "UK" or "contractor", in reply to the bot's question. */
function detailsAskedFor({ text, earlier, fromAsker, afterPause }: MessageToRead, known: string[]): Profile {
  const previous = earlier.at(-1);
  const isReply = fromAsker && !afterPause && asksBack(previous) && hasNoTopic(text);
  return isReply ? asProfile(namedIn(text, known)) : {};
}

/** The same, if the bot had asked about the writer and not about, say, their report. */
export function writersDetails(message: MessageToRead, known: string[]): Profile {
  const wasAboutWriter = /\byou\b|\byour (country|worker type)\b/i.test(message.earlier.at(-1)?.answer ?? '');
  return wasAboutWriter ? detailsAskedFor(message, known) : {};
}

/**
 * Whom a message is about, as far as its grammar makes plain: "I'm a contractor", "Can an intern…", "staff in Spain".
 * Any other place or worker type is in passing, and the asker's own rule comes first.
 * `thought` is the message, then the earlier questions that it leans on.
 */
export function subjectByRules(
  message: MessageToRead,
  thought: string[],
  known: string[],
): Pick<Reading, 'about' | 'perhapsAbout' | 'writer'> {
  const selfIn = (text: string) => namedIn(text, known, { place: WRITERS_PLACE, type: WRITERS_TYPE });
  const plainlyIn = (text: string, position: number): Subject[] => {
    const before = thought.slice(position + 1);
    // "And in Berlin?" swaps an earlier place for another. With none before it, it asks about Berlin's staff.
    const isWholePoint = before.length > 0 && hasNoTopic(text) && !countriesIn(before.join(' ')).length;
    if (isWholePoint) return [namedIn(text, known)];
    return [
      selfIn(text),
      ...(asksOfSelf(text) ? [] : [namedIn(text, known, { place: STAFFS_PLACE, type: ASKED_TYPE })]),
    ];
  };
  // In a DM, what the writer has said of themselves holds for the rest of the conversation.
  const saidBefore = message.inChannel || message.afterPause ? [] : message.earlier.map(({ question }) => question);
  const asked = profileAsSubject(detailsAskedFor(message, known));
  const plain = firstOf([asked, ...thought.flatMap(plainlyIn), ...saidBefore.toReversed().map(selfIn)]);

  const named = firstOf(thought.map((text) => namedIn(text, known)));
  const isNewer = plain.countries.length > 0 && thought.length > 1 && hasNoTopic(message.text);
  const about = { ...plain, ...(isNewer && { countries: named.countries }), destinations: named.countries };
  // Of a question about oneself, only "in Germany" can mean another rule. "A German client" cannot.
  const perhaps = thought.some(asksOfSelf)
    ? firstOf(thought.map((text) => namedIn(text, known, { place: /\bin (the )?_/, type: /^$/ })))
    : named;
  const perhapsAbout = {
    countries: about.countries.length ? [] : perhaps.countries,
    workerTypes: about.workerTypes.length ? [] : perhaps.workerTypes,
  };
  return {
    about,
    perhapsAbout,
    writer: asProfile(firstOf([profileAsSubject(writersDetails(message, known)), selfIn(message.text)])),
  };
}
