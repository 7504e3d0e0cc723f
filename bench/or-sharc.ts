import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { findPassages } from '../src/conversations/answer.ts';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { jsonOf } from '../src/support/json.ts';
import { share, unique } from '../src/support/lists.ts';
import { plainFts5 } from './plain-fts5.ts';
import { askOf } from './questions.ts';
import { benchProject, ms, printTable, scratch, timeEach } from './tools.ts';

const questionSchema = z.object({ question: z.string(), scenario: z.string(), rule: z.string() });

/** `rulesFile` maps each id to a rule's text. Each rule becomes one file. */
export async function orSharc(rulesFile: string, questionFile: string): Promise<void> {
  const rules = Object.entries(jsonOf(z.record(z.string(), z.string())).parse(readFileSync(rulesFile, 'utf8')));
  const questions = readJsonLines(questionFile).map(({ fields }) => questionSchema.parse(fields));
  const policies = join(scratch(), 'rules');
  mkdirSync(policies);
  for (const [id, text] of rules) writeFileSync(join(policies, `r${id}.md`), text);

  const { bot } = await benchProject({ policies });
  const fts5 = plainFts5(rules.map(([, text]) => text));
  const contenders = {
    policybot: async (text: string) =>
      unique((await findPassages(bot, askOf(text))).map(({ document }) => document.id.slice(1))),
    'plain FTS5': async (text: string) => fts5(text).map((position) => rules[position]?.[0]),
  };

  const rows = [];
  for (const withScenario of [false, true]) {
    for (const [name, search] of Object.entries(contenders)) {
      const places: number[] = [];
      const times = await timeEach(questions, async ({ question, scenario, rule }) =>
        places.push((await search(withScenario ? `${scenario} ${question}` : question)).indexOf(rule)),
      );
      const within = (most: number) => (100 * (share(places, (place) => place >= 0 && place < most) ?? 0)).toFixed(1);
      rows.push([name, withScenario ? 'With its scenario' : 'Alone', within(1), within(5), ms(times, 0.95)]);
    }
  }
  printTable(`OR-ShARC, ${questions.length} questions`, ['Search', 'Question', 'First', 'Within five', 'p95'], rows);
}
