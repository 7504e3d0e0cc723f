import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { compare } from '../../src/evals/compare.ts';
import { assess } from '../../src/evals/gate.ts';
import { USUAL_THRESHOLD } from '../../src/evals/threshold.ts';
import { buildReport } from '../../src/report/report.ts';
import { latestSlot, WEEKDAYS } from '../../src/report/schedule.ts';
import { inMessages } from '../../src/slack/views/messages.ts';
import { reportPosts } from '../../src/slack/views/report.ts';
import { runOf } from '../evals/simulation.ts';
import { cli, folder, HANDBOOK, jsonLines, localClaude, mainRequests, open, writeFiles } from '../harness.ts';
import { cites, fails, lastUserText } from '../servers/claude/index.ts';
import { blockProblems } from '../servers/slack/index.ts';
import { emptyWorkspace, type Setup, type Workspace, workspace } from '../slack/workspace.ts';

const CASES = [
  { id: 'carry', q: 'How much leave can an employee carry over?', must_cite: ['LEAVE'], must_contain: ['5 days'] },
  { id: 'meal', q: 'Meal cap in London?', must_cite: ['TRAVEL'], must_contain: ['£55'] },
];
const files = { ...HANDBOOK, 'evals/a.jsonl': jsonLines(...CASES) };
const settings = { time_zone: 'UTC', report: { channel: 'CREPORT' } };

async function reporting(setup: Setup = {}) {
  const w = await workspace({ files, at: '2027-01-04T08:58Z', ...setup, settings: { ...settings, ...setup.settings } });
  await w.chores();
  return w;
}
const reportsIn = (w: Pick<Workspace, 'slack' | 'reports'>) =>
  w.slack.botMessages(w.reports).filter(({ ts, thread_ts }) => (thread_ts ?? ts) === ts);

async function at(w: Workspace, time: string | number) {
  w.setClock(time);
  await w.chores();
  return reportsIn(w);
}

test('reviewers are told, once, of a report whose channel has become shared', async () => {
  const w = await reporting();
  w.allowed.errors = true;
  w.reports.shared = true;
  expect(await at(w, '2027-01-04T09:00Z')).toEqual([]);
  expect(w.slack.botMessages(w.review).map(w.text)).toEqual([expect.stringContaining('could not post the weekly')]);
});

test('down over the slot, then restarted twice: one report', async () => {
  const w = await reporting();
  expect(reportsIn(w)).toHaveLength(0);
  await w.restart(() => w.setClock('2027-01-04T09:05Z'));
  await w.restart();
  await w.restart();
  expect(await at(w, '2027-01-11T08:59Z')).toHaveLength(1);
  expect(await at(w, '2027-01-11T09:00Z')).toHaveLength(2);
});

test('down for three weeks: one report', async () => {
  const w = await reporting();
  await w.restart(() => w.setClock('2027-01-26T12:00Z'));
  await w.chores();
  expect(await at(w, '2027-01-27T12:00Z')).toHaveLength(1);
});

test.each([
  ['02:30', '2027-03-14T05:00Z', '2027-03-14T07:00Z'],
  ['01:30', '2027-11-07T04:00Z', '2027-11-07T05:30Z'],
])('New York, Sunday %s, as the clocks change: one report', async (time, start, expected) => {
  const w = await reporting({
    at: start,
    settings: { time_zone: 'America/New_York', report: { channel: 'CREPORT', day: 'Sunday', time } },
  });
  for (let now = Date.parse(start); now < Date.parse(start) + 5 * 3_600_000; now += 15 * 60_000) {
    expect(await at(w, now)).toHaveLength(now >= Date.parse(expected) ? 1 : 0);
  }
});

test('any schedule gives 52 slots in 52 weeks', () => {
  const zones = fc.constantFrom(
    'UTC',
    'Europe/London',
    'America/Santiago',
    'Australia/Lord_Howe',
    'Pacific/Kiritimati',
  );
  fc.assert(
    fc.property(
      zones,
      fc.constantFrom(...WEEKDAYS),
      fc.constantFrom('00:00', '02:15', '23:59'),
      (timeZone, day, time) => {
        const slots = Array.from({ length: 52 * 28 + 1 }, (_, index) =>
          latestSlot(Date.parse('2027-01-06') + index * 6 * 3_600_000, { day, time, timeZone }),
        );
        expect(new Set(slots).size).toBe(53);
      },
    ),
    { seed: 6, numRuns: 15 },
  );
});

test('a crash between the run and the post gives one report, and no second run', async () => {
  const w = await reporting();
  w.allowed.errors = true;
  w.project.bot.db.sqlite.exec(
    "CREATE TEMP TRIGGER crash BEFORE INSERT ON report_slots BEGIN SELECT raise(ABORT, 'crash'); END",
  );
  expect(await at(w, '2027-01-04T09:00Z')).toHaveLength(0);
  await w.restart();
  expect(await at(w, '2027-01-04T09:01Z')).toHaveLength(1);
  expect(w.project.bot.db.value('SELECT count(*) FROM eval_runs')).toBe(1);
});

test('the first report offers itself as the baseline, and the next names what broke', async () => {
  const w = await reporting();
  const answer = await w.answerTo(() => w.ana.mention(w.general, 'Do we get a sabbatical?'));
  await w.after(() => w.ana.dm('Meal cap in Berlin?'));
  await w.after(() => w.ben.react(answer, '-1'));
  const [first] = await at(w, '2027-01-04T09:00Z');
  expect(w.text(first)).toMatch(
    /No baseline yet[\s\S]*100% of 2 test questions pass[\s\S]*line chart[\s\S]*2 \(1 private\)\nAnswered\n50%[\s\S]*review\n1, the oldest[\s\S]*sabbatical/,
  );
  expect(await w.opens(w.ana, first, 'Accept as the baseline')).toContain('Only members');
  expect(JSON.stringify(first!.blocks!.at(-1))).toContain('"confirm"');
  await w.after(() => w.rita.click(first, 'Accept as the baseline'));

  await w.restart(() =>
    writeFiles(w.dir, { 'policies/leave.md': String(HANDBOOK['policies/leave.md']).replace('[employee]', '[intern]') }),
  );
  for (const week of ['2027-01-11T09:00Z', '2027-01-18T09:00Z']) {
    const report = (await at(w, week)).at(-1)!;
    expect(w.text(report)).toMatch(
      /Worse than the baseline[\s\S]*50% of 2 test questions pass, against 100%[\s\S]*Changed since the baseline: policies[\s\S]*Broke\n• How much leave/,
    );
    expect(w.text(w.slack.replies(report)[0])).toContain('Failing');
  }
});

test('the report arrives when the workspace refuses the chart', async () => {
  const w = await reporting();
  w.allowed.refusals = true;
  w.slack.refuseBlockType('data_visualization');
  expect((await at(w, '2027-01-04T09:00Z')).map(w.text)).toEqual([
    expect.stringMatching(/Pass rate \(%\): 100[\s\S]*Accept as the baseline/),
  ]);
});

test.each<[string, Setup['files'], RegExp]>([
  ['no cases', HANDBOOK, /No test cases yet[\s\S]*Write a case[\s\S]*Questions/],
  ['a malformed case file', { ...files, 'evals/b.jsonl': '{' }, /Incomplete[\s\S]*evals folder has a mistake/],
])('with %s it says so', async (_, files, expected) => {
  const w = await reporting({ files });
  w.allowed.errors = true;
  expect((await at(w, '2027-01-04T09:00Z')).map(w.text)).toEqual([expect.stringMatching(expected)]);
});

test('a run that cannot finish says why, and cannot be accepted', async () => {
  const w = await reporting({ claude: await localClaude(() => fails(401)) });
  w.allowed.errors = true;
  const text = w.text((await at(w, '2027-01-04T09:00Z'))[0]);
  expect(text).toMatch(/Incomplete[\s\S]*HTTP 401/);
  expect(text).not.toContain('Accept');
});

test("the suite waits while an employee's question is being answered", async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const claude = await localClaude(async (request) => {
    if (lastUserText(request).includes('bicycle')) await held;
    return cites(request, [{ text: 'See the policy.', quote: ' ' }]);
  });
  const w = await reporting({ claude });
  await w.ana.dm('Can I get a bicycle?');
  await vi.waitUntil(() => mainRequests(claude).length);
  const reported = at(w, '2027-01-04T09:00Z');
  await vi.waitUntil(() => w.project.bot.db.value('SELECT count(*) FROM eval_runs'));
  await w.home(w.ana);
  expect(mainRequests(claude)).toHaveLength(1);
  release();
  expect(await reported).toHaveLength(1);
});

test('`report` previews, and --post sends it once, with or without a serving bot', async () => {
  for (const w of [await emptyWorkspace({ files, settings }), await reporting()]) {
    expect((await cli(w.dir, ['report'], { env: w.env })).out).toMatch(/^No baseline yet[\s\S]*100% of 2/);
    expect(reportsIn(w)).toHaveLength(0);
    expect((await cli(w.dir, ['report', '--post'], { env: w.env })).code).toBe(0);
    expect(reportsIn(w)).toHaveLength(1);
  }
});

test("a report with 500 changed cases stays within Slack's limits", async () => {
  const chances = Array.from({ length: 500 }, (_, index) => index % 2);
  const baseline = runOf(chances);
  const run = runOf(
    chances.map((chance) => 1 - chance),
    baseline,
  );
  for (const item of run.cases) item.case.q = `<!channel> & ${'long '.repeat(700)}`;
  const result = { run, comparison: compare(baseline, run) };
  expect(assess(result, USUAL_THRESHOLD).comparison?.broken).toHaveLength(250);
  const posts = reportPosts(
    buildReport((await open(folder())).bot, { result, threshold: USUAL_THRESHOLD }),
    'C1',
    'key',
  );
  expect(inMessages(posts[0]!.blocks!)).toHaveLength(1);
  expect(
    posts
      .flatMap(({ blocks }) => inMessages(blocks!))
      .flatMap((blocks) => blockProblems(JSON.parse(JSON.stringify(blocks)), 'message')),
  ).toEqual([]);
  expect(JSON.stringify(posts)).not.toContain('<!channel');
});
