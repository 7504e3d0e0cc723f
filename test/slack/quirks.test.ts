import { describe, expect, test } from 'vitest';
import { movableClocks } from '../clock.ts';
import { cli, folder, localClaude } from '../harness.ts';
import { cites, type Request } from '../servers/claude/index.ts';
import { type Message, manifestGrants } from '../servers/slack/index.ts';
import { emptyWorkspace, type Workspace, workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const fiveDays = (request: Request) => cites(request, [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }]);

const logged = (w: Workspace, name: string) =>
  [...w.logs, ...w.errors].map((line) => JSON.parse(line)).filter(({ event }) => event === name);
const questionsHeld = (w: Workspace) => w.project.bot.db.column('SELECT question FROM run_questions');

describe('a group DM', () => {
  test('is answered when the bot is mentioned, and is as private as a private channel', async () => {
    const w = await workspace();
    const group = w.slack.addGroupDm(w.ana, w.ben);
    expect(await w.after(() => w.ana.say(group, CARRY_OVER))).toEqual([]);
    const answer = await w.answerTo(() => w.ana.mention(group, 'Meal cap in London?'));
    expect(answer).toMatchObject({ channel: group.id, thread_ts: expect.any(String) });
    expect(w.text(await w.answerTo(() => w.ben.say(group, 'and in Berlin?', { thread: answer })))).toContain('€48');
    expect(w.project.bot.db.column('SELECT privacy FROM runs')).toEqual(['private', 'private']);
    expect((await cli(w.dir, ['doctor'], { env: w.env })).out).not.toContain('Group DMs');
  });

  test('is not answered by an app that lacks its scopes, which does all else, and doctor warns', async () => {
    const { scopes, events } = manifestGrants();
    const released = (names: string[]) => names.filter((name) => !name.includes('mpim'));
    const w = await workspace({
      slack: { scopes: released(scopes), events: released(events) },
      settings: { people: { worker_type: { groups: { employee: 'CREPORT' } } } },
    });
    expect(w.text(await w.answerTo(() => w.ana.dm(CARRY_OVER)))).toContain('I assumed: employee');
    const group = w.slack.addGroupDm(w.ana, w.ben);
    const question = await w.ana.mention(group, CARRY_OVER);
    expect(w.slack.refusals).toEqual([]);
    w.allowed.refusals = true;
    expect(await w.after(() => w.slack.deliver({ ...question, type: 'app_mention' }))).toEqual([]);

    const { code, json } = await cli(w.dir, ['doctor', '--json'], { env: w.env });
    expect(code).toBe(0);
    expect(json().findings).toContainEqual({
      level: 'warning',
      text: expect.stringMatching(/Group DMs.*message\.mpim/),
    });
  });
});

test('a workspace that is moving to Enterprise Grid loses no question and no answer', async () => {
  const w = await workspace();
  for (const method of ['users.info', 'conversations.info', 'chat.postMessage'])
    w.slack.fail(method, { error: 'org_login_required' });
  expect(await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER))).toMatchObject({ channel: w.general.id });
});

describe('👀', () => {
  const hasEyes = (message: Message) => !!message.reactions?.length;
  const removals = (w: Workspace) => w.slack.calls.filter(({ method }) => method === 'reactions.remove');

  test.each([{ status: 500 }, { status: 429, retryAfter: 0 }, { drop: 'after' as const }])(
    'is removed after %o',
    async (fault) => {
      const w = await workspace({ claude: await localClaude(fiveDays) });
      w.slack.fail('reactions.remove', fault);
      const question = await w.ana.dm(CARRY_OVER);
      await w.slack.until(() => removals(w).length === 2);
      expect(hasEyes(question)).toBe(false);
    },
  );

  test('holds up no post and no shutdown, and the next start removes it', async () => {
    const w = await workspace({ claude: await localClaude(fiveDays) });
    w.slack.fail('reactions.remove', { status: 429, retryAfter: 3600 });
    const first = await w.ana.dm(CARRY_OVER);
    await w.slack.until(() => removals(w).length);
    await w.idle();
    await w.answerTo(() => w.ana.dm(CARRY_OVER));
    expect(hasEyes(first)).toBe(true);
    await w.restart();
    await w.slack.until(() => !w.ana.sees().some(hasEyes));
  });

  test('is added no more often than it can be removed', async () => {
    const clocks = movableClocks();
    const w = await workspace({ claude: await localClaude(fiveDays) });
    const people = Array.from({ length: 30 }, (_, index) => w.slack.addPerson({ name: `p${index}` }));
    expect(await w.after(() => Promise.all(people.map((person) => person.dm(CARRY_OVER))))).toHaveLength(30);
    await w.slack.until(() => removals(w).length === 20);
    expect(people.flatMap((person) => person.sees()).filter(hasEyes)).toEqual([]);
    clocks.pass(62_000);
    await w.ana.dm(CARRY_OVER);
    await w.slack.until(() => removals(w).length === 21);
  });
});

test('an event that does not parse is acked and logged, without its text', async () => {
  const w = await workspace();
  const event = { type: 'message', channel: w.ana.dmChannel.id, ts: { xylophone: 1 }, text: 'xylophone' };
  expect((await w.slack.deliver(event, { eventId: 'Ev1' })).acked).toBe(true);
  expect(logged(w, 'slack.event_unreadable')).toEqual([
    { event: 'slack.event_unreadable', id: 'Ev1', type: 'message', fields: ['event.ts'] },
  ]);
});

describe('when previous_message is []', () => {
  const deliver = (w: Workspace, { channel }: Message, event: object) =>
    w.slack.deliver({ type: 'message', channel, ts: String(Date.now() / 1000), previous_message: [], ...event });
  const change = (w: Workspace, message: Message) => deliver(w, message, { subtype: 'message_changed', message });
  const remove = (w: Workspace, message: Message) =>
    deliver(w, message, { subtype: 'message_deleted', deleted_ts: message.ts });

  test('an edit updates the answer once, and a deletion erases the question', async () => {
    const w = await workspace();
    const question = await w.ana.dm(CARRY_OVER);
    await w.idle();
    await w.after(() => change(w, question));
    const edited = { ...question, text: 'Meal cap in London?', edited: { ts: '1.000001' } };
    for (let times = 0; times < 2; times++) await w.after(() => change(w, edited));
    expect(w.slack.botMessages().map(w.text)).toEqual([expect.stringContaining('£55')]);
    expect(w.slack.calls.filter(({ method }) => method === 'chat.update')).toHaveLength(1);
    await w.after(() => remove(w, question));
    expect(questionsHeld(w)).toEqual([]);
  });

  test('a reply that is deleted while it waits for its answer is not kept', async () => {
    const w = await workspace();
    const answer = await w.answerTo(() => w.ana.mention(w.general, 'Meal cap?'));
    const release = w.slack.hold('users.info');
    await remove(w, await w.ben.say(w.general, 'and in Berlin?', { thread: answer }));
    await w.after(async () => release());
    expect(questionsHeld(w)).toEqual(['Meal cap?']);
  });
});

test('a question that Slack redelivers after its deletion is neither answered nor kept', async () => {
  const w = await workspace();
  const question = await w.ana.mention(w.general, CARRY_OVER, { deliver: false });
  await w.after(() => w.ana.remove(question));
  expect([await w.after(() => w.slack.redeliver(question)), questionsHeld(w)]).toEqual([[], []]);
});

test.each([0, 60_000])('the new answer replaces "Asking again…" when the ack lags by up to %i ms', async (ackLagMs) => {
  const w = await workspace({ slack: { ackLagMs } });
  const answer = await w.answerTo(() => w.ana.mention(w.general, 'How big is the spoke fund?'));
  await w.after(() => w.ben.react(answer, '-1'));
  await w.home(w.rita);
  await w.opens(w.rita, w.rita.home, 'Review');
  await w.opens(w.rita, w.rita.modal, 'Teach search a word');
  await w.rita.submit({ say: 'spoke fund', means: 'cycle to work' });
  await w.viewsIdle();
  expect(w.text(w.rita.modal)).toContain('£900');
});

describe('an error from Slack', () => {
  test.each([
    [{ error: 'is_archived' }, 'outbox.refused', { slack: 'is_archived' }],
    [{ error: 'fatal_error' }, 'slack.will_retry', { slack: 'fatal_error' }],
    [{ status: 503 }, 'slack.will_retry', { slack: 'internal_error', status: 503 }],
    [{ status: 429, retryAfter: 0 }, 'slack.will_retry', { slack: 'ratelimited' }],
  ])('such as %o is logged with its reason and request id, and no text', async (fault, event, reason) => {
    const w = await workspace();
    w.allowed.errors = true;
    w.slack.fail('chat.postMessage', fault);
    await w.after(() => w.ana.dm('Can I carry over xylophone leave?'));
    const { requestId, method } = w.slack.calls.find((call) => call.fault)!;
    expect(logged(w, event)).toMatchObject([{ ...reason, method, requestId }]);
    expect([...w.logs, ...w.errors].join()).not.toMatch(/xylophone|5 days/);
  });

  test('is shown by doctor with its request id', async () => {
    const w = await emptyWorkspace();
    w.slack.fail('auth.test', { error: 'token_revoked' });
    const { out } = await cli(w.dir, ['doctor'], { env: w.env });
    expect(out).toContain(`(token_revoked, request ${w.slack.calls.find((call) => call.fault)!.requestId})`);
  });
});

test('init says to switch on Delayed Events', async () => {
  expect((await cli(folder({}), ['init'])).out).toContain('switch on Delayed Events');
});
