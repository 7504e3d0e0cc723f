import { placesIn } from '../../policies/places.ts';
import { isStopWord, wordsOf } from '../../policies/search/terms.ts';
import { COMMON_WORKER_TYPES, workerType } from '../../policies/worker-types.ts';
import type { MessageToRead, Turn } from '../reading.ts';

const SHORT_QUESTION_WORDS = 3;

const CONTINUES = /^\W*(and|or|but|also|so|then|ok(ay)?|even|what (about|if)|how about|same|in|for)\b/i;
const POINTS_BACK = /\b(it|its|that|this|those|these|they|them|(?<!(is|are) )there|instead|too|same)\b/i;

export const asksBack = (turn: Turn | undefined): boolean => /[?？]$/.test(turn?.answer.trimEnd() ?? '');

const topicWordsIn = (text: string) => wordsOf(text).filter((word) => !isStopWord(word));

/** It names a place or a kind of worker, or nothing, and no topic: "and in Berlin?". */
export function hasNoTopic(text: string): boolean {
  const words = topicWordsIn(text).filter((word) => !COMMON_WORKER_TYPES.includes(workerType(word)));
  return words.length <= placesIn(text).flatMap(({ name }) => topicWordsIn(name)).length;
}

/** Whether a question makes sense only after the turn before it. */
function leansOn(question: string, previous: Turn | undefined): boolean {
  if (!previous) return false;
  const topicWords = topicWordsIn(question).length;
  return (
    hasNoTopic(question) ||
    ((asksBack(previous) || CONTINUES.test(question)) && topicWords <= 4) ||
    (POINTS_BACK.test(question) && topicWords <= 3)
  );
}

/** The question, then each earlier one that it leans on, newest first. */
export function threadOfThought({ question, history }: { question: string; history: Turn[] }): string[] {
  const previous = history.at(-1);
  if (!previous || !leansOn(question, previous)) return [question];
  return [question, ...threadOfThought({ question: previous.question, history: history.slice(0, -1) })];
}

/** People ask unrelated things one after another in a DM, and those should not carry each other along. */
export function followsOn({ text, earlier, inThread, afterPause }: MessageToRead): boolean {
  if (inThread) return true;
  return !afterPause && (leansOn(text, earlier.at(-1)) || text.split(' ').length <= SHORT_QUESTION_WORDS);
}
