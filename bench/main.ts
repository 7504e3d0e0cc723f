// npm run bench -- [PART...] [--policies FOLDER] [--questions FILE.jsonl]
import { partsWanted } from './corpus.ts';
import { designs } from './designs.ts';
import { evals } from './evals.ts';
import { coldAsk, indexing } from './indexing.ts';
import { interfaces } from './interfaces.ts';
import { acks, answers, faults, memory } from './load.ts';
import { mending } from './mending.ts';
import { upkeep } from './upkeep.ts';

const PARTS: Record<string, () => unknown> = {
  indexing,
  ask: coldAsk,
  evals,
  interfaces,
  acks,
  answers,
  memory,
  faults,
  upkeep,
  mending,
  designs,
};

for (const name of partsWanted.length ? partsWanted : Object.keys(PARTS)) {
  if (!PARTS[name]) throw new Error(`There is no part "${name}". Choose from: ${Object.keys(PARTS).join(', ')}`);
  await PARTS[name]();
}
process.exit();
