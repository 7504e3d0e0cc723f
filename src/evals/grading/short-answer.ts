import { withoutMarkers } from '../../agent/types.ts';
import { groupBy } from '../../support/lists.ts';

/** HotpotQA's normalisation: lower case, no ASCII punctuation, no articles. */
const normaliseAnswer = (text: string): string =>
  withoutMarkers(text)
    .toLowerCase()
    .replace(/[!-/:-@[-`{-~]/g, '')
    .replace(/(?<![\p{L}\p{N}])(a|an|the)(?![\p{L}\p{N}])/gu, ' ')
    .replace(/\s+/g, ' ')
    .trim();

export function scoreShortAnswer(given: string, expected: string): { exact: number; f1: number } {
  const [ours, gold] = [normaliseAnswer(given), normaliseAnswer(expected)];
  const exact = Number(ours === gold);
  // HotpotQA gives a yes or a no no partial credit.
  if (!exact && [ours, gold].some((text) => ['yes', 'no', 'noanswer'].includes(text))) return { exact, f1: 0 };
  const [tokens, wanted] = [ours, gold].map((text) => text.split(' ').filter(Boolean)) as [string[], string[]];
  const total = tokens.length + wanted.length;
  const unmatched = groupBy(wanted, (token) => token);
  const shared = tokens.filter((token) => unmatched.get(token)?.pop());
  return { exact, f1: total && (2 * shared.length) / total };
}
