import type { AddressInfo } from 'node:net';
import { App, LogLevel } from '@slack/bolt';
import { WebClient } from '@slack/web-api';
import { expect, onTestFinished, test } from 'vitest';
import { movableClocks } from '../clock.ts';
import {
  blockProblems,
  METHOD_SCOPES,
  METHOD_TIERS,
  render,
  type Slack,
  type SlackOptions,
  startSlack,
  viewProblems,
} from './slack/index.ts';

const plain = (text: string) => ({ type: 'plain_text' as const, text });
const section = (text: string) => ({ type: 'section', text: { type: 'mrkdwn', text } });
const button = (label: string) => ({ type: 'button', action_id: label.toLowerCase(), text: plain(label) });
const actions = (...elements: object[]) => ({ type: 'actions', elements });
const element = { type: 'plain_text_input', action_id: 'text', initial_value: 'old', max_length: 5 };
const input = { type: 'input', block_id: 'why', label: plain('Why'), element };
const form = {
  type: 'modal' as const,
  callback_id: 'form',
  title: plain('Flag'),
  submit: plain('Go'),
  blocks: [input],
};

async function workspace(options?: SlackOptions) {
  const slack = await startSlack(options);
  onTestFinished(() => slack.close());
  const ann = slack.addPerson({ name: 'Ann' });
  const web = new WebClient(slack.botToken, {
    slackApiUrl: slack.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: LogLevel.ERROR,
  });
  return { slack, ann, web, channel: slack.addChannel({ name: 'general', members: [ann] }) };
}

async function startApp(slack: Slack, socketMode: boolean) {
  const { botToken: token, appToken, signingSecret, apiUrl: slackApiUrl } = slack;
  const app = new App({
    token,
    appToken,
    signingSecret,
    socketMode,
    clientOptions: { slackApiUrl },
    logLevel: LogLevel.ERROR,
  });
  const heard: Record<string, any>[] = [];
  app.event(
    /./,
    async ({ event, body, context }) => void heard.push({ ...event, id: body.event_id, retry: context.retryNum }),
  );
  app.event('app_mention', async ({ event, say }) => {
    await say({ thread_ts: event.ts, text: 'Hi', blocks: [section('*25* days'), actions(button('Flag'))] });
  });
  app.command('/policy', ({ ack }) => ack({ text: 'Hm', blocks: [actions(button('Share'))] }));
  app.action('share', ({ ack, respond }) => ack().then(() => void respond({ text: 'Shared', replace_original: true })));
  app.action('flag', async ({ ack, body, client }) => {
    await client.views.open({ trigger_id: (body as any).trigger_id, view: form });
    await ack();
  });
  app.view('form', ({ ack, view }) => {
    const why = view.state.values.why!.text!.value;
    if (why === 'long') return ack({ response_action: 'update', view: { ...form, title: plain('x'.repeat(25)) } });
    return why === 'old' ? ack({ response_action: 'errors', errors: { why: 'Say more' } }) : ack();
  });
  const server = await (socketMode ? app.start() : app.start({ port: 0, host: '127.0.0.1' }));
  if (!socketMode) slack.deliverTo(`http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`);
  onTestFinished(async () => void (await app.stop()));
  return heard;
}

test.each(['socket', 'http'])('drives a Bolt app over %s', async (transport) => {
  const { slack, ann, channel } = await workspace();
  const heard = await startApp(slack, transport === 'socket');
  const question = await ann.mention(channel, 'leave?');
  const answer = await slack.until(() => slack.replies(question)[0]);
  expect(render(answer)).toBe('25 days\n[Flag]');

  await ann.click(answer, 'Flag');
  expect(render(ann.modal)).toBe('== Flag ==\nWhy\n‹old›\n[Go]');
  expect((await ann.submit()).errors).toEqual({ why: 'Say more' });
  await expect(ann.submit({ why: 'too long' })).rejects.toThrow('0 to 5 characters');
  await ann.submit({ why: 'long' });
  expect(slack.refusals).toMatchObject([{ method: 'view_submission ack' }]);
  expect((await ann.forgeSubmit(form, { why: 'old' })).action).toBe('errors');
  expect((await ann.submit({ why: 'new' })).view).toBeUndefined();

  await ann.command(channel, '/policy', 'leave?');
  await ann.click(ann.sees().at(-1), 'Share');
  await slack.until(() => ann.sees().at(-1)?.text === 'Shared');

  await ann.react(answer, '-1');
  await ann.remove(question);
  await slack.redeliver(await ann.dm('hello'), { retry: 2 });
  await slack.until(() => heard.length === 6);
  expect(heard.slice(2)).toMatchObject([
    { type: 'reaction_added', item_user: slack.botUserId },
    { subtype: 'message_changed', message: { subtype: 'tombstone' } },
    { channel_type: 'im' },
    { id: heard[4]!.id, retry: 2 },
  ]);
});

test('retries an event until the socket is back', async () => {
  const { slack, ann } = await workspace({ autoRetry: true });
  const heard = await startApp(slack, true);
  slack.disconnectSocket({ refuseReconnects: 1 });
  expect(slack.connected).toBe(false);
  await ann.dm('still there?');
  expect((await slack.until(() => heard[0])).retry).toBeGreaterThan(0);
});

test('refuses what Slack refuses', async () => {
  const { slack, ann, web, channel } = await workspace();
  const post = (more: object) => web.chat.postMessage({ channel: channel.id, text: 'x', ...more });
  await expect(post({ token: 'wrong' })).rejects.toThrow('invalid_auth');
  await expect(post({ channel: slack.addChannel({ name: 'a', bot: false }).id })).rejects.toThrow('not_in_channel');
  await expect(post({ blocks: [section('x'.repeat(3001))] })).rejects.toThrow('invalid_blocks');
  await expect(post({ blocks: Array(5).fill(section('x'.repeat(3000))) })).rejects.toThrow('msg_blocks_too_long');
  await expect(web.conversations.info({ channel: ann.dmChannel.id })).rejects.toThrow('missing_scope');
  await expect(web.views.open({ trigger_id: '1', view: form })).rejects.toThrow('invalid_trigger_id');
  expect(blockProblems([actions(button('A'), button('A'))], 'message')).toHaveLength(1);
  expect(blockProblems([{ type: 'markdown', text: 'x' }], 'home')).toHaveLength(1);
  expect(viewProblems({ ...form, submit: undefined })).toHaveLength(1);
  await post({ text: '<!here>', blocks: [{ type: 'markdown', text: '&#64;channel hr@here.com' }] });
  expect(slack.pings.map((ping) => ping.who)).toEqual(['here', 'channel']);
});

test('each method has its own tier, and posts a limit in each channel', async () => {
  const clocks = movableClocks();
  const { slack, ann, web, channel } = await workspace();
  expect(Object.keys(METHOD_TIERS)).toEqual(Object.keys(METHOD_SCOPES));
  const allowed = async (call: () => Promise<unknown>) =>
    (await Promise.allSettled(Array.from({ length: 110 }, call))).filter(({ status }) => status === 'fulfilled').length;
  expect(await allowed(() => web.usergroups.list())).toBe(20);
  expect(await allowed(() => web.conversations.info({ channel: channel.id }))).toBe(50);
  expect(await allowed(() => web.users.info({ user: ann.id }))).toBe(100);
  for (const { id } of [channel, ann.dmChannel])
    expect(await allowed(() => web.chat.postMessage({ channel: id, text: 'x' }))).toBe(60);
  expect(slack.refusals[0]).toMatchObject({ method: 'usergroups.list', error: 'ratelimited' });
  clocks.pass(60_000);
  expect(await allowed(() => web.usergroups.list())).toBe(20);
});

test("a submission's ack overtakes an update that is sent straight after it", async () => {
  const { slack, ann, web, channel } = await workspace({ ackLagMs: 60_000 });
  const { botToken: token, appToken, apiUrl: slackApiUrl } = slack;
  const app = new App({ token, appToken, socketMode: true, clientOptions: { slackApiUrl }, logLevel: LogLevel.ERROR });
  app.command('/policy', ({ ack, body }) =>
    web.views.open({ trigger_id: body.trigger_id, view: form }).then(() => ack()),
  );
  app.view('form', async ({ ack, view }) => {
    await ack({ response_action: 'update', view: { ...form, title: plain('Wait') } });
    await web.views.update({ view_id: view.id, view: { ...form, title: plain('Done') } });
  });
  await app.start();
  onTestFinished(async () => void (await app.stop()));
  await ann.command(channel, '/policy');
  expect(render((await ann.submit()).view)).toContain('Wait');
});

test('a fault strikes before or after the post, and history shows which', async () => {
  const { slack, web, channel } = await workspace();
  const post = (text: string) => web.chat.postMessage({ channel: channel.id, text });
  const { ts: oldest } = await post('first');
  for (const fault of [{ status: 429 }, { drop: 'before' }, { drop: 'after' }] as const) {
    slack.fail('chat.postMessage', fault);
    await expect(post(Object.values(fault).join())).rejects.toThrow();
  }
  await post('last');
  const pages = [];
  for await (const page of web.paginate('conversations.history', { channel: channel.id, oldest, limit: 1 }))
    pages.push(page);
  expect(pages).toMatchObject([{ messages: [{ text: 'last' }] }, { messages: [{ text: 'after' }] }]);
});
