import { share, sum, unique } from '../../support/lists.ts';

/** How often two raters agree, and Cohen's kappa. Kappa is null when chance alone would make them agree. */
export function agreementOf(pairs: readonly (readonly [string, string])[]) {
  const agreement = share(pairs, ([a, b]) => a === b);
  const shareOf = (rater: 0 | 1, label: string) => share(pairs, (pair) => pair[rater] === label) ?? 0;
  const chance = sum(unique(pairs.flat()).map((label) => shareOf(0, label) * shareOf(1, label)));
  return {
    pairs: pairs.length,
    agreement,
    kappa: agreement === null || chance === 1 ? null : (agreement - chance) / (1 - chance),
  };
}
