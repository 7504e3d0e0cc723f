// Fails if any regular expression in src/ can take more than linear time.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import PQueue from 'p-queue';
import { fingerprint } from '../../src/support/ids.ts';
import { groupBy } from '../../src/support/lists.ts';
import { ALLOWED } from './allowed.ts';
import { findPatterns, type Pattern } from './find.ts';
import { faultIn } from './judge.ts';

/** The patterns that passed last time, which are not checked again by the same checker with the same settings. */
const CACHE = 'node_modules/.cache/linear-patterns.txt';
const CHECKER = ['node_modules/recheck/package.json', 'scripts/patterns/judge.ts', 'scripts/patterns/alternatives.ts'];
const checker = fingerprint(CHECKER.map((path) => readFileSync(path, 'utf8')).join());
const keyOf = ({ source, flags }: Pattern) => fingerprint(`${checker}/${source}/${flags}`);

const unused = new Set(ALLOWED);
function isAllowed(place: string, source?: string): boolean {
  const entry = ALLOWED.find(
    ({ file, start }) => place.startsWith(`${file}:`) && (start ? source?.startsWith(start) : source === undefined),
  );
  // Each entry excuses one pattern.
  return entry !== undefined && unused.delete(entry);
}

const { patterns, unseen } = await findPatterns('src');
const problems = unseen
  .filter((place) => !isAllowed(place))
  .map((place) => `${place}: the pattern cannot be worked out. Build it from a template, or as the module loads.`);

const passedBefore = new Set(existsSync(CACHE) ? readFileSync(CACHE, 'utf8').split('\n') : []);
const passed: string[] = [];
const distinct = groupBy(
  patterns.filter(({ place, source }) => !isAllowed(place, source)),
  keyOf,
);
await new PQueue({ concurrency: availableParallelism() }).addAll(
  Array.from(distinct, ([key, uses]) => async () => {
    const fault = uses[0] && !passedBefore.has(key) && (await faultIn(uses[0]));
    if (!fault) passed.push(key);
    else problems.push(...uses.map(({ place, source, flags }) => `${place}: /${source}/${flags}\n  ${fault}`));
  }),
);
mkdirSync(dirname(CACHE), { recursive: true });
writeFileSync(CACHE, passed.join('\n'));

for (const { file } of unused) problems.push(`${file}: its entry in scripts/patterns/allowed.ts matches nothing.`);
console.log(problems.sort().join('\n') || `${distinct.size} patterns run in linear time.`);
process.exitCode = problems.length ? 1 : 0;
