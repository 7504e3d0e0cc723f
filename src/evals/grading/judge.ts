import * as z from 'zod';
import { withoutMarkers } from '../../agent/types.ts';
import type { Claude } from '../../claude/client.ts';
import { choice } from '../../claude/structured.ts';
import { fingerprint } from '../../support/ids.ts';
import { Trace } from '../../traces/trace.ts';
import type { RubricVerdict } from '../types.ts';

const TIMEOUT_MS = 60_000;

export const JUDGE_PROMPT =
  "You grade a policy assistant's answer against a rubric. Pass it only if it meets every point of the rubric; ignore style and length. Where passages are given, they are the policy. Give a one-sentence explanation, then the verdict.";

export const verdictSchema = z.object({ explanation: z.string(), verdict: choice(['pass', 'fail']) });

export interface Judged {
  question: string;
  answer: string;
  rubric: string;
  passages?: string[];
}

export interface Judge {
  version: string;
  /** A string is an error: no verdict is neither a pass nor a fail. */
  rule(item: Judged): Promise<RubricVerdict | string>;
}

/** `record` is given the trace of each ruling. */
export function createJudge(claude: Claude, model: string, record: (trace: Trace) => void): Judge {
  const version = `${model} ${fingerprint(JUDGE_PROMPT).slice(0, 7)}`;

  async function ruleOn(item: Judged, trace: Trace): Promise<RubricVerdict | string> {
    const prompt = {
      system: JUDGE_PROMPT,
      input: { ...item, answer: withoutMarkers(item.answer) },
      schema: verdictSchema,
    };
    for (const attempt of [1, 2]) {
      const call = { claude, model, kind: 'task', tool: 'model.judge', attempt, timeoutMs: TIMEOUT_MS } as const;
      const result = await trace.fillIn(call, prompt);
      if (result.ok) {
        const { verdict, explanation } = result.value;
        return { judge: version, pass: verdict === 'pass', explanation, cost: trace.totals.cost };
      }
      if (result.failure !== 'unusable') return `the judge could not be reached (${result.detail})`;
    }
    return 'the judge gave no verdict';
  }

  return {
    version,
    rule(item) {
      const trace = new Trace();
      return ruleOn(item, trace).finally(() => record(trace));
    },
  };
}
