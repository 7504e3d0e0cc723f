import type { Answer } from '../agent/types.ts';
import type { RunText } from '../runs/run.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';

/** From part of an owner's name, or `default`, to the channel or person who takes their questions. */
export type Owners = Record<string, string>;

/** Who takes an owner's questions in Slack. A sensitive one never goes to the catch-all. */
export function routeTo(
  { owner, outcome }: Pick<Answer, 'owner'> & Partial<Answer>,
  owners: Owners,
): string | undefined {
  const named = Object.entries(owners).find(
    ([name]) => name !== 'default' && owner.toLowerCase().includes(name.toLowerCase()),
  );
  const ownId = /\b[UWCG](?=[A-Z]*\d)[A-Z0-9]{6,}\b/.exec(owner)?.[0];
  return named?.[1] ?? ownId ?? (outcome === 'handed_over' ? undefined : owners.default);
}

/** What "Ask a person" offers to send: the question with those that it leans on, or the one before "a human, please". */
export const messageForOwner = (run: RunText): string =>
  run.answer.outcome === 'no_question'
    ? (run.history.at(-1)?.question ?? '')
    : threadOfThought(run).reverse().join('\n');
