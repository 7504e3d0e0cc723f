/** What the checker may pass over: a pattern by how it starts or, with no `start`, one that it cannot work out. */
export const ALLOWED: { file: string; start?: string; reason: string }[] = [
  {
    file: 'src/evals/grading/match.ts',
    reason: 'It is built from an escaped phrase of at most 500 characters, and repeats nothing without a bound.',
  },
  {
    file: 'src/agent/checks/arithmetic.ts',
    start: '(?<![\\d.:])(\\({0,3}',
    reason:
      'The fuzzer never finishes it. It spans nine operands at most, and its SUM is checked in two other patterns.',
  },
];
