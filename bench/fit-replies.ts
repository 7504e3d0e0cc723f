// npx tsx bench/fit-replies.ts: prints the weights for src/understanding/rules/replies.ts.

import { sum } from '../src/support/lists.ts';
import { cuesIn } from '../src/understanding/rules/reply-cues.ts';
import { readReplies } from './labelled-replies.ts';

const SHRINKAGE = 0.4;
const POINTS_PER_UNIT = 4;

const examples = readReplies('bench/data/replies-dev.jsonl').map((reply) => ({
  cues: [
    'base',
    ...Object.entries(cuesIn(reply)).flatMap(([cue, present]) => (present && cue !== 'hasWords' ? [cue] : [])),
  ],
  target: Number(reply.label === 'correction'),
}));

// Logistic regression by gradient descent.
const weights: Record<string, number> = Object.fromEntries(examples.flatMap(({ cues }) => cues.map((cue) => [cue, 0])));
for (let round = 0; round < 3000; round++) {
  const slopes = Object.fromEntries(Object.entries(weights).map(([cue, weight]) => [cue, SHRINKAGE * weight]));
  for (const { cues, target } of examples) {
    const error = 1 / (1 + Math.exp(-sum(cues.map((cue) => weights[cue]!)))) - target;
    for (const cue of cues) slopes[cue]! += error;
  }
  for (const cue in weights) weights[cue]! -= (3 * slopes[cue]!) / examples.length;
}
const points = Object.entries(weights).map(([cue, weight]) => [cue, Math.round(weight * POINTS_PER_UNIT)] as const);
console.log(JSON.stringify(Object.fromEntries(points.sort(([, a], [, b]) => b - a))));
