import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fixedBudget } from '../../claude/budget.ts';
import { recordCalls } from '../../conversations/answer.ts';
import { caseFilesIn } from '../../evals/cases/files.ts';
import { calibrate as compareWithLabels, readLabels, reviewersLabels } from '../../evals/grading/calibrate.ts';
import { createJudge } from '../../evals/grading/judge.ts';
import { InputError } from '../../support/errors.ts';
import { clip, count, oneLine, percent } from '../../support/text.ts';
import { EXIT, show } from '../output/terminal.ts';
import type { CommonOptions, Project } from '../project.ts';
import { noteRestrictions } from '../project.ts';

export async function calibrate(project: Project, options: CommonOptions, files: string[]) {
  const { bot, evalsDir, evalOptions, viewer } = project;
  await noteRestrictions(project);
  if (!bot.config.claude) throw new InputError('The judge is a Claude model, so this needs ANTHROPIC_API_KEY.');
  const missing = files.find((path) => !existsSync(path));
  if (missing) throw new InputError(`There is no file at ${missing}.`);
  const paths = files.length ? files : caseFilesIn(join(evalsDir, 'calibration'));
  const labels = [
    ...(await Promise.all(paths.map(readLabels))).flat(),
    ...(files.length ? [] : reviewersLabels(bot.db, viewer)),
  ];
  if (!labels.length)
    throw new InputError(
      `There are no labelled answers yet. Reviewers' verdicts count, and so do files in ${join(evalsDir, 'calibration')}.`,
    );

  const result = await compareWithLabels(
    createJudge(bot.config.claude.chargedTo(fixedBudget(evalOptions.maxCost)), evalOptions.judgeModel, (trace) =>
      recordCalls(bot, 'eval', trace),
    ),
    labels,
  );
  show(options, result, () =>
    [
      `The judge agrees with ${percent(result.agreement)} of ${count(result.pairs, 'label')}. Cohen's kappa: ${result.kappa?.toFixed(2) ?? 'none, since there is only one kind of label'}.`,
      ...(result.errors
        ? [`${count(result.errors, 'answer')} got no verdict, and ${result.errors > 1 ? 'are' : 'is'} left out.`]
        : []),
      ...result.disagreements.map(
        ({ id, q, label, judge, explanation }) =>
          `${id} "${clip(oneLine(q), 80)}": labelled ${label}, judged ${judge}. ${explanation}`,
      ),
    ].join('\n'),
  );
  return result.errors > labels.length / 10 ? EXIT.incomplete : EXIT.ok;
}
