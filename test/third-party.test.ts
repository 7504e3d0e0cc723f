// Our own servers share our reading of the APIs. These two were written by other people.

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import zlib from 'node:zlib';
import { WebClient } from '@slack/web-api';
import { createEmulator, defineEmulator } from 'emulate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cli, folder, startCommand } from './harness.ts';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The emulator has no public way to name an event URL, so this adds one to its dispatcher. */
async function sendEventsTo(url: string): Promise<void> {
  let dispatcher: any;
  const setup = ({ webhooks }: any) => {
    dispatcher = Object.getPrototypeOf(webhooks);
  };
  await (
    await createEmulator({ listen: false, service: defineEmulator({ name: 'probe', state: () => ({}), setup }) } as any)
  ).close();
  const { dispatch } = dispatcher;
  dispatcher.dispatch = function (...args: unknown[]) {
    if (!this.getSubscriptions().length) this.register({ owner: 'slack', events: ['*'], active: true, url });
    return dispatch.apply(this, args);
  };
}

test('against emulate: a mention is answered in its thread, and a 👎 makes a candidate', async () => {
  const [slackPort, botPort] = [await freePort(), await freePort()];
  await sendEventsTo(`http://127.0.0.1:${botPort}/slack/events`);
  const seed = {
    signing_secret: 'secret',
    users: [{ name: 'ana' }],
    oauth_apps: [
      { client_id: '1', client_secret: 'x', name: 'policybot', redirect_uris: [], bot_id: 'B1', bot_user_id: 'UBOT' },
    ],
    tokens: [
      { token: 'bot', type: 'bot', user_id: 'UBOT', bot_id: 'B1' },
      { token: 'ana', type: 'user', user: 'ana' },
    ],
  };
  const emulator = await createEmulator({
    service: 'slack',
    port: slackPort,
    baseUrl: `http://127.0.0.1:${slackPort}`,
    seed: { slack: seed },
  } as any);
  onTestFinished(() => emulator.close());
  const slackApiUrl = `${emulator.url}/api/`;
  const dir = folder();
  const { output } = startCommand(dir, ['serve'], {
    SLACK_BOT_TOKEN: 'bot',
    SLACK_SIGNING_SECRET: 'secret',
    SLACK_API_URL: slackApiUrl,
    PORT: String(botPort),
    LISTEN_HOST: '127.0.0.1',
  });
  await vi.waitUntil(() => output.err.includes('serving'), 20_000);

  const ana = new WebClient('ana', { slackApiUrl });
  const channel = 'C000000001';
  const { ts } = await ana.chat.postMessage({ channel, text: '<@UBOT> meal cap in Berlin?' });
  const answer = await vi
    .waitUntil(async () => (await ana.conversations.replies({ channel, ts: ts! })).messages?.[1], 10_000)
    .catch(() => expect.fail(output.err));
  expect(answer.text).toContain('€48');
  await ana.reactions.add({ channel, timestamp: answer.ts!, name: '-1' });
  await vi.waitUntil(async () => (await cli(dir, ['feedback', 'list'])).out.includes('meal cap in Berlin?'), 10_000);
});

// aimock needs zlib.crc32, which came with Node 20.15.
test.runIf('crc32' in zlib)(
  'against aimock: the loop runs its tools, and an answer with no citation is never shown',
  async () => {
    const { LLMock } = await import('@copilotkit/aimock');
    const mock = new LLMock({ host: '127.0.0.1', port: 0 });
    mock.on({ userMessage: 'failed these checks' }, { content: 'Still 99 days.' });
    mock.on({ userMessage: 'carry', hasToolResult: false }, {
      toolCalls: [{ name: 'search_docs', arguments: { query: 'unused leave' } }],
    } as any);
    mock.on({ userMessage: 'carry', hasToolResult: true }, { content: '99 days.' });
    await mock.start();
    onTestFinished(() => mock.stop());
    const dir = folder();
    const answer = (
      await cli(dir, ['ask', 'Can an employee carry over leave?', '--json'], {
        env: { ANTHROPIC_API_KEY: 'test', ANTHROPIC_BASE_URL: mock.url },
      })
    ).json();
    expect(answer).toMatchObject({ outcome: 'failed', failure: 'checks', text: expect.stringContaining('5 days') });
    expect(answer.text).not.toContain('99');
    expect((await cli(dir, ['trace'])).out).toMatch(/search_docs.*"unused leave"[\s\S]*check\.answer.*retry · failed/);
  },
);
