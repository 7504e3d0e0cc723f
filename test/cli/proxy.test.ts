import { expect, onTestFinished, test } from 'vitest';
import { readEnvironment } from '../../src/cli/settings.ts';
import { connectToSlack, identify } from '../../src/slack/transport/api.ts';
import { createBolt } from '../../src/slack/transport/bolt.ts';
import { cli, folder, keyFor, localClaude, startCommand, wellClaude, writeFiles } from '../harness.ts';
import { cites } from '../servers/claude/index.ts';
import { startProxy } from '../servers/proxy.ts';
import type { Slack } from '../servers/slack/index.ts';
import { emptyWorkspace } from '../slack/workspace.ts';

const PATIENCE_MS = 30_000;

async function localProxy() {
  const proxy = await startProxy();
  onTestFinished(proxy.close);
  return proxy;
}

const callsTo = (slack: Slack) => slack.calls.map(({ method }) => `/api/${method}`).sort();
const under = (start: string, paths: string[]) => paths.filter((path) => path.startsWith(start)).sort();

/** Serves one question with the built command, and gives its log. */
async function serveOne(variables: (claudeHost: string) => NodeJS.ProcessEnv, http = false) {
  const claude = await localClaude((request) => cites(request, [{ text: '5 days.', quote: 'carry over 5' }]));
  const { slack, ana, dir, env } = await emptyWorkspace({ claude, http });
  const { child, output, done } = startCommand(dir, ['serve'], { ...env, ...variables(new URL(claude.url).host) });
  const port = await slack.until(() => /"port":(\d+)/.exec(output.err)?.[1], PATIENCE_MS);
  if (http) slack.deliverTo(`http://127.0.0.1:${port}/slack/events`);
  await ana.dm('How much leave can I carry over?');
  await slack.until(() => slack.botMessages().some(({ text }) => text === '5 days.'), PATIENCE_MS);
  child.kill('SIGTERM');
  const { code, err } = await done;
  expect(code).toBe(0);
  return { slack, claude, log: err };
}

test.each([
  ['Socket Mode', false],
  ['HTTP', true],
])('serve sends everything through the proxy, over %s', async (_, http) => {
  const proxy = await localProxy();
  const { slack, claude, log } = await serveOne(() => ({ HTTP_PROXY: proxy.url }), http);
  expect(under('/api/', proxy.paths())).toEqual(callsTo(slack));
  expect(under('/v1/', proxy.paths())).toHaveLength(claude.requestIds.length);
  expect(under('/link/', proxy.paths())).toHaveLength(http ? 0 : 1);
  for (const secret of proxy.secrets) expect(log).not.toContain(secret);
});

test('NO_PROXY exempts what it names, and nothing else', async () => {
  const proxy = await localProxy();
  const { slack } = await serveOne((claudeHost) => ({ http_proxy: proxy.url, no_proxy: `.example.com,${claudeHost}` }));
  expect(under('/v1/', proxy.paths())).toEqual([]);
  expect(under('/api/', proxy.paths())).toEqual(callsTo(slack));

  const unused = await localProxy();
  await serveOne(() => ({ HTTP_PROXY: unused.url, NO_PROXY: '127.0.0.1' }));
  expect(unused.tunnels).toEqual([]);
});

test('doctor and report --post use a proxy that .env names', async () => {
  const [proxy, claude] = [await localProxy(), await wellClaude()];
  const { slack, dir, env } = await emptyWorkspace({ claude, settings: { report: { channel: 'CREPORT' } } });
  writeFiles(dir, { '.env': `http_proxy=${proxy.url.replace('http://', '')}` });
  expect((await cli(dir, ['doctor'], { env })).code).toBe(0);
  expect((await cli(dir, ['report', '--post'], { env })).code).toBe(0);
  expect(under('/api/', proxy.paths())).toEqual(callsTo(slack));
  expect(under('/v1/', proxy.paths())).toHaveLength(claude.requestIds.length);
});

test("Bolt's own client uses the proxy", async () => {
  const proxy = await localProxy();
  const { slack } = await emptyWorkspace();
  const connection = { botToken: slack.botToken, apiUrl: slack.apiUrl };
  const api = connectToSlack({ ...connection, proxy: {} });
  const ignore = () => {};
  const log = { info: ignore, warn: ignore, error: ignore };
  const { app } = createBolt(
    { ...connection, signingSecret: slack.signingSecret, proxy: { http: proxy.url } },
    { api, identity: await identify(api), log, store: ignore, whatIsWrong: () => [] },
  );
  await app.client.auth.test({ token: slack.botToken });
  expect(proxy.paths()).toEqual(['/api/auth.test']);
});

test('https goes to HTTPS_PROXY, whose refusal is shown without the password', async () => {
  const [proxy, claude] = [await localProxy(), await localClaude()];
  const { slack, dir, env } = await emptyWorkspace({ claude });
  const secure = {
    ...env,
    ANTHROPIC_BASE_URL: claude.url.replace('http', 'https'),
    SLACK_API_URL: slack.apiUrl.replace('http', 'https'),
    HTTPS_PROXY: proxy.withPassword('xylophone'),
  };
  const { code, out, err } = await cli(dir, ['doctor'], { env: secure });
  expect(code).toBe(2);
  expect(out).toMatch(/could not answer a question .*the proxy answered HTTP 407/);
  expect(out).toMatch(/SLACK_BOT_TOKEN .*the proxy answered HTTP 407/);

  const serving = startCommand(dir, ['serve'], secure);
  await slack.until(() => serving.output.err.includes('slack.unreachable'), PATIENCE_MS);
  expect(out + err + serving.output.err).not.toContain('xylophone');
});

test.each(['ftp://pat:xylophone@127.0.0.1:1', 'http://pat:xylophone%@127.0.0.1:1', 'http://127.0.0.1:1/xylophone@x'])(
  'the proxy %s is refused unquoted, and only by a command that needs it',
  async (HTTPS_PROXY) => {
    const ask = (env: object) => cli(folder(), ['ask', 'meal cap'], { env: { ...env, HTTPS_PROXY } });
    const { code, err } = await ask(keyFor(await localClaude()));
    expect([code, err]).toEqual([2, expect.stringMatching(/^HTTPS_PROXY is not the address/)]);
    expect(err).not.toContain('xylophone');
    expect((await ask({})).code).toBe(0);
  },
);

test('the environment wins over .env whatever the case, and an empty variable switches the proxy off', () => {
  const dir = folder({ '.env': 'https_proxy=file\nHTTP_PROXY=file\nno_proxy=file' });
  expect(readEnvironment(dir, { HTTPS_PROXY: 'set', http_proxy: '' })).toEqual({
    HTTPS_PROXY: 'set',
    NO_PROXY: 'file',
  });
});

test('a command that uses no network does not wait for undici to load', async () => {
  const dir = folder();
  writeFiles(dir, { 'loaded.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join()));" });
  const env = { HTTPS_PROXY: 'http://127.0.0.1:1', NODE_OPTIONS: '--require ./loaded.cjs' };
  const { err } = await cli(dir, ['ask', 'meal cap'], { env });
  expect(err).toContain('better-sqlite3');
  expect(err).not.toContain('undici');
});
