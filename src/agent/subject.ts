import { placesIn } from '../policies/places.ts';
import { isStopWord, wordsOf } from '../policies/search/terms.ts';
import type { Subject } from '../policies/types.ts';
import { namesOfWorkerType } from '../policies/worker-types.ts';
import { unique } from '../support/lists.ts';
import { escapeRegExp, wordingKey } from '../support/text.ts';
import type { Task, Turn } from './types.ts';

const TRAVEL =
  /\b(travel\w*|trips?|hotels?|fl(y|ying|ights?)|visit\w*|conferences?|per diem|abroad|overseas|relocat\w+|mov(e|ing) to|(work|working) (remotely )?from|going to)\b/i;
const HOME =
  /\b(based|live|living|employed|located|hired|i m|im|am|employees?|staff|contractors?) (in |from )?(the )?_|_ (based|employees?|staff|contractors?|interns?|contract)\b/;
const NOT_A_PLACE =
  /\b(learn\w*|speak\w*|study\w*|translat\w+( \w+)?) _|_ (lessons?|class(es)?|courses?|language|food|restaurants?|clients?|customers?|suppliers?|citizens?\w*|passport|dollars?)\b/;

const CONTINUES = /^\W*(and|or|but|also|so|then|ok(ay)?|even|what (about|if)|how about|same|in|for)\b/i;
const POINTS_BACK = /\b(it|its|that|this|those|these|they|them|(?<!(is|are) )there|instead|too|same)\b/i;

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

function workerTypesIn(question: string, knownTypes: string[]): string[] {
  const text = wordingKey(question);
  return unique([...knownTypes, 'contractor', 'intern']).filter((type) => {
    const name = `(?:${namesOfWorkerType(type).map(escapeRegExp).join('|')})`;
    const stated = text.replace(
      new RegExp(`\\b(not|non|unlike|hire|hiring|engage|pay|refer) (an? )?${name}s?\\b`, 'g'),
      '',
    );
    // "Employee" is also half of many names, such as "employee discount", which say nothing about who asks.
    const asPerson = `\\b(employees\\b|(an?|my|our|permanent|time) (\\w+ )?${name}(?=$| (in|on|who|and|or|can|get|take|have|has|is|i|do|how|what|carry|need|claim|with|based)\\b)|for staff\\b)`;
    return new RegExp(type === 'employee' ? asPerson : `\\b${name}s?\\b`).test(stated);
  });
}

/** Whom the asker's own words are about. The newest mention wins, so "and in Berlin?" replaces London. */
export function subjectAskedAbout(task: Task): Subject {
  const questions = threadOfThought(task);
  const newest = <T>(find: (question: string) => T[]) => questions.map(find).find((found) => found.length) ?? [];
  const places = newest((question) => placesIn(question).filter(({ context }) => !NOT_A_PLACE.test(context)));
  const travelling = questions.some((question) => TRAVEL.test(question));
  const countries = (home: boolean) =>
    unique(places.filter(({ context }) => (!travelling || HOME.test(context)) === home).map(({ country }) => country));
  return {
    countries: countries(true),
    destinations: countries(false),
    workerTypes: newest((question) => workerTypesIn(question, task.shelf.workerTypes)),
  };
}

/** The question comes first, since a manager may ask about a contractor. The profile fills what it leaves open. */
export function withProfile(asked: Subject, { profile }: Task): Subject {
  const home = profile.country ? [profile.country, ...(asked.destinations ?? [])] : [];
  return {
    ...asked,
    countries: asked.countries.length ? asked.countries : home,
    workerTypes: asked.workerTypes.length || !profile.workerType ? asked.workerTypes : [profile.workerType],
  };
}
