import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { answerQuestion } from '../src/conversations/answer.ts';
import { saveExchange } from '../src/conversations/threads.ts';
import { recordTold } from '../src/conversations/told.ts';
import { setBaseline } from '../src/evals/baseline.ts';
import { loadSuite } from '../src/evals/cases/suite.ts';
import { runEval } from '../src/evals/runner.ts';
import { recordSignal } from '../src/feedback/signals.ts';
import { saveRun } from '../src/runs/runs.ts';
import { DAY_MS } from '../src/support/dates.ts';
import { packagePath } from '../src/support/package.ts';
import { questions } from './corpus.ts';
import { benchProject, scratch } from './tools.ts';

/** A project with 52 weekly evals, and so many runs in its last four weeks. One run in a hundred is flagged. */
export async function projectWithHistory(runs: number) {
  const dir = scratch();
  for (const name of ['policies', 'evals']) cpSync(packagePath(name), join(dir, name), { recursive: true });
  writeFileSync(join(dir, 'policybot.yml'), 'review: { channel: CREVIEW }');
  const project = await benchProject({}, {}, dir);
  const { bot, evalsDir, evalOptions } = project;
  const suite = await loadSuite(bot, { evalsDir });

  const evalIds: string[] = [];
  let baseline: ReturnType<typeof setBaseline> | undefined;
  for (let week = 51; week >= 0; week--) {
    const { run } = await runEval({ ...bot, now: () => Date.now() - week * 7 * DAY_MS }, suite, {
      ...evalOptions,
      baseline,
    });
    baseline ??= setBaseline(bot.db, run.id, 'bench', Date.now());
    evalIds.push(run.id);
  }
  for (const _ of [1, 2]) await runEval(bot, suite, { ...evalOptions, label: 'compare bench' });

  const samples = await Promise.all(
    questions.map((question) =>
      answerQuestion(bot, { question, source: 'slack', access: { audiences: [] }, profile: {} }),
    ),
  );
  const review = { ...bot, fileCases: [], reviewersNeeded: 2, announce() {} };
  bot.db.write(() => {
    for (let index = 0; index < runs; index++) {
      const sample = samples[index % samples.length]!;
      const at = Math.round(Date.now() - (1 - index / runs) * 28 * DAY_MS);
      const id = `${at.toString(36)}${index}`;
      const run = {
        ...sample,
        id,
        at,
        privacy: index % 2 ? ('private' as const) : ('public' as const),
        text: { ...sample.text, question: `${sample.text.question} ${index}` },
      };
      saveRun(bot.db, run);
      recordTold(bot.db, run);
      saveExchange(
        bot.db,
        { run_id: id, at, asker: `U${index % 1000}`, channel: 'COLD', thread: id, question_ts: id },
        [],
      );
      if (index % 100 === 0)
        recordSignal(review, { run_id: id, person: `UFLAG${index}`, kind: 'down', text: 'It is 9 days', at });
    }
  });
  return { ...project, dir, evalIds, runId: samples[0]!.id };
}
