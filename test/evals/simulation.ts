import { caseShape } from '../../src/evals/cases/schema.ts';
import { compare, isSuspect, pairsOf, rechecksNeeded } from '../../src/evals/compare.ts';
import type { CaseRun, EvalRun, Trial } from '../../src/evals/types.ts';
import { seeded } from '../random.ts';

const blank = caseShape.parse({ id: 'c', q: 'q' });
const build = { code: '', agent: 'loop', model: '', prompt: '', policies: '', glossary: '' };

/** A run of cases that each pass with the given chance, rechecked against the baseline as the runner would. */
export function runOf(chances: number[], baseline?: EvalRun, random = seeded(1)): EvalRun {
  const draw = (chance: number, times: number) =>
    Array.from(
      { length: times },
      (_, index): Trial => ({ number: index + 1, status: random() < chance ? 'pass' : 'fail', reasons: [] }),
    );
  const cases = chances.map(
    (chance, index): CaseRun => ({
      case: { ...blank, id: `c${index}` },
      hash: '',
      standing: 'counted',
      sources: [],
      audiences: [],
      privateWording: false,
      trials: draw(chance, 3),
      rechecks: [],
    }),
  );
  const run = {
    id: 'run',
    label: '',
    build,
    grader: { version: 1 },
    trialsPerCase: 3,
    whole: true,
    day: '',
    startedAt: 0,
    cases,
  };
  for (const { after } of baseline ? pairsOf(baseline, run).filter(isSuspect) : []) {
    after.rechecks = draw(chances[cases.indexOf(after)]!, rechecksNeeded(cases.length));
  }
  return run;
}

/** How often the gate fails. 70% of cases pass at 0.99, 20% at 0.4 to 0.9 and 10% at 0.05; a broken case falls from 0.99 to 0.05. */
export function simulate({ cases, broken, rounds }: { cases: number; broken: number; rounds: number }): number {
  const random = seeded(cases + broken);
  let failures = 0;
  for (let round = 0; round < rounds; round++) {
    const chances = Array.from({ length: cases }, (_, index) =>
      index < cases * 0.7 ? 0.99 : index < cases * 0.9 ? 0.4 + 0.5 * random() : 0.05,
    );
    const baseline = runOf(chances, undefined, random);
    const { verdict } = compare(
      baseline,
      runOf(
        chances.map((chance, index) => (index < broken ? 0.05 : chance)),
        baseline,
        random,
      ),
    );
    if (verdict === 'regressed' || verdict === 'mixed') failures++;
  }
  return failures / rounds;
}
