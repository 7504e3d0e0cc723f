import { Command, InvalidArgumentError, Option } from 'commander';
import * as z from 'zod';
import { AGENT_NAMES } from '../agent/agents.ts';
import { countrySchema } from '../policies/places.ts';
import { workerTypeSchema } from '../policies/worker-types.ts';
import { daySchema } from '../support/dates.ts';
import { describeIssues } from '../support/errors.ts';
import { VERSION } from '../support/package.ts';
import type { CommonOptions } from './project.ts';
import { openProject, type Project } from './project.ts';

const parsedBy = (schema: z.ZodType) => (text: string) => {
  const parsed = schema.safeParse(text);
  if (!parsed.success) throw new InvalidArgumentError(describeIssues(parsed.error));
  return parsed.data;
};
const listOf = (item: z.ZodType<unknown, string>) =>
  parsedBy(
    z
      .string()
      .transform((text) => text.split(',').map((part) => part.trim()))
      .pipe(z.array(item)),
  );
const amount = z.coerce.number('Expected a number.').positive();
const upTo = (most: number) => parsedBy(amount.int().max(most));

/** A command's module loads only when it runs, so that `ask` never waits for Slack's or the dashboard's libraries. */
function runs<Module>(
  load: () => Promise<Module>,
  pick: (module: Module) => (project: Project, options: never, ...args: never[]) => unknown,
  needs: Pick<CommonOptions, 'needsDatabase'> = {},
) {
  return async function (this: Command) {
    const options = this.optsWithGlobals();
    const [module, project] = await Promise.all([load(), openProject({ ...options, ...needs })]);
    const run = async () => pick(module)(project, options as never, ...(this.processedArgs as never[]));
    try {
      // The second try finds the index damaged as it starts, and builds it again.
      const exit = await run().catch((error) => (project.bot.library.index.isDamaged ? run() : Promise.reject(error)));
      process.exitCode = Number(exit ?? 0);
    } finally {
      await project.close();
    }
  };
}

const agentOption = () =>
  new Option('--agent <name>', 'the agent (default: loop with a key, else quote)').choices(AGENT_NAMES);

const takesQuestion = (command: Command) =>
  command
    .argument('<question...>', 'the question, or - to read one a line from standard input and print JSON lines')
    .option('--country <country>', "the asker's country, as a name or code", parsedBy(countrySchema))
    .option('--worker-type <type>', "the asker's worker type, such as contractor", parsedBy(workerTypeSchema))
    .option('--on <date>', 'the day whose rules apply (default: today)', parsedBy(daySchema));

const runsCases = (command: Command) =>
  command
    .argument('[files...]', 'case files (default: the evals folder, plus promoted cases)')
    .option('--trials <n>', 'trials for each case (default: 3)', upTo(100))
    .option('--filter <text>', 'only cases of this kind, or with this in their id')
    .option('--concurrency <n>', 'trials at once (default: 8)', upTo(256))
    .option('--max-cost <usd>', 'stop after spending this much (default: 10)', parsedBy(amount))
    .option('--timeout <minutes>', 'stop after this long (default: 60)', parsedBy(amount));

function addSetup(program: Command): void {
  program.commandsGroup('Set up and run:');
  program
    .command('init')
    .description('lay out a folder, and print the link that creates the Slack app')
    .argument('[folder]', 'where (default: here)')
    .option('--sample', "add a fictional company's policies and their eval cases")
    .action(async (folder, _, command) => (await import('./commands/init.ts')).init(command.optsWithGlobals(), folder));
  program
    .command('doctor')
    .description('check tokens, scopes, channels, models, policies and the database')
    .action(async (_, command) => {
      process.exitCode = await (await import('./commands/doctor.ts')).doctor(command.optsWithGlobals());
    });
  program
    .command('serve')
    .description('answer in Slack, and post the weekly report')
    .action(
      runs(
        () => import('./commands/serve.ts'),
        (m) => m.serve,
      ),
    );
  program
    .command('dashboard')
    .description('serve pages of trends, comparisons and traces, on this machine only')
    .option('--port <n>', 'the port (default: any free one)', parsedBy(z.coerce.number().int().min(0).max(65_535)))
    .action(
      runs(
        () => import('./commands/dashboard.ts'),
        (m) => m.dashboard,
      ),
    );
  const data = () => import('./commands/data.ts');
  program
    .command('backup')
    .description('copy the database, also while serving')
    .argument('[file]', 'a new file (default: named by the time)')
    .action(runs(data, (m) => m.backup, { needsDatabase: true }));
  program
    .command('forget')
    .description('erase all that is held on a person')
    .argument('<member-id>', 'their Slack id, such as U0123ABCD')
    .action(runs(data, (m) => m.forget, { needsDatabase: true }));
}

function addAnswers(program: Command): void {
  const asking = () => import('./commands/ask.ts');
  const traces = () => import('./commands/trace.ts');
  program.commandsGroup('Answers:');
  takesQuestion(program.command('ask').description('answer a question, with citations'))
    .addOption(agentOption())
    .action(runs(asking, (m) => m.ask));
  takesQuestion(program.command('search').description('show the passages that the model would get'))
    .option('--limit <n>', 'how many passages (default: about 8,000 characters of them)', upTo(10_000))
    .action(runs(asking, (m) => m.search));
  program
    .command('policies')
    .description('list what was indexed, and what was skipped and why')
    .action(
      runs(
        () => import('./commands/policies.ts'),
        (m) => m.policies,
      ),
    );
  program
    .command('trace')
    .description('show a run, step by step')
    .argument('[run]', "a run's id or a Slack permalink (default: the latest run)")
    .action(runs(traces, (m) => m.trace));
  program
    .command('stats')
    .description("show each step's success rate, and what retries buy")
    .option('--volume <n>', 'questions a day', upTo(1e9), 1000)
    .option('--days <n>', 'how far back to look', upTo(36_500), 30)
    .option('--eval [id]', 'read an eval run instead (default: the latest)')
    .action(runs(traces, (m) => m.stats));
}

function addApprovedAnswers(program: Command): void {
  const approved = () => import('./commands/answers.ts');
  const repeated = (value: string, earlier: string[] = []) => [...earlier, value];
  const answers = program.command('answers').description('add, list, retire or export approved answers');
  answers
    .command('list', { isDefault: true })
    .description('list the approved answers')
    .action(runs(approved, (m) => m.list));
  answers
    .command('add')
    .description('publish an answer at once, with no second reviewer. With --audience, only that audience may read it')
    .requiredOption('--question <text>', 'the question')
    .requiredOption('--answer <text>', 'the answer')
    .option('--country <countries>', 'whom it covers, with commas', listOf(countrySchema))
    .option('--worker-type <types>', 'whom it covers, with commas', listOf(workerTypeSchema))
    .option('--expires <date>', 'its last day', parsedBy(daySchema))
    .option('--replaces <words>', 'words from a sentence or row that it replaces. Repeat it for several', repeated)
    .option('--wording <text>', 'another way to ask it. Repeat it for several', repeated)
    .action(runs(approved, (m) => m.add));
  answers
    .command('retire')
    .description('stop giving an answer')
    .argument('<id>')
    .action(runs(approved, (m) => m.retire));
  answers
    .command('restore')
    .description('give a retired answer again')
    .argument('<id>')
    .action(runs(approved, (m) => m.restore));
  answers
    .command('export')
    .description('the same as "feedback export"')
    .action(
      runs(
        () => import('./commands/feedback.ts'),
        (m) => m.exportToFiles,
      ),
    );
}

function addQuality(program: Command): void {
  const evals = () => import('./commands/eval.ts');
  program.commandsGroup('Quality:');
  runsCases(program.command('eval').description('run the suite and compare it with the baseline'))
    .addOption(agentOption())
    .option('--model <id>', 'answer with this model instead of the one in the settings')
    .option('--markdown', 'print Markdown for a pull request')
    .option('--fresh', 'start again instead of resuming an unfinished run')
    .action(runs(evals, (m) => m.evaluate));
  runsCases(program.command('compare').description('run several agents or models on the same cases'))
    .option(
      '--agents <names>',
      `with commas, from: ${AGENT_NAMES.join(', ')} (default: all that use a model)`,
      listOf(z.enum(AGENT_NAMES)),
    )
    .option('--models <ids>', 'with commas (default: the one in the settings)', listOf(z.string().min(1)))
    .action(runs(evals, (m) => m.compare));

  const baselines = () => import('./commands/baseline.ts');
  const baseline = program.command('baseline').description('set, show or export the baseline');
  baseline
    .command('set')
    .description("make the latest eval run its agent's baseline")
    .argument('[eval-id]', 'another run')
    .addOption(agentOption())
    .option('--by <name>', 'who set it (default: your login)')
    .action(runs(baselines, (m) => m.set));
  baseline
    .command('show', { isDefault: true })
    .alias('history')
    .description('show the baseline, and who set each earlier one')
    .addOption(agentOption())
    .action(runs(baselines, (m) => m.history));
  baseline
    .command('export')
    .description('write the baseline to the evals folder, for CI')
    .addOption(agentOption())
    .action(runs(baselines, (m) => m.exportForCi));

  const queue = () => import('./commands/feedback.ts');
  const feedback = program.command('feedback').description('list the review queue, or export promoted cases');
  feedback
    .command('list', { isDefault: true })
    .description('list what is waiting for review')
    .option('--all', 'settled items too')
    .action(runs(queue, (m) => m.list));
  feedback
    .command('export')
    .description('write promoted cases, approved answers and taught words to the evals folder, for CI')
    .action(runs(queue, (m) => m.exportToFiles));
  feedback
    .command('log')
    .description("list reviewers' decisions")
    .option('--limit <n>', 'how many', upTo(1e6), 100)
    .action(runs(queue, (m) => m.log));

  program
    .command('judge')
    .description('check the rubric judge')
    .command('calibrate')
    .description("compare the judge's verdicts with labelled answers")
    .argument('[files...]', "labelled answers (default: evals/calibration, plus reviewers' verdicts)")
    .action(
      runs(
        () => import('./commands/judge.ts'),
        (m) => m.calibrate,
      ),
    );
  program
    .command('report')
    .description('preview the weekly report, running the suite if the build has changed')
    .option('--post', 'send it to Slack now')
    .action(
      runs(
        () => import('./commands/report.ts'),
        (m) => m.report,
      ),
    );
}

export function createProgram(): Command {
  const program = new Command('policybot')
    .description('Answers policy questions in Slack with checked citations, and turns feedback into evals.')
    .version(VERSION)
    .option('--policies <dir>', 'the policy folder (default: policies)')
    .option('--evals <dir>', 'the eval folder (default: evals)')
    .option('--data <dir>', 'the data folder (default: data)')
    .option('--audience <names>', 'also read documents restricted to these audiences', listOf(z.string().min(1)))
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('afterAll', '\nExit codes: 0 success, 1 the gate failed, 2 bad input or settings, 3 incomplete.')
    .exitOverride();
  for (const add of [addSetup, addAnswers, addApprovedAnswers, addQuality]) add(program);
  return program;
}
