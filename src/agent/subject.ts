import { type PlaceMention, placesIn } from '../policies/places.ts';
import { isStopWord, wordsOf } from '../policies/search/terms.ts';
import type { Subject } from '../policies/types.ts';
import { namesOfWorkerType } from '../policies/worker-types.ts';
import { unique } from '../support/lists.ts';
import { escapeRegExp, wordingKey } from '../support/text.ts';
import type { Task, Turn } from './types.ts';

const TRAVEL =
  /\b(travel\w*|trips?|hotels?|fl(y|ying|ights?)|visit\w*|conferences?|per diem|abroad|overseas|relocat\w+|(mov|driv)(e|ing) to|(work|working) (remotely )?from|going to)\b/i;
// These match a place's context, in which `_` stands for the place.
const OWN_HOME =
  /\b(based|live|living|employed|located|hired|i work|i m|im|am|we re|we are) (in|at|from) (the )?_|\b(i m|im|am|as) an? _|_ based\b/;
const STAFF_OF =
  /\b(employees?|staff|contractors?) (in |from )?(the )?_|_ (employees?|staff|contractors?|interns?|contract)\b/;
const NOT_A_PLACE =
  /\b(learn\w*|speak\w*|study\w*|translat\w+( \w+)?) _|_ (lessons?|class(es)?|courses?|language|food|restaurants?|clients?|customers?|suppliers?|citizens?\w*|passport|dollars?)\b/;

const CONTINUES = /^\W*(and|or|but|also|so|then|ok(ay)?|even|what (about|if)|how about|same|in|for)\b/i;
const POINTS_BACK = /\b(it|its|that|this|those|these|they|them|(?<!(is|are) )there|instead|too|same)\b/i;
const STATEMENT = /^\W*((and|but|so) )?(i|im|my|we|our)\b/i;
const FIRST_PERSON = /\b(i|me)\b|\bmy (?!(\w+ )?(report|team|colleague|contractor|intern|employee))/i;

/** Whether a question makes sense only after the turn before it. */
export function leansOn(question: string, previous: Turn | undefined): boolean {
  if (!previous) return false;
  const topicWords = wordsOf(question).filter((word) => !isStopWord(word)).length;
  const aboutWhom = placesIn(question).length + workerTypesIn(question, []).length;
  if (previous.answer.trimEnd().endsWith('?') && topicWords <= 4) return true;
  return (
    topicWords <= aboutWhom ||
    (CONTINUES.test(question) && topicWords <= 4) ||
    (POINTS_BACK.test(question) && topicWords <= 3)
  );
}

/** The question, then each earlier one that it leans on, newest first. */
export function threadOfThought({ question, history }: Pick<Task, 'question' | 'history'>): string[] {
  const previous = history.at(-1);
  if (!previous || !leansOn(question, previous)) return [question];
  return [question, ...threadOfThought({ question: previous.question, history: history.slice(0, -1) })];
}

function workerTypesIn(clause: string, knownTypes: string[], { selfOnly = false } = {}): string[] {
  const text = wordingKey(clause);
  return unique([...knownTypes, 'contractor', 'intern']).filter((type) => {
    const names = namesOfWorkerType(type);
    if (!names.some((name) => text.includes(name))) return false;
    const name = `(?:${names.map(escapeRegExp).join('|')})`;
    if (selfOnly)
      return new RegExp(
        `\\b(im|am|as|were) (now |just )?(an? )?(?!not )(\\w+ ){0,2}(?<!(not|with|like) (an? )?)${name}s?\\b`,
      ).test(text);
    const stated = text.replace(
      new RegExp(`\\b(not|non|(un)?like|than|with|hire|hiring|engage|pay|refer) (an? )?${name}s?\\b`, 'g'),
      '',
    );
    // "Employee" is also half of many names, such as "employee discount", which say nothing about who asks.
    const asPerson = `\\b(employees\\b|(an?|my|our|permanent|time) (\\w+ )?${name}(?=$| (in|on|who|and|or|can|get|take|have|has|is|i|do|how|what|carry|need|claim|with|based)\\b)|for staff\\b)`;
    return new RegExp(type === 'employee' ? asPerson : `\\b${name}s?\\b`).test(stated);
  });
}

export interface Asked extends Subject {
  /** The question is about its destinations, so their own documents may answer it too. */
  aboutDestinations?: boolean;
}

/**
 * Whom one message is about. When it asks about "me", the story around it counts only where it describes the asker:
 * "I'm in Munich" does, and "my manager is in Munich" does not.
 */
function subjectIn(message: string, knownTypes: string[], travelling: boolean, selfOnly = false): Asked {
  const clauses = message.split(/(?<=[a-z]{2}|[A-Z]{2}|\d)[.!?;,]+\s+|\n/);
  const isAside = (clause: string) => clauses.length > 1 && STATEMENT.test(clause);
  const aboutSelf = clauses.some((clause) => !isAside(clause) && FIRST_PERSON.test(clause));
  const asked: Required<Asked> = { countries: [], workerTypes: [], destinations: [], aboutDestinations: false };
  for (const clause of clauses) {
    const inPassing = selfOnly || (aboutSelf && isAside(clause));
    const isHome = ({ context }: PlaceMention) =>
      OWN_HOME.test(context) || (!inPassing && (!travelling || STAFF_OF.test(context)));
    for (const place of placesIn(clause).filter(({ context }) => !NOT_A_PLACE.test(context))) {
      if (isHome(place)) asked.countries.push(place.country);
      else if (travelling) asked.destinations.push(place.country);
      asked.aboutDestinations ||= !isHome(place) && !inPassing;
    }
    asked.workerTypes.push(...workerTypesIn(clause, knownTypes, { selfOnly: inPassing }));
  }
  return asked;
}

/** Whom the asker's own words are about. The newest mention wins, so "and in Berlin?" replaces London. */
export function subjectAskedAbout(task: Task): Asked {
  const questions = threadOfThought(task);
  const travelling = questions.some((question) => TRAVEL.test(question));
  const { workerTypes } = task.shelf;
  // In a DM, what the asker has said about themselves holds for the rest of the thread.
  const earlier = task.inChannel
    ? []
    : task.history.toReversed().map(({ question }) => subjectIn(question, workerTypes, false, true));
  const subjects = [...questions.map((question) => subjectIn(question, workerTypes, travelling)), ...earlier];
  const where = subjects.find(({ countries, destinations }) => countries.length || destinations?.length);
  return {
    ...where,
    countries: unique(where?.countries ?? []),
    workerTypes: unique(subjects.find((subject) => subject.workerTypes.length)?.workerTypes ?? []),
  };
}

/** The question comes first, since a manager may ask about a contractor. The profile fills what it leaves open. */
export function withProfile(asked: Asked, { profile }: Task): Subject {
  const home = profile.country ? [profile.country, ...((asked.aboutDestinations && asked.destinations) || [])] : [];
  return {
    ...asked,
    countries: asked.countries.length ? asked.countries : home,
    workerTypes: asked.workerTypes.length || !profile.workerType ? asked.workerTypes : [profile.workerType],
  };
}
