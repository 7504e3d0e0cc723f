// npm run bench:hotpotqa -- HOTPOTQA.json
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { AGENT_NAMES, usesModel } from '../src/agent/agents.ts';
import { contestText } from '../src/cli/commands/eval.ts';
import { print, warn } from '../src/cli/output/terminal.ts';
import { openProject } from '../src/cli/project.ts';
import { caseShape } from '../src/evals/cases/schema.ts';
import { allCases } from '../src/evals/cases/suite.ts';
import { contestOf } from '../src/evals/contest.ts';
import { runEval } from '../src/evals/runner.ts';
import { USUAL_THRESHOLD } from '../src/evals/threshold.ts';
import type { Library } from '../src/policies/library.ts';
import { readTextFile } from '../src/support/text.ts';
import { benchProject, scratch } from './tools.ts';

const EACH_TYPE = 20;
const INSTRUCTIONS =
  'These documents are encyclopaedia articles. Reply with the shortest answer alone, such as a name, a date, yes or no, and cite each passage that it rests on.';

const itemSchema = z.object({
  _id: z.string(),
  question: z.string(),
  answer: z.string(),
  type: z.enum(['bridge', 'comparison']),
  supporting_facts: z.array(z.tuple([z.string(), z.number()])),
  context: z.array(z.tuple([z.string(), z.array(z.string())])),
});

const [path] = process.argv.slice(2);
if (!path) throw new Error('Usage: npm run bench:hotpotqa -- HOTPOTQA.json');
const all = z
  .array(itemSchema)
  .parse(JSON.parse(readTextFile(path)))
  .filter(({ context }) => context.length === 10);
const items = ['bridge', 'comparison'].flatMap((type) => all.filter((item) => item.type === type).slice(0, EACH_TYPE));

const libraries = new Map<string, Library>();
const policies = scratch();
for (const { _id, context } of items) {
  const dir = join(policies, _id);
  mkdirSync(dir);
  for (const [index, [title, sentences]] of context.entries()) {
    writeFileSync(
      join(dir, `${index}.txt`),
      `---\n${JSON.stringify({ id: title, title })}\n---\n${sentences.join('').replace(/\s+/g, ' ')}`,
    );
  }
  libraries.set(_id, (await benchProject({ policies: dir })).bot.library);
}

// The key, the models and the limits come from the current folder, as for any command.
const { bot, evalOptions } = await openProject({ policies, data: scratch() });
const cases = items.map(({ _id, question, answer, type, supporting_facts }) =>
  caseShape.parse({
    id: _id,
    q: question,
    answer,
    kind: type === 'bridge' ? 'hard' : 'typical',
    must_cite: [...new Set(supporting_facts.map(([title]) => title))],
  }),
);
const config = { ...bot.config, instructions: INSTRUCTIONS, limits: { ...bot.config.limits, hitsPerSearch: 1 } };
const runs = [];
for (const agent of AGENT_NAMES.filter((name) => config.claude || !usesModel(name))) {
  const options = {
    ...evalOptions,
    trials: 1,
    label: 'compare hotpotqa',
    libraryFor: ({ id }: { id: string }) => libraries.get(id)!,
  };
  runs.push((await runEval({ ...bot, agent, config }, { cases: allCases(bot, cases), whole: true }, options)).run);
}
print(
  `${items.length} questions: comparison ones count as typical, and bridge ones as hard.\n\n${contestText(contestOf(runs, USUAL_THRESHOLD))}`,
);
if (!config.claude) warn('\nSet ANTHROPIC_API_KEY to fill in the other rows.');
