import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { packagePath } from '../../src/support/package.ts';
import {
  bytesIn,
  cli,
  folder,
  HANDBOOK,
  jsonLines,
  localClaude,
  mainRequests,
  startCommand,
  wellClaude,
} from '../harness.ts';
import { cites } from '../servers/claude/index.ts';
import { EVENT_SCOPES, METHOD_SCOPES, manifestGrants } from '../servers/slack/index.ts';
import { faultRun } from './chaos.ts';
import { wrongAsCase } from './reviewing.ts';
import { emptyWorkspace, type Workspace, workspace } from './workspace.ts';

const DAY_MS = 86_400_000;

test('with redeliveries, 429s, 500s, dropped connections and kills, nothing is lost and nothing is answered twice', {
  timeout: 240_000,
}, async () => {
  const result = await faultRun({ dir: folder({}), events: 200, kills: 5, seed: 1 });
  expect(result).toMatchObject({ unanswered: 0, answeredTwice: 0, signalsLost: 0 });
  expect(result.signals).toBeGreaterThan(0);
});

test('a second serve is refused, other commands work beside the first, and SIGTERM finishes the work in hand', async () => {
  const claude = await localClaude((request) => cites(request, [{ text: '5 days.', quote: 'carry over 5' }]));
  const { slack, ana, dir, env } = await emptyWorkspace({ claude });
  const serving = startCommand(dir, ['serve'], env);
  await slack.until(() => slack.connected, 20_000);
  expect(await cli(dir, ['serve'], { env })).toMatchObject({
    code: 2,
    err: expect.stringContaining('already running'),
  });
  const { run_id } = (await cli(dir, ['ask', 'meal cap', '--json'])).json();
  expect((await cli(dir, ['backup', 'copy/policybot.db'])).code).toBe(0);
  expect((await cli(dir, ['trace', run_id, '--data', 'copy'])).out).toContain('Q: meal cap');
  expect((await cli(dir, ['backup', 'copy/policybot.db'])).err).toContain('exists already');
  const data = join(dir, 'data');
  expect(
    [data, ...readdirSync(data).map((name) => join(data, name))].filter((path) => statSync(path).mode & 0o077),
  ).toEqual([]);

  claude.latencyMs = 300;
  await ana.dm('How much xylophone leave can I carry over?');
  await vi.waitUntil(() => mainRequests(claude).length, 10_000);
  serving.child.kill('SIGTERM');
  const { code, err } = await serving.done;
  expect([code, slack.botMessages().map(({ text }) => text)]).toEqual([0, ['5 days.']]);
  expect(
    err
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toEqual(['serving', 'answered', 'stopped']);
  for (const secret of ['xylophone', slack.botToken, slack.appToken, claude.apiKey]) expect(err).not.toContain(secret);
});

test('the manifest asks for just the scopes that the code and its events need', () => {
  const source = bytesIn(packagePath('src'));
  const calls = (method: string) => new RegExp(`\\b${method.replaceAll('.', '\\s*\\.')}\\b`).test(source);
  const { scopes, events } = manifestGrants();
  const used = [
    ...Object.entries(METHOD_SCOPES).filter(([method]) => calls(method)),
    ...Object.entries(EVENT_SCOPES).filter(([event]) => events.includes(event)),
  ];
  const options = used.map(([, needs]) => [needs].flat().filter(Boolean)).filter((needs) => needs.length);
  expect(options.filter((needs) => !needs.some((scope) => scopes.includes(scope!)))).toEqual([]);
  expect(scopes.filter((scope) => scope !== 'commands' && !options.flat().includes(scope))).toEqual([]);
  expect(readFileSync(packagePath('manifest.yml'), 'utf8')).toMatch(
    /home_tab_enabled: true\s+messages_tab_enabled: true\s+messages_tab_read_only_enabled: false/,
  );
});

test('doctor passes a good setup, and says how to mend each fault of a bad one', async () => {
  const claude = await wellClaude();
  const good = await emptyWorkspace({ claude });
  expect(await cli(good.dir, ['doctor'], { env: good.env })).toMatchObject({
    code: 0,
    out: expect.stringContaining('Ready to serve'),
  });

  const settings = {
    model: 'claude-nonesuch',
    review: { channel: 'CREPORT' },
    report: { channel: 'CGONE' },
    audiences: { managers: 'SGONE' },
  };
  const bad = await emptyWorkspace({
    claude,
    settings,
    slack: { scopes: manifestGrants().scopes.filter((scope) => scope !== 'reactions:read') },
  });
  const { code, out } = await cli(bad.dir, ['doctor'], { env: { ...bad.env, SLACK_APP_TOKEN: 'xapp-wrong' } });
  expect(code).toBe(2);
  for (const fault of [
    'model claude-nonesuch',
    'SLACK_APP_TOKEN does not work',
    'lacks the scopes reactions:read',
    'review.channel is public',
    '/invite @policybot',
    'members of SGONE',
  ]) {
    expect(out).toContain(fault);
  }
  claude.refusals.length = 0;
});

/** Ana's words, in every place that they can get to: a thread, a correction, a label, a case and its trials. */
async function spreadAnasWords(w: Workspace) {
  const answer = await w.answerTo(() => w.ana.mention(w.general, 'How big is the xylophone fund?'));
  await w.after(() => w.ben.say(w.general, 'and in Berlin?', { thread: answer }));
  await w.after(() => w.ana.react(answer, '-1'));
  await w.home(w.rita);
  await w.opens(w.rita, w.rita.home, 'Review');
  await wrongAsCase(w, w.rita);
  await w.rita.submit({ source: 'TRAVEL', mustSay: '£900' });
  await cli(w.dir, ['eval']);
  const bens = await w.answerTo(() => w.ben.mention(w.general, 'Meal cap in London?'));
  await w.after(() => w.ana.say(w.general, "that's wrong, xylophone says £60", { thread: bens }));
  await w.after(() => w.ana.dm('Is xylophone therapy covered?'));
  await w.home(w.ana);
  await w.ana.select(w.ana.home, 'set_country', 'DE');
  expect(bytesIn(join(w.dir, 'data'))).toContain('xylophone');
}

test.each(['Home', 'forget'])(
  'after erasure through %s, the text and the id are gone from the bytes of the data folder',
  async (way) => {
    const w = await workspace({ settings: { review: { channel: 'CREVIEW', reviewers: 1 } } });
    await spreadAnasWords(w);
    if (way === 'forget')
      expect((await cli(w.dir, ['forget', w.ana.id])).out).toContain('Erased 2 questions and 2 votes or corrections');
    else {
      expect(await w.opens(w.ana, w.ana.home, 'my_data')).toMatch(
        /xylophone therapy[\s\S]*xylophone says[\s\S]*Germany/,
      );
      await w.ana.submit();
      await w.home(w.ben);
    }
    expect(bytesIn(join(w.dir, 'data'))).not.toMatch(new RegExp(`xyloph|${w.ana.id}`));
    expect((await cli(w.dir, ['report', '--json'])).json()).toMatchObject({
      usage: { questions: 4 },
      queue: { size: 0 },
    });
  },
);

test('deleting a question deletes our copy and withdraws its candidate', async () => {
  const w = await workspace();
  const question = await w.ana.mention(w.general, 'Can I carry over xylophone leave?');
  await w.idle();
  await w.after(() => w.ben.react(w.slack.replies(question)[0]!, '-1'));
  await w.after(() => w.ana.remove(question));
  await w.chores();
  expect((await cli(w.dir, ['feedback', 'list', '--json'])).json().candidates).toEqual([]);
  expect(bytesIn(join(w.dir, 'data'))).not.toContain('xyloph');
});

test("text expires after 90 days, but figures, open candidates and the baseline's trials stay", async () => {
  const w = await workspace({
    files: { ...HANDBOOK, 'evals/a.jsonl': jsonLines({ id: 'meal', q: 'Meal cap in London?', must_contain: ['£55'] }) },
  });
  const plain = await w.answerTo(() => w.ana.mention(w.general, 'Can I carry over xylophone leave?'));
  const flagged = await w.answerTo(() => w.ana.mention(w.general, 'Can I get a bicycle?'));
  await w.after(() => w.ben.react(flagged, '-1'));
  const trial = (await cli(w.dir, ['eval', '--json'])).json().cases[0].trials[0].run_id;
  await cli(w.dir, ['baseline', 'set']);
  const traces = () =>
    Promise.all(
      [w.slack.permalink(plain), w.slack.permalink(flagged), trial].map(async (id) =>
        (await cli(w.dir, ['trace', id, '--json'])).json(),
      ),
    );
  for (const [days, kept] of [
    [89, true],
    [91, false],
  ] as const) {
    w.setClock(Date.now() + days * DAY_MS);
    await w.chores();
    expect((await traces()).map(({ question, spans }) => [!!question, spans.length])).toEqual([
      [kept, 3],
      [true, 3],
      [true, 3],
    ]);
  }
  expect(bytesIn(join(w.dir, 'data'))).not.toContain('xyloph');
});

test('words edited out of a question, or deleted while a post waits, are not kept', async () => {
  const w = await workspace();
  const question = await w.ana.mention(w.general, 'Is IVF paid for, asking for Xylophone?');
  await w.after(() => w.ana.edit(question, `<@${w.slack.botUserId}> Is IVF paid for?`));
  const dm = await w.ben.dm('Is xylophone therapy covered?');
  await w.idle();
  w.slack.fail('chat.postMessage', { status: 429, retryAfter: 1 }, Infinity);
  await w.ben.react(w.slack.botMessages().at(-1)!, '-1');
  await w.slack.until(() => w.logs.some((line) => line.includes('will_retry')));
  expect(await w.after(() => w.ben.remove(dm))).toEqual([]);
  w.slack.heal();
  await w.chores();
  expect(bytesIn(join(w.dir, 'data'))).not.toMatch(/xyloph/i);
});

test('someone forgotten while being answered is not stored afterwards', async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const claude = await localClaude((request) =>
    held.then(() => cites(request, [{ text: 'Yes.', quote: 'carry over' }])),
  );
  const w = await workspace({ claude });
  await w.ana.dm('Can I carry over leave?');
  await vi.waitUntil(() => mainRequests(claude).length, 10_000);
  await cli(w.dir, ['forget', w.ana.id]);
  expect([await w.after(async () => release()), w.project.bot.db.all('SELECT * FROM runs')]).toEqual([[], []]);
});

test('an erased case does not come back from its export', async () => {
  const w = await workspace({ settings: { review: { channel: 'CREVIEW', reviewers: 1 } } });
  await spreadAnasWords(w);
  await cli(w.dir, ['feedback', 'export']);
  expect(bytesIn(join(w.dir, 'evals'))).toContain('xylophone');
  expect((await cli(w.dir, ['forget', w.ana.id])).err).toContain('export them');
  await cli(w.dir, ['feedback', 'export']);
  expect(bytesIn(join(w.dir, 'evals'))).toBe('');
});
