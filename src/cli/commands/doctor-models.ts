import { openInquiry } from '../../agent/inquiry.ts';
import { openingRequest } from '../../agent/prompt.ts';
import { Sources } from '../../agent/sources.ts';
import { ALL_TOOLS } from '../../agent/tools.ts';
import { hasPrice } from '../../claude/prices.ts';
import { recordCalls } from '../../conversations/answer.ts';
import { type Bot, today } from '../../conversations/bot.ts';
import { JUDGE_PROMPT, verdictSchema } from '../../evals/grading/judge.ts';
import type { Passage } from '../../policies/types.ts';
import { unique } from '../../support/lists.ts';
import { type ModelCall, type ModelResult, Trace } from '../../traces/trace.ts';
import { formSchema, READING_PROMPT } from '../../understanding/by-model.ts';
import { ASKED_DIRECTLY } from '../../understanding/reading.ts';
import { readByRules } from '../../understanding/rules/read.ts';
import type { Project } from '../project.ts';
import { type Finding, ok, problem, warning } from './doctor-findings.ts';

const TIMEOUT_MS = 30_000;

const QUESTION = 'When does the office open?';
const PASSAGE: Passage = {
  id: 1,
  section: 'Hours',
  text: 'The office opens at 9:00.',
  links: [],
  document: {
    id: 'OFFICE',
    path: 'office.md',
    title: 'Office',
    hash: '',
    content: '',
    workerTypes: [],
    countries: [],
    audience: [],
    supersedes: [],
  },
};

/** One kind of request, with the bot's own prompt, schema and tools, but with no policy and nobody's words. */
interface Probe {
  setting: 'small_model' | 'model' | 'judge_model';
  job: string;
  send(trace: Trace, call: ModelCall, bot: Bot): Promise<ModelResult<unknown>>;
}

function sendQuestion(trace: Trace, call: ModelCall, bot: Bot) {
  const shelf = bot.library.shelf({ audiences: [], onlyDocuments: [] }, today(bot));
  const reading = readByRules({ ...ASKED_DIRECTLY, text: QUESTION, earlier: [] }, shelf.workerTypes);
  const task = { question: QUESTION, history: [], profile: {}, inChannel: false, shelf };
  const inquiry = openInquiry(task, reading, { ...bot.config, instructions: undefined }, trace);
  const brief = { role: call.tool, passages: [PASSAGE], tools: ALL_TOOLS };
  const request = openingRequest(inquiry, brief, new Sources().present(brief.passages));
  return trace.callModel(call, { ...request, max_tokens: 1000 }, (value) => ({ value }));
}

const PROBES: Probe[] = [
  {
    setting: 'small_model',
    job: 'read a message',
    send: (trace, call) =>
      trace.fillIn(call, {
        system: READING_PROMPT,
        input: { titles: PASSAGE.document.title, aimed_at_bot: true, message: QUESTION },
        schema: formSchema,
      }),
  },
  { setting: 'model', job: 'answer a question', send: sendQuestion },
  {
    setting: 'judge_model',
    job: 'judge an answer',
    send: (trace, call) =>
      trace.fillIn(call, {
        system: JUDGE_PROMPT,
        input: { question: QUESTION, answer: PASSAGE.text, rubric: 'It gives a time.' },
        schema: verdictSchema,
      }),
  },
];

function findingFor({ setting, job }: Probe, model: string, result: ModelResult<unknown>): Finding {
  if (result.ok) return ok(`${model} can ${job}.`);
  const failed = `The model ${model} could not ${job} (${result.detail}).`;
  switch (result.failure) {
    case 'account':
      return problem(`Anthropic refused the account (${result.detail}). ${result.remedy}`);
    case 'rejected':
      return problem(`${failed} Check ${setting} in policybot.yml.`);
    case 'budget':
      return warning(`${model} was not tried: today's spending has reached limits.daily_usd in policybot.yml.`);
    case 'unusable':
      return warning(`${failed} If that happens again, choose another ${setting} in policybot.yml.`);
    case 'timeout':
    case 'unavailable':
      // Employees still get written answers while either of the other two is down.
      return (setting === 'model' ? problem : warning)(
        `${failed} Try again, then check the network, HTTPS_PROXY and ANTHROPIC_BASE_URL.`,
      );
  }
}

/** Looking a model up proves little: credit, limits and what a model supports show only in a real request. */
export async function* checkModels({ bot, settings }: Project): AsyncGenerator<Finding, void, void> {
  const { claude } = bot.config;
  if (!claude)
    return yield warning(
      'There is no ANTHROPIC_API_KEY, so the bot will quote the policies instead of writing answers. Add one to .env.',
    );
  const trace = new Trace();
  const working: string[] = [];
  try {
    for (const probe of PROBES) {
      const model = settings[probe.setting];
      const options = { timeoutMs: TIMEOUT_MS, retries: 1, holdsNobodysText: true };
      const result = await probe.send(trace, { claude, model, kind: 'task', tool: 'model.check', ...options }, bot);
      yield findingFor(probe, model, result);
      if (result.ok) working.push(model);
      else if (result.failure === 'account') return;
    }
  } finally {
    recordCalls(bot, 'cli', trace);
  }
  for (const model of unique(working)) {
    const found = await claude.describeModel(model);
    if (found.ok && found.retiresAt)
      yield warning(`${model} retires on ${found.retiresAt.slice(0, 10)}. Choose another in policybot.yml.`);
    if (!hasPrice(model, settings.prices))
      yield warning(`${model} has no known price, so it counts as the dearest. Add it under prices in policybot.yml.`);
  }
}
