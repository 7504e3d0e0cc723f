import * as z from 'zod';
import { withoutMarkers } from '../../agent/types.ts';
import type { Claude } from '../../claude/client.ts';
import { choice, readStructured, structuredRequest } from '../../claude/structured.ts';
import { fingerprint } from '../../support/ids.ts';
import type { RubricVerdict } from '../types.ts';

const PROMPT =
  "You grade a policy assistant's answer against a rubric. Pass it only if it meets every point of the rubric; ignore style and length. Where passages are given, they are the policy. Give a one-sentence explanation, then the verdict.";

const verdictSchema = z.object({ explanation: z.string(), verdict: choice(['pass', 'fail']) });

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

export function createJudge(claude: Claude, model: string): Judge {
  const version = `${model} ${fingerprint(PROMPT).slice(0, 7)}`;
  return {
    version,
    async rule(item) {
      const input = { ...item, answer: withoutMarkers(item.answer) };
      const request = structuredRequest(model, { system: PROMPT, input, schema: verdictSchema });
      for (let attempt = 1; ; attempt++) {
        const reply = await claude.call(request, { timeoutMs: 60_000 });
        if (!reply.ok) return `the judge could not be reached (${reply.detail})`;
        const ruling = readStructured(reply.message, verdictSchema);
        if (ruling)
          return { judge: version, pass: ruling.verdict === 'pass', explanation: ruling.explanation, cost: reply.cost };
        if (attempt === 2) return 'the judge gave no verdict';
      }
    },
  };
}
