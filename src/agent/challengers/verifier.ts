import * as z from 'zod';
import { fallBack } from '../fallbacks.ts';
import type { Conclusion, Inquiry } from '../inquiry.ts';
import { converse } from '../loop.ts';
import { CLOSING_TOOLS } from '../tools.ts';
import { decide } from '../turns.ts';
import { MAX_ROUNDS } from './findings.ts';

export const VERIFY_PROMPT =
  'You check a draft answer. Accept it if the quotations support it and it answers the whole question, or if it declines and more searching is unlikely to help. Otherwise give search keywords for what is missing.';

const verdictSchema = z.object({ accept: z.boolean(), missing: z.string() });

/** A retriever, a drafter, and a verifier that accepts the draft or says what is missing, for at most three rounds. */
export async function verifier(inquiry: Inquiry): Promise<Conclusion> {
  const { question, history } = inquiry.task;
  const missing: string[] = [];
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const passages = inquiry.retrieval.passages;
    const notes = missing.length ? `An earlier draft lacked: ${missing.join('; ')}` : undefined;
    const draft = await converse(inquiry, { role: 'model.draft', passages, notes, tools: CLOSING_TOOLS });
    if (draft.outcome !== 'answered' && draft.outcome !== 'not_covered') return draft;

    const quotations = draft.citations.map(({ quote }) => quote);
    const input = { earlier_turns: history, question, draft: draft.text, quotations, searched_for: missing };
    const verdict = await decide(inquiry, 'verify', { system: VERIFY_PROMPT, input, schema: verdictSchema });
    if (typeof verdict === 'string') return fallBack(inquiry, verdict);
    if (verdict.accept) return draft;
    if (round === MAX_ROUNDS || !inquiry.limits.spareTurns) break;

    missing.push(verdict.missing);
    inquiry.retrieval.search([{ text: verdict.missing, weight: 1 }]);
  }
  return fallBack(inquiry, 'capped');
}
