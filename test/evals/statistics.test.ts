import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from '../../src/evals/compare.ts';
import { matcherFor } from '../../src/evals/grading/match.ts';
import { scoreShortAnswer } from '../../src/evals/grading/short-answer.ts';
import { agreementOf } from '../../src/evals/statistics/agreement.ts';
import { passAllK, passAtK, passRate, type Tally } from '../../src/evals/statistics/rates.ts';
import { signFlipP } from '../../src/evals/statistics/sign-flip.ts';
import { whatRetriesBuy } from '../../src/runs/step-rates.ts';
import { runOf, simulate } from './simulation.ts';

const tally = fc
  .integer({ min: 1, max: 7 })
  .chain((graded) => fc.record({ graded: fc.constant(graded), passed: fc.integer({ min: 0, max: graded }) }));
const subsets = (size: number) =>
  Array.from({ length: 2 ** size }, (_, bits) => Array.from({ length: size }, (_, index) => !!((bits >> index) & 1)));
const rate = ({ passed, graded }: Tally) => passed / graded;

test('the sign-flip test agrees with flipping every sign', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(tally, tally), { maxLength: 9 }), (pairs) => {
      const differences = pairs.map(([before, after]) => rate(after) - rate(before));
      const totals = subsets(pairs.length).map((flips) =>
        Math.abs(differences.reduce((sum, value, index) => sum + (flips[index] ? -value : value), 0)),
      );
      expect(signFlipP(pairs)).toBeCloseTo(
        totals.filter((total) => total >= totals[0]! - 1e-9).length / totals.length,
        10,
      );
    }),
    { seed: 4, numRuns: 300 },
  );
});

test('pass@k and pass^k agree with drawing every k trials', () => {
  fc.assert(
    fc.property(tally, fc.integer({ min: 1, max: 7 }), (counts, k) => {
      const draws = subsets(counts.graded).filter(
        (drawn) => drawn.filter(Boolean).length === Math.min(k, counts.graded),
      );
      const passes = draws.map((drawn) => drawn.slice(0, counts.passed).filter(Boolean).length);
      expect(passAtK([counts], k)).toBeCloseTo(passes.filter(Boolean).length / draws.length, 10);
      expect(passAllK([counts], k)).toBeCloseTo(
        passes.filter((n) => n === Math.min(k, counts.graded)).length / draws.length,
        10,
      );
    }),
    { seed: 5 },
  );
});

test('36 of 40 has a standard error of 4.7 points', () => {
  const result = passRate(Array.from({ length: 40 }, (_, index) => ({ passed: index < 36 ? 3 : 0, graded: 3 })))!;
  expect([result.rate, result.standardError, ...result.interval].map((value) => (value * 100).toFixed(1))).toEqual([
    '90.0',
    '4.7',
    '76.9',
    '96.0',
  ]);
});

test('seven fixed and two broken is mixed, with p = 0.1797', () => {
  const before = Array.from({ length: 40 }, (_, index) => Number(index >= 7));
  const after = before.map((_, index) => Number(index < 38));
  const baseline = runOf(before);
  const comparison = compare(baseline, runOf(after, baseline));
  expect([comparison.verdict, comparison.fixed.length, comparison.broken, comparison.p.toFixed(4)]).toEqual([
    'mixed',
    7,
    ['c38', 'c39'],
    '0.1797',
  ]);
});

test.each([
  [[0, 0, 0, 0, 0, 0, 1], [1, 1, 1, 1, 1, 1, 1], 'improved'],
  [[0, 0, 1], [1, 1, 1], 'no_clear_change'],
  [[0, 1, 1], [1, 1, 0], 'regressed'],
])('%j then %j is %s', (before, after, verdict) => {
  const baseline = runOf(before);
  expect(compare(baseline, runOf(after, baseline)).verdict).toBe(verdict);
});

test.each([40, 200, 500])('at %i cases, chance alone fails the gate at most 5 times in 100', (cases) => {
  expect(simulate({ cases, broken: 0, rounds: 600 })).toBeLessThanOrEqual(0.05);
});

test('two broken cases of 40 are caught at least 90 times in 100', () => {
  expect(simulate({ cases: 40, broken: 2, rounds: 600 })).toBeGreaterThanOrEqual(0.9);
});

test("Cohen's kappa", () => {
  const times = (n: number, pair: [string, string]) => Array<[string, string]>(n).fill(pair);
  const result = agreementOf([
    ...times(20, ['y', 'y']),
    ...times(5, ['y', 'n']),
    ...times(10, ['n', 'y']),
    ...times(15, ['n', 'n']),
  ]);
  expect([result.agreement, result.kappa!.toFixed(3), agreementOf([['y', 'y']]).kappa]).toEqual([0.7, '0.400', null]);
});

test('what retries buy', () => {
  const price = (tokensIn: number) => (tokensIn * 3 + 200 * 15) / 1e6;
  const steps = [0.97, 0.95, 0.93, 0.98, 0.96].map((p, index) => ({
    step: `s${index}`,
    kind: 'turn' as const,
    perTask: 1,
    firstTry: p,
    onRetry: p,
    retries: 50,
    cost: price(4000),
    retryCost: price(4300),
  }));
  const result = whatRetriesBuy(steps, 3000);
  expect([result.withoutRetries, result.withRetries].map((value) => value.toFixed(3))).toEqual(['0.806', '0.990']);
  expect(
    [result.wrongWithout, result.wrongWith, result.retriesPerDay, result.retryCost, result.baseCost].map(Math.round),
  ).toEqual([581, 31, 630, 10, 225]);
  expect([result.weakest, result.stubborn]).toEqual(['s2', []]);
  expect(whatRetriesBuy([{ ...steps[0]!, onRetry: 0.4 }], 1).stubborn).toEqual(['s0']);
});

test.each([
  ['5 days', 'You get 25 days', false],
  ['5 days', 'You get 2.5 days', false],
  ['5 days', 'You get twenty-five days', false],
  ['5 days', 'a five-day limit', true],
  ['5 days', 'a five-day week', false],
  ['5 days', '5 working days', true],
  ['5 working days', '5 calendar days', false],
  ['31 March', 'by March 31st', true],
  ['two weeks', '2 weeks', true],
  ['two weeks', "**2** weeks' notice", true],
  ['two weeks', 'twelve weeks', false],
  ['£75', '£750', false],
  ['£75', '£75.50', false],
  ['£75', '£75k', false],
  ['£75', 'up to £75.00.', true],
  ['£1,000', '1000 GBP', true],
  ['pre-approval', 'Preapproval is needed', true],
  ['eligible', 'ineligible', false],
  ['not eligible', 'They aren’t\neligible [1]', true],
  ['1', 'See [1]', false],
  ['no', 'your nose', false],
  ['Überstunden', 'überstunden', true],
])('"%s" in "%s" is %s', (phrase, answer, expected) => expect(matcherFor(answer)(phrase)).toBe(expected));

test.each([
  ['The Chief of Protocol. [1]', 'chief of protocol', 1, 1],
  ['in New York City', 'New York', 0, 2 / 3],
  ['yes they were', 'yes', 0, 0],
])("HotpotQA's scores for %s against %s", (given, gold, exact, f1) =>
  expect(scoreShortAnswer(given, gold)).toEqual({ exact, f1 }),
);
