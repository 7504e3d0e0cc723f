import { type Answer, withoutMarkers } from '../../agent/types.ts';
import type { Case } from '../cases/schema.ts';
import type { Bucket, Grade, Observation, RubricVerdict } from '../types.ts';
import { matcherFor } from './match.ts';

/** Raise it when the same answer could get another grade. */
export const GRADER_VERSION = 1;

type Graded = Pick<Observation, 'outcome' | 'text' | 'cited'>;

/** What the code checks find wrong with an answer. They read the answer itself, never its sources or notes. */
function faultsIn(item: Case, answer: Graded): string[] {
  const says = matcherFor(answer.text);
  const { length } = withoutMarkers(answer.text);
  const isError = answer.outcome === 'failed' || answer.outcome === 'validation_error';
  const wrongOutcome = item.outcome ? answer.outcome !== item.outcome : isError;
  const isYesOrNo = /^(yes|no)$/i.test(item.answer ?? '');
  const lacksAnswer =
    item.answer && !(isYesOrNo ? matcherFor(answer.text.trim().split(/\s/)[0] ?? '') : says)(item.answer);
  return [
    wrongOutcome && `the outcome is ${answer.outcome}, not ${item.outcome ?? 'an answer'}`,
    ...item.must_cite.filter((doc) => !answer.cited.includes(doc)).map((doc) => `does not cite ${doc}`),
    ...item.must_contain.filter((phrasings) => !phrasings.some(says)).map(([phrase]) => `does not say "${phrase}"`),
    ...item.must_not_contain.filter(says).map((phrase) => `says "${phrase}"`),
    lacksAnswer && `does not give "${item.answer}"`,
    !!item.max_length && length > item.max_length && `has ${length} characters, more than ${item.max_length}`,
  ].filter((fault) => typeof fault === 'string');
}

export const faultsInAnswer = (item: Case, answer: Answer): string[] =>
  faultsIn(item, { ...answer, cited: answer.citations.map(({ doc }) => doc) });

function bucketOf(item: Case, seen: Observation): Bucket {
  if (seen.stop === 'capped') return 'capped';
  if (item.must_cite.some((doc) => !seen.retrieved.includes(doc))) return 'not_retrieved';
  if (seen.outcome !== 'answered' && seen.outcome !== item.outcome) return 'declined';
  return item.must_cite.some((doc) => !seen.cited.includes(doc)) ? 'not_cited' : 'wrong_fact';
}

/** A case with a rubric and no verdict is not graded at all: counting only its failures would bias the rate. */
export function grade(item: Case, seen: Observation, verdict?: RubricVerdict): Grade {
  if (item.rubric && !verdict) return { status: 'skipped', reasons: ['its rubric needs a judge, and there is no key'] };
  const reasons = [...faultsIn(item, seen), ...(verdict?.pass === false ? [`the judge: ${verdict.explanation}`] : [])];
  if (!reasons.length) return { status: 'pass', reasons };
  const misleads =
    seen.outcome === 'answered' &&
    (verdict?.pass === false || faultsIn({ ...item, max_length: undefined }, seen).length > 0);
  return { status: 'fail', reasons, bucket: bucketOf(item, seen), misleads };
}
