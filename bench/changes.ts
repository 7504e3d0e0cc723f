// npm run bench:changes -- [PAIRS.jsonl...]

import * as z from 'zod';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { differsByRules } from '../src/feedback/recalls/differences.ts';
import { printTable } from './tools.ts';

const pairSchema = z.object({ before: z.string(), after: z.string(), changed: z.boolean() });
const given = process.argv.slice(2);

const rows = (given.length ? given : ['bench/data/changes-dev.jsonl', 'bench/data/changes-held-out.jsonl']).map(
  (file) => {
    const pairs = readJsonLines(file).map(({ fields }) => pairSchema.parse(fields));
    const raised = (changed: boolean) => {
      const some = pairs.filter((pair) => pair.changed === changed);
      return `${some.filter(({ before, after }) => differsByRules(before, after)).length} of ${some.length}`;
    };
    return [file, raised(true), raised(false)];
  },
);
printTable('Edits that raise an offer to tell people, without a key', ['Pairs', 'Changed rules', 'Rewordings'], rows);
