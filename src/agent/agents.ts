import { fingerprint } from '../support/ids.ts';
import { adaptive, COORDINATE_PROMPT } from './challengers/adaptive.ts';
import { PLAN_PROMPT, parallel, pipeline } from './challengers/plan.ts';
import { VERIFY_PROMPT, verifier } from './challengers/verifier.ts';
import { EXPANSION_PROMPT, expandQuery, plainQuery } from './expand.ts';
import { handOver } from './fallbacks.ts';
import { Inquiry } from './inquiry.ts';
import { loop } from './loop.ts';
import { SYSTEM_PROMPT } from './prompt.ts';
import { quote } from './quote/quote.ts';
import { isSensitive } from './sensitive.ts';
import { ALL_TOOLS } from './tools.ts';
import type { AgentConfig, Answer, Task } from './types.ts';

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

/** Changes with anything that the model is told, or allowed to do. */
export function promptVersion(agent: AgentName, { instructions, effort, limits, smallModel }: AgentConfig): string {
  if (!usesModel(agent)) return 'none';
  const tools = ALL_TOOLS.map(({ definition }) => definition);
  return fingerprint(
    JSON.stringify([
      SYSTEM_PROMPT,
      EXPANSION_PROMPT,
      OWN_PROMPTS[agent],
      tools,
      instructions,
      effort,
      limits,
      smallModel,
    ]),
  );
}

/** Searches before any agent's first turn, with the small model's help if asked. True if that model found the question sensitive. */
export async function searchFirst(inquiry: Inquiry, expand: boolean): Promise<boolean> {
  const { parts, sensitive } = expand
    ? await expandQuery(inquiry)
    : { parts: plainQuery(inquiry.task), sensitive: false };
  inquiry.opening = inquiry.search(parts) ?? inquiry.opening;
  return sensitive;
}

export async function runAgent(
  agent: AgentName,
  task: Task,
  config: AgentConfig,
): Promise<{ answer: Answer; inquiry: Inquiry }> {
  const inquiry = new Inquiry(task, config);
  const sensitive = isSensitive(task.question) || (await searchFirst(inquiry, usesModel(agent)));
  return { answer: sensitive ? handOver(inquiry) : await AGENTS[agent](inquiry), inquiry };
}
