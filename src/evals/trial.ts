import { answerQuestion, problemWithQuestion } from '../conversations/answer.ts';
import type { Bot } from '../conversations/bot.ts';
import type { FullRun } from '../runs/run.ts';
import { messageOf } from '../support/errors.ts';
import { unique } from '../support/lists.ts';
import { handoffsIn, turnsIn } from '../traces/span.ts';
import type { Case } from './cases/schema.ts';
import type { Judge } from './grading/judge.ts';
import { gradeTrial } from './regrade.ts';
import type { CaseRun, Observation, Trial } from './types.ts';

const NOTHING_SEEN = {
  stop: 'self',
  cited: [],
  retrieved: [],
  audiences: [],
  calls: 0,
  steps: 0,
  handoffs: 0,
  searches: 0,
  fruitlessSearches: 0,
  rejectedDrafts: 0,
  tokens: 0,
  cost: 0,
  ms: 0,
} satisfies Partial<Observation>;

function observe(item: Case, run: FullRun): Observation {
  const searches = run.spans.filter(({ tool, outcome }) => tool === 'search_docs' && outcome !== 'limit');
  const supports = ({ doc }: { doc: string }) => !item.must_cite.length || item.must_cite.includes(doc);
  return {
    runId: run.id,
    outcome: run.outcome,
    stop: run.stop,
    text: run.text.answer.text,
    cited: unique(run.text.answer.citations.map(({ doc }) => doc)),
    retrieved: unique(run.spans.flatMap(({ detail }) => detail?.hits ?? []).map(({ doc }) => doc)),
    audiences: run.audiences,
    calls: run.calls,
    steps: turnsIn(run.spans).length,
    handoffs: handoffsIn(run.spans),
    searches: searches.length,
    fruitlessSearches: searches.filter(({ detail }) => !detail?.hits?.some(supports)).length,
    rejectedDrafts: run.spans.filter(({ tool, outcome }) => tool === 'check.answer' && outcome === 'failed').length,
    tokens: run.tokens_in + run.tokens_out,
    cost: run.cost,
    ms: run.duration_ms,
  };
}

export interface TrialSetting {
  /** The bot for a case. Benchmarks give each case its own documents. */
  botFor(item: Case): Bot;
  judge?: Judge;
  day: string;
}

/** A string is an error that is not the build's fault. */
async function askCase(
  { case: item, audiences }: CaseRun,
  { botFor, day }: TrialSetting,
): Promise<Observation | string> {
  const problem = problemWithQuestion(item.q);
  if (problem) return { ...NOTHING_SEEN, outcome: 'validation_error', text: problem };
  try {
    const run = await answerQuestion(botFor(item), {
      question: item.q,
      source: 'eval',
      access: { audiences: item.audience },
      profile: { country: item.country, workerType: item.worker_type },
      history: item.history,
      audiences,
      documents: item.must_cite,
      on: item.on ?? day,
    });
    const { failure } = run.text.answer;
    if (failure !== 'outage' && failure !== 'budget') return observe(item, run);
    return `the model could not be used: ${run.spans.findLast(({ outcome }) => outcome === 'failed')?.detail?.note}`;
  } catch (error) {
    return `the trial threw: ${messageOf(error)}`;
  }
}

/** One fresh answer, graded. An error gets one more try. */
export async function runTrial(item: CaseRun, number: number, setting: TrialSetting): Promise<Trial> {
  const first = await askCase(item, setting);
  const seen = typeof first === 'string' ? await askCase(item, setting) : first;
  return typeof seen === 'string'
    ? { number, status: 'error', reasons: [seen] }
    : gradeTrial(item, { number, seen }, setting.judge);
}
