import { ANYONE } from '../src/policies/types.ts';
import { quantile } from '../src/support/lists.ts';
import { copiesOfHandbook, documentCount, handbook, questions } from './corpus.ts';
import { benchProject, ms, printTable, repeat, runCommand, scratch, timeEach } from './tools.ts';

export async function indexing(): Promise<void> {
  const rows = [];
  for (const times of [1, 10, Math.ceil(10_000 / documentCount)]) {
    const policies = times === 1 ? handbook : copiesOfHandbook(times);
    const dirs = Array.from({ length: times === 1 ? 5 : 1 }, scratch);
    const cold = dirs.map((dir) => runCommand(dir, ['policies', '--policies', policies]));
    const open = () => benchProject({ policies }, {}, dirs[0]);
    const restarts = await repeat(5, async () => {
      const project = await open();
      if (project.bot.library.size) await project.close();
    });
    const { library } = (await open()).bot;
    const search = (text: string) =>
      library.shelf({ audiences: [] }, '2027-01-01').search([{ text, weight: 1 }], ANYONE);
    // Headings load the code, so that no timed question has been asked before.
    for (const { title } of library.inventory('2027-01-01').documents.slice(0, 250))
      search(`what is the ${title} polcy`);
    const searches = await timeEach(questions, search);
    rows.push([
      documentCount * times,
      ms(cold.map((run) => run.ms)),
      `${quantile(
        cold.map(({ mb }) => mb),
        0.5,
      )} MB`,
      ms(restarts),
      ms(searches),
      ms(searches, 0.95),
    ]);
  }
  printTable(
    'Indexing and search',
    ['Files', 'Index (whole command)', 'Peak memory', 'Open, unchanged', 'Search p50', 'Search p95'],
    rows,
  );
}

export function coldAsk(): void {
  const dir = scratch();
  const [, ...runs] = questions
    .slice(0, 21)
    .map((question) => runCommand(dir, ['ask', question, '--policies', handbook]).ms);
  printTable(
    'policybot ask, keyless, from a cold start with the index built',
    ['p50', 'p95'],
    [[ms(runs), ms(runs, 0.95)]],
  );
}
