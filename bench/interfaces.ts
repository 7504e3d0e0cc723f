import { startServing } from '../src/cli/commands/serve.ts';
import { startDashboard } from '../src/dashboard/server.ts';
import { currentBaseline } from '../src/evals/baseline.ts';
import { USUAL_THRESHOLD } from '../src/evals/threshold.ts';
import { buildReport } from '../src/report/report.ts';
import { storedResult } from '../src/report/weekly.ts';
import { startSlack } from '../test/servers/slack/index.ts';
import { projectWithHistory } from './history.ts';
import { ms, printTable, repeat, runCommand, scratch } from './tools.ts';

type Stocked = Awaited<ReturnType<typeof projectWithHistory>>;
type Timings = [name: string, times: number[]][];

async function pages(project: Stocked): Promise<Timings> {
  const { bot, evalIds, runId, evalsDir } = project;
  const { url, stop } = await startDashboard(project);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const load = async (path: string, init?: RequestInit) => {
    const response = await fetch(origin + path, { headers, ...init });
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response.text();
  };
  const paths = [
    '/',
    '/evals',
    `/evals/${evalIds[0]}`,
    `/compare?a=${evalIds[0]}&b=${evalIds[51]}`,
    '/designs',
    '/runs',
    '/runs?q=leave',
    '/runs?q=nothing-has-this',
    '/runs?outcome=clarify',
    `/runs/${runId}`,
    '/steps',
    '/gaps',
    '/try',
  ];
  const timings: Timings = [];
  for (const path of paths) timings.push([`page ${path.replace(/\w{16}/g, 'ID')}`, await repeat(7, () => load(path))]);
  timings.push([
    'page /try, asking',
    await repeat(7, () => load('/try', { method: 'POST', body: new URLSearchParams({ question: 'hotel cap?' }) })),
  ]);
  const report = () =>
    buildReport(bot, {
      result: storedResult(bot, evalIds[51]),
      baseline: currentBaseline(bot.db, evalsDir, 'quote'),
      threshold: USUAL_THRESHOLD,
    });
  stop();
  return [...timings, ["the report's queries", await repeat(7, report)]];
}

async function views(project: Stocked): Promise<Timings> {
  const slack = await startSlack({ record: false, rateLimits: false });
  const rita = slack.addPerson({ name: 'Rita' });
  slack.addChannel({ id: 'CREVIEW', name: 'review', private: true, members: [rita] });
  const environment = { ...slack.variables(), PORT: 0 };
  const quiet = () => {};
  const serving = await startServing({ ...project, environment }, { info: quiet, warn: quiet, error: console.error });
  await serving.runJobs();
  const until = (method: string, act: () => Promise<unknown>) => async () => {
    const called = new Promise<void>((resolve) => {
      const stop = slack.onCall((call) => call.method === method && resolve(stop()));
    });
    await Promise.all([act(), called]);
  };
  const opens = (label: string) => async () => {
    while (rita.modal) await rita.closeModal();
    await until('views.open', () => rita.click(rita.home, label))();
  };
  const timings: Timings = [
    [
      'Slack Home',
      await repeat(
        7,
        until('views.publish', () => rita.openHome()),
      ),
    ],
  ];
  for (const tab of ['cases', 'gaps', 'liked', 'activity', 'todo'])
    timings.push([
      `Slack Home, ${tab}`,
      await repeat(
        7,
        until('views.publish', () => rita.click(rita.home, `go#${tab}`)),
      ),
    ]);
  for (const label of ['See or erase my data', 'Write a case', 'Review'])
    timings.push([`Slack modal, ${label}`, await repeat(7, opens(label))]);
  timings.push(['Slack verdict to case form', await repeat(1, () => rita.submit({ verdict: 'wrong' }))]);
  timings.push([
    'Slack question to answer',
    await repeat(
      7,
      until('chat.postMessage', () => rita.dm('What is the hotel cap in London?')),
    ),
  ]);
  const answer = slack.botMessages(rita.dmChannel)[0]!;
  timings.push([
    'Slack 👎 to reply',
    await repeat(
      1,
      until('chat.postMessage', () => rita.react(answer, '-1')),
    ),
  ]);
  await serving.stop();
  await slack.close();
  return timings;
}

function commands({ dir, runId }: Stocked): Timings {
  const quick = [
    'ask hotel cap',
    'search hotel cap',
    'policies',
    `trace ${runId}`,
    'stats',
    'eval',
    'compare',
    'baseline set',
    'baseline show',
    'baseline export',
    'feedback list',
    'feedback export',
    'report',
    'init',
  ];
  const time = (command: string, times: number): Timings[number] => [
    `policybot ${command.replace(runId, 'ID').replace(/ \/.*/, '')}`,
    Array.from({ length: times }, () => runCommand(dir, command.split(' ')).ms),
  ];
  return [
    ...quick.map((command) => time(command, 3)),
    ...['doctor', `backup ${scratch()}/copy.db`, 'forget U7'].map((command) => time(command, 1)),
  ];
}

export async function interfaces(): Promise<void> {
  const columns: Timings[] = [];
  for (const runs of [10_000, 100_000]) {
    const project = await projectWithHistory(runs);
    columns.push([...(await pages(project)), ...(await views(project)), ...commands(project)]);
    await project.close();
  }
  const rows = columns[0]!.map(([name], row) => [name, ...columns.map((column) => ms(column[row]![1]))]);
  printTable('Each interface, with 52 weekly evals stored (medians)', ['', '10,000 runs', '100,000 runs'], rows);
}
