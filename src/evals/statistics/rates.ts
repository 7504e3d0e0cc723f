import { mean } from '../../support/lists.ts';

/** One case's trials. */
export interface Tally {
  passed: number;
  graded: number;
}

const Z_95 = 1.959964;
/** For a two-sided test at 5% with 80% power. */
const Z_POWER = 2.8;
/** With fewer cases moving, the sign-flip test cannot reach 5%. */
const FEWEST_SIGNIFICANT_CASES = 6;

export const rateOf = ({ passed, graded }: Tally): number => passed / graded;

/** The case is the unit: trials of one case are not independent evidence. The interval is Wilson's, at 95%. */
export function passRate(tallies: Tally[]) {
  const rates = tallies.map(rateOf);
  const rate = mean(rates);
  if (rate === null) return null;
  const n = rates.length;
  const centre = rate + Z_95 ** 2 / (2 * n);
  const spread = Z_95 * Math.sqrt((rate * (1 - rate)) / n + Z_95 ** 2 / (4 * n * n));
  const bound = (sign: number) => Math.min(1, Math.max(0, (centre + sign * spread) / (1 + Z_95 ** 2 / n)));
  const standardError = Math.sqrt((mean(rates.map((value) => (value - rate) ** 2)) ?? 0) / n);
  return { rate, standardError, interval: [bound(-1), bound(1)] as const };
}

/** The chance that k trials drawn without replacement all come from `some` of them. */
function allAmong(some: number, graded: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < Math.min(k, graded); drawn++) chance *= Math.max(0, some - drawn) / (graded - drawn);
  return chance;
}

/** At least one of k trials passes. */
export const passAtK = (tallies: Tally[], k: number): number | null =>
  mean(tallies.map(({ passed, graded }) => 1 - allAmong(graded - passed, graded, k)));

/** All k trials pass. */
export const passAllK = (tallies: Tally[], k: number): number | null =>
  mean(tallies.map(({ passed, graded }) => allAmong(passed, graded, k)));

/** The smallest change in the rate that the paired test can be expected to find, given how noisy these cases are. */
export function detectableChange(tallies: Tally[]): number | null {
  const noise = mean(
    tallies.map((tally) => (tally.graded > 1 ? (rateOf(tally) * (1 - rateOf(tally))) / (tally.graded - 1) : 0)),
  );
  if (noise === null || tallies.length < FEWEST_SIGNIFICANT_CASES) return null;
  return Math.max(FEWEST_SIGNIFICANT_CASES / tallies.length, Z_POWER * Math.sqrt((2 * noise) / tallies.length));
}
