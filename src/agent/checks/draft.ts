import { appliesTo } from '../../policies/scope.ts';
import { splitSentences } from '../../policies/sentences.ts';
import { unique } from '../../support/lists.ts';
import type { EndSpan } from '../../traces/trace.ts';
import { type Evidence, ownerOf, supportedBy } from '../citations.ts';
import { fallBack } from '../fallbacks.ts';
import type { Conclusion, Inquiry, Step } from '../inquiry.ts';
import { notCovered } from '../quote/quote.ts';
import type { DraftAnswer } from '../sources.ts';
import { checkByCode, type Findings } from './answer.ts';
import { readAgain, type SecondRead } from './second-read.ts';

/** These stand beside the second read's own flags, and only add to them. */
const SAYS_NOT_COVERED =
  /^\W{0,5}(?:(?:unfortunately|sorry|i'm afraid),? )?(?:(?:the|our|these) (?:[\w-]+ ){0,3}(?:polic(?:y|ies)|documents?|handbook|guidebook) (?:(?:does|do)(?: not|n['’]t) (?:[a-z]+ly )?(?:say|mention|address|(?:specify|state) (?:whether|if|anything))|(?:is|are) silent|says? nothing)|i (?:could not|couldn['’]t|can['’]t|cannot) find)\b/i;
const SAYS_THEY_DISAGREE =
  /\b(?:documents?|policies|sources|they|these|two) (?:[a-z]+ ){0,2}(?:disagree|conflict|contradict|are inconsistent)/i;

function saysNotCovered({ text }: DraftAnswer): boolean {
  const [opening = ''] = splitSentences(text);
  // "It doesn't mention Paris, so the general cap applies" is an answer.
  return SAYS_NOT_COVERED.test(opening) && !/\bby name\b|[,;] (so|therefore)\b.{0,200}\bappl(y|ies)\b/i.test(opening);
}

/** The places among the citations of two passages that the answer says disagree, if they are for the same people. */
function disagreementIn({ text, evidence }: DraftAnswer, read?: SecondRead): number[] | undefined {
  const named = unique(read?.disagreeing ?? []).flatMap((number) => evidence[number - 1] ?? []);
  const [first, ...rest] = named.length > 1 || !SAYS_THEY_DISAGREE.test(text) ? named : evidence;
  const isRival = ({ passage }: Evidence) => !!first && appliesTo(first.passage.document, passage.document);
  const second =
    rest.find((other) => isRival(other) && other.passage.document !== first?.passage.document) ?? rest.find(isRival);
  return first && second && [evidence.indexOf(first), evidence.indexOf(second)];
}

function answerFrom(inquiry: Inquiry, draft: DraftAnswer, { subject }: Findings, read?: SecondRead): Conclusion {
  const outcome = read?.says_not_covered || saysNotCovered(draft) ? 'not_covered' : 'answered';
  const answer: Conclusion = { outcome, text: draft.text, subject, ...supportedBy(inquiry, draft.evidence, subject) };
  const disagreement = disagreementIn(draft, read);
  if (!disagreement) return answer;
  const passages = disagreement.flatMap((place) => draft.evidence[place]?.passage ?? []);
  const note = inquiry.phrases.say('disagree', {
    documents: unique(passages.map(({ document }) => document.title)).join(' · '),
    owner: unique(passages.map((passage) => ownerOf(inquiry, passage))).join(' / '),
  });
  return { ...answer, outcome: 'answered', disagreement, notes: [note, ...answer.notes] };
}

function retry(problems: string[]): Step {
  const list = problems.map((problem) => `- ${problem}`).join('\n');
  const feedback = `Your answer failed these checks and was not shown. Write it again in full, without mentioning this.\n${list}`;
  return { check: 'answer', passed: false, feedback };
}

/** Code stops what is plainly wrong, and then a model checks the meaning of what is to be shown. Both feed the one retry. */
export async function checkDraft(
  inquiry: Inquiry,
  draft: DraftAnswer,
  { attempt, isShown }: { attempt: number; isShown: boolean },
): Promise<Step> {
  // With nothing cited there is nothing to show, so our own words say it.
  if (!draft.evidence.length && saysNotCovered(draft)) return { answer: notCovered(inquiry) };
  const record = (end: EndSpan, problems: string[]) =>
    end(problems.length ? 'failed' : 'ok', { attempt, detail: { note: problems.join(' ') || undefined } });

  const end = inquiry.trace.begin('check', 'check.answer');
  const findings = checkByCode(inquiry, draft);
  record(end, findings.problems);
  if (findings.problems.length) return retry(findings.problems);
  if (!isShown) return { answer: answerFrom(inquiry, draft, findings) };

  const read = await readAgain(inquiry, draft, findings);
  if (typeof read === 'string') return { answer: fallBack(inquiry, read) };
  record(inquiry.trace.begin('check', 'check.meaning'), read.problems);
  return read.problems.length ? retry(read.problems) : { answer: answerFrom(inquiry, draft, findings, read) };
}
