import { spawnSync } from 'node:child_process';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { refreshLibrary } from '../../src/policies/indexing/watch.ts';
import { packagePath } from '../../src/support/package.ts';
import {
  cli,
  folder,
  HANDBOOK,
  localClaude,
  mainRequests,
  open,
  samplePolicies,
  startCommand,
  writeFiles,
} from '../harness.ts';
import { cites, hangs, type Request } from '../servers/claude/index.ts';
import { emptyWorkspace, type Workspace, workspace } from './workspace.ts';

const DAY_MS = 86_400_000;
const WAIT_MS = 60_000;
const CARRY_OVER = 'How much unused leave can I carry over?';
const fiveDays = (request: Request) => cites(request, [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }]);

const healthOf = async (w: Workspace) => {
  const response = await fetch(`http://127.0.0.1:${w.port}/healthz`);
  return { status: response.status, ...((await response.json()) as { problems: string[] }) };
};

/** Health, `doctor` and one message to the reviewers all give the same words. */
async function expectProblem(w: Workspace, words: string) {
  const alerts = () => w.slack.botMessages(w.review).filter(({ text }) => text.includes(words));
  await w.slack.until(() => alerts().length, WAIT_MS);
  const { status, problems } = await healthOf(w);
  const problem = problems.find((text) => text.includes(words));
  expect(status).toBe(503);
  expect(w.text(alerts()[0])).toContain(problem);
  const { code, out, err } = await cli(w.dir, ['doctor'], { env: w.env });
  expect([code, out + err]).toEqual([2, expect.stringContaining(problem!)]);
  await w.chores();
  expect(alerts()).toHaveLength(1);
}

async function unwell(setup: Parameters<typeof workspace>[0] = {}) {
  const w = await workspace(setup);
  w.allowed.errors = true;
  return w;
}

const recovers = (w: Workspace) => w.slack.until(async () => (await healthOf(w)).status === 200, WAIT_MS);

describe('a broken bot says so', () => {
  test('when the policy folder is gone, is well again once it is back, and tells of a second outage', async () => {
    const w = await unwell();
    renameSync(join(w.dir, 'policies'), join(w.dir, 'away'));
    await expectProblem(w, 'There is no policy folder');
    renameSync(join(w.dir, 'away'), join(w.dir, 'policies'));
    await recovers(w);
    await w.chores();
    renameSync(join(w.dir, 'policies'), join(w.dir, 'away'));
    await w.slack.until(() => w.slack.botMessages(w.review).length === 2, WAIT_MS);
  });

  test('when the policy folder is empty, which makes no question a gap', async () => {
    const w = await unwell();
    for (const path of Object.keys(HANDBOOK)) rmSync(join(w.dir, path));
    await expectProblem(w, 'No policy can be used');
    await w.answerTo(() => w.ana.dm(CARRY_OVER));
    expect(w.project.bot.db.column('SELECT outcome FROM runs')).toEqual(['failed']);
  });

  test('when its data is deleted, and it saves a copy of what it still holds', async () => {
    const w = await unwell();
    await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
    rmSync(join(w.dir, 'data'), { recursive: true });
    await expectProblem(w, 'was deleted while the bot was running');
    expect((await cli(w.dir, ['forget', w.ana.id])).code).toBe(2);
    mkdirSync(join(w.dir, 'restored'));
    renameSync(join(w.dir, 'data/policybot-rescued.db'), join(w.dir, 'restored/policybot.db'));
    expect((await cli(w.dir, ['trace', '--data', 'restored'])).out).toContain(CARRY_OVER);
  });

  test("when Claude's key is revoked, until it works again", async () => {
    const claude = await localClaude(fiveDays);
    const w = await unwell({ claude });
    const { apiKey } = claude;
    claude.apiKey = 'another';
    await w.after(() => w.ana.dm(CARRY_OVER));
    await expectProblem(w, 'Anthropic refuses');
    claude.apiKey = apiKey;
    claude.refusals.length = 0;
    await w.chores();
    await recovers(w);
  });

  test('when the disk is full: it pays for nothing that it cannot count, and answers once there is room', async () => {
    const claude = await localClaude(fiveDays);
    const w = await unwell({ claude });
    const { db } = w.project.bot;
    claude.script((request) => {
      db.sqlite.exec('CREATE TABLE filler (bytes)');
      while (db.value('PRAGMA freelist_count')) db.run('INSERT INTO filler VALUES (zeroblob(4000))');
      db.sqlite.pragma(`max_page_count = ${db.value('PRAGMA page_count')}`);
      claude.respondWith(fiveDays);
      return fiveDays(request);
    });
    await w.ana.dm(CARRY_OVER);
    await w.slack.until(() => w.slack.botMessages(w.review).length, WAIT_MS);
    await w.slack.until(() => w.logs.filter((line) => line.includes('will_retry')).length > 2, WAIT_MS);
    expect((await healthOf(w)).problems).toEqual([expect.stringContaining('is full')]);
    expect([mainRequests(claude).length, w.slack.botMessages().map(w.text)]).toEqual([
      1,
      [expect.stringContaining('is full')],
    ]);

    db.sqlite.pragma('max_page_count = 1000000');
    await w.idle();
    expect(w.slack.botMessages(w.ana.dmChannel).map(({ text }) => text)).toEqual(['Up to 5 days.']);
    expect(db.value<number>('SELECT usd FROM spending')).toBeGreaterThan(
      db.value<number>('SELECT total(cost) FROM runs')!,
    );
    await recovers(w);
  });

  test('when its clock is a year ahead, which erases nothing and stops no report', async () => {
    const w = await unwell({ slack: { now: Date.now }, settings: { report: { channel: 'CREPORT' } } });
    const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
    await w.restart(() => w.setClock(Date.now() + 365 * DAY_MS));
    await expectProblem(w, "This machine's clock says");
    await w.restart(() => w.setClock(Date.now()));
    await w.chores();
    expect((await cli(w.dir, ['trace', w.slack.permalink(answer)])).out).toContain(CARRY_OVER);

    const reports = w.slack.botMessages(w.reports).length;
    w.setClock(Date.now() + 8 * DAY_MS);
    await w.chores();
    expect(w.slack.botMessages(w.reports)).toHaveLength(reports + 1);
  });
});

describe('the index', () => {
  function damage(dir: string): void {
    const path = join(dir, 'data', readdirSync(join(dir, 'data')).find((name) => /^index.*db$/.test(name))!);
    const file = openSync(path, 'r+');
    const { size } = statSync(path);
    writeSync(file, Buffer.alloc(size / 2, 7), 0, size / 2, size / 4);
    closeSync(file);
  }

  test('is built again by any command that finds it damaged', async () => {
    const dir = folder(samplePolicies());
    for (const command of [
      ['ask', 'hotel cap in London?'],
      ['search', 'hotel cap in London?'],
    ]) {
      await cli(dir, ['policies']);
      damage(dir);
      expect(await cli(dir, command)).toMatchObject({ code: 0, out: expect.stringContaining('£210') });
    }
  });

  test('is built again under a serving bot, which goes on following the policies', async () => {
    const w = await workspace();
    const { library } = w.project.bot;
    const old = library.index;
    rmSync(old.path);
    await w.slack.until(() => library.index !== old, WAIT_MS);
    writeFiles(w.dir, { 'policies/gym.md': '# Gym\nThe gym allowance is £20.' });
    await w.slack.until(() => library.size === 4, WAIT_MS);
  });

  test.each(['process.exit(9)', 'for (;;);'])(
    'withholds a file that makes the indexer %s, and applies the rest',
    async (act) => {
      const dir = folder(HANDBOOK, { audiences: { managers: 'SMANAGERS' } });
      const project = await open(dir);
      writeFiles(dir, {
        'policies/bad.md': '# Bad\nText.',
        'policies/catalog.yml': 'travel.md:\n  audience: managers\n',
        'trap.cjs': `const fs = require('node:fs'); const read = fs.readFileSync;
        fs.readFileSync = (path, ...rest) => { if (String(path).endsWith('bad.md')) { ${act} } return read(path, ...rest); };
        require('node:module').syncBuiltinESMExports();`,
      });
      vi.stubEnv('NODE_OPTIONS', `--require ${join(dir, 'trap.cjs')}`);
      const { library } = project.bot;
      await refreshLibrary(library, project, { timeLimit: { ms: 8000, msPerMegabyte: 0 } }).finally(vi.unstubAllEnvs);
      expect(library.skipped).toEqual([{ path: 'bad.md', reason: expect.stringContaining('crashed the indexer') }]);
      expect((await project.ask('Meal cap in London?')).text).not.toContain('£55');
    },
  );
});

test('a message that is in hand at crash after crash is set aside, and the asker and reviewers are told', {
  timeout: 240_000,
}, async () => {
  const claude = await localClaude((request) =>
    JSON.stringify(request).includes('poison') ? hangs() : fiveDays(request),
  );
  const { slack, ana, ben, review, dir, env } = await emptyWorkspace({ claude });
  for (let crash = 1; crash <= 4; crash++) {
    const { child, done } = startCommand(dir, ['serve'], env);
    await slack.until(() => slack.connected, WAIT_MS);
    if (crash === 1) await ana.dm('poison leave?');
    await slack.until(() => mainRequests(claude).length === crash, WAIT_MS);
    child.kill('SIGKILL');
    await done;
    await slack.until(() => !slack.connected, WAIT_MS);
  }
  startCommand(dir, ['serve'], env);
  await slack.until(() => slack.connected, WAIT_MS);
  await ben.dm(CARRY_OVER);
  await slack.until(() => slack.botMessages().length === 3, WAIT_MS);
  expect([ana.dmChannel, ben.dmChannel, review].map((channel) => slack.botMessages(channel)[0]?.text)).toEqual([
    expect.stringContaining('Something went wrong'),
    'Up to 5 days.',
    expect.stringContaining('set it aside'),
  ]);
});

test('a frozen main thread ends the process, so that it can be started again', async () => {
  const dir = folder({
    'freeze.mts': `import { openDatabase } from '${packagePath('src/store/open.ts')}';
      import { startKeeper } from '${packagePath('src/store/keeper.ts')}';
      await startKeeper(openDatabase(import.meta.dirname), () => {}, 3000).emptyLog();
      for (;;);`,
  });
  const { signal, stderr } = spawnSync(process.execPath, ['--import', 'tsx', join(dir, 'freeze.mts')], {
    encoding: 'utf8',
  });
  expect([signal, stderr]).toEqual(['SIGKILL', expect.stringContaining('"frozen"')]);
});

test.each([['backup'], ['forget', 'U0123ABCD']])(
  '%s in the wrong folder fails, and makes no database',
  async (...command) => {
    const dir = folder({});
    for (const more of [[], ['--data', 'dta']])
      expect(await cli(dir, [...command, ...more])).toMatchObject({
        code: 2,
        err: expect.stringContaining('no database'),
      });
    expect(existsSync(join(dir, 'data'))).toBe(false);
  },
);
