import { fingerprint } from '../support/ids.ts';
import { once } from '../support/lists.ts';
import type { Trace } from '../traces/trace.ts';
import { READING_PROMPT } from '../understanding/by-model.ts';
import { adaptive, COORDINATE_PROMPT } from './challengers/adaptive.ts';
import { PLAN_PROMPT, parallel, pipeline } from './challengers/plan.ts';
import { VERIFY_PROMPT, verifier } from './challengers/verifier.ts';
import { SECOND_READ_PROMPT } from './checks/second-read.ts';
import { conductHelp, crisisHelp, stillHere, withHelpLine } from './help.ts';
import type { Conclusion, Inquiry } from './inquiry.ts';
import { PHRASE_NAMES } from './languages/phrases.ts';
import { translateMissing } from './languages/translate.ts';
import { loop } from './loop.ts';
import { SYSTEM_PROMPT } from './prompt.ts';
import { quote } from './quote/quote.ts';
import { smallTalk } from './small-talk.ts';
import { ALL_TOOLS } from './tools.ts';
import type { AgentConfig } from './types.ts';

const AGENTS = { loop, quote, pipeline, parallel, adaptive, verifier };

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

export const usesModel = (agent: string): boolean => agent !== 'quote';

const OWN_PROMPTS: Partial<Record<AgentName, string>> = {
  pipeline: PLAN_PROMPT,
  parallel: PLAN_PROMPT,
  adaptive: COORDINATE_PROMPT,
  verifier: VERIFY_PROMPT,
};

const fixedPrompts = once(() =>
  fingerprint(
    JSON.stringify([SYSTEM_PROMPT, READING_PROMPT, SECOND_READ_PROMPT, ALL_TOOLS.map(({ definition }) => definition)]),
  ),
);

/** Changes with anything that the model is told, or allowed to do. */
export function promptVersion(agent: AgentName, { instructions, effort, limits, smallModel }: AgentConfig): string {
  if (!usesModel(agent)) return 'none';
  return fingerprint(JSON.stringify([fixedPrompts(), OWN_PROMPTS[agent], instructions, effort, limits, smallModel]));
}

/** For a language whose phrases do not ship. Someone in a crisis waits only for the few that they need. */
async function learnLanguage({ reading, phrases, config: { claude, smallModel }, trace }: Inquiry): Promise<void> {
  const wanted = PHRASE_NAMES.filter((name) => reading.concern !== 'crisis' || /^(crisis|alsoInDm|hrTeam)/.test(name));
  if (claude && reading.by === 'model') await translateMissing(phrases, wanted, { claude, model: smallModel, trace });
}

function answerWith(agent: AgentName, inquiry: Inquiry): Promise<Conclusion> {
  inquiry.retrieval.firstSearch();
  return AGENTS[agent](inquiry);
}

async function answerDisclosure(agent: AgentName, inquiry: Inquiry): Promise<Conclusion> {
  const { question, by } = inquiry.reading;
  if (!question) return conductHelp(inquiry);
  // What the rules recognised as a disclosure is sent to no model.
  const answer = await answerWith(by === 'model' ? agent : 'quote', inquiry);
  if (answer.concern) return answer;
  const isWorthSaying = answer.citations.length > 0 || by === 'model';
  return conductHelp(inquiry, isWorthSaying ? answer : undefined);
}

const wasRefusedReading = ({ spans }: Trace) =>
  spans.some(({ kind, detail }) => kind === 'reading' && detail?.note === 'refusal');

async function replyTo(agent: AgentName, inquiry: Inquiry): Promise<Conclusion> {
  const { concern, intent } = inquiry.reading;
  if (concern === 'crisis') return crisisHelp(inquiry);
  if (concern === 'conduct') return answerDisclosure(agent, inquiry);
  if (inquiry.task.afterCrisis && intent !== 'question') return stillHere(inquiry);
  // A correction comes this far only when it asks something too, or there is no answer that it could flag.
  if (intent !== 'question' && intent !== 'correction') return smallTalk(inquiry);
  const answer = await answerWith(agent, inquiry);
  // No model would read it. At work, the likeliest cause is talk of harm.
  return answer.failure === 'refusal' && wasRefusedReading(inquiry.trace) ? crisisHelp(inquiry) : answer;
}

/** The reply to a message that has been read: help before all else, then an answer or a few friendly words. */
export async function runAgent(agent: AgentName, inquiry: Inquiry): Promise<Conclusion> {
  await learnLanguage(inquiry);
  return withHelpLine(inquiry, await replyTo(agent, inquiry));
}
