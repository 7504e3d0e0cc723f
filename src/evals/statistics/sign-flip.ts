import { sum } from '../../support/lists.ts';
import { rateOf, type Tally } from './rates.ts';

/** Exact for any mix of up to seven trials, and for equal counts up to this. Finer differences are rounded. */
const FINEST_GRID = 420;

const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : a);

/**
 * The exact two-sided p-value for paired cases: how often flipping the signs of their differences at random
 * gives a total as far from zero. Where every case is all-pass or all-fail, this is McNemar's exact test.
 */
export function signFlipP(pairs: readonly (readonly [Tally, Tally])[]): number {
  const grid = pairs.flat().reduce((lcm, { graded }) => Math.min(FINEST_GRID, (lcm * graded) / gcd(lcm, graded)), 1);
  const differences = pairs
    .map(([before, after]) => Math.round((rateOf(after) - rateOf(before)) * grid))
    .filter(Boolean);
  const unit = differences.reduce((common, difference) => gcd(common, Math.abs(difference)), 0);
  const sizes = differences.map((difference) => Math.abs(difference) / unit);
  // The total of the rarer sign. By symmetry, p is twice the chance of a total as small.
  const smaller = (sum(sizes) - Math.abs(sum(differences) / (unit || 1))) / 2;
  const chances = new Float64Array(smaller + 1);
  chances[0] = 1;
  for (const size of sizes) {
    for (let total = smaller; total >= 0; total--) {
      chances[total] = ((chances[total] ?? 0) + (total >= size ? (chances[total - size] ?? 0) : 0)) / 2;
    }
  }
  return Math.min(1, 2 * sum([...chances]));
}
