import { describe, expect, test } from 'vitest';
import { cli, HANDBOOK, localClaude, mainRequests } from '../harness.ts';
import { cites, type Request } from '../servers/claude/index.ts';
import { workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const fiveDays = (request: Request) => cites(request, [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }]);

describe.each([{ http: false }, { http: true }])('with http: $http', (transport) => {
  test('answers a DM, a mention in its thread, and /policy in the DM', async () => {
    const w = await workspace(transport);
    const dm = await w.answerTo(() => w.ana.dm(CARRY_OVER));
    expect(dm.thread_ts).toBeUndefined();
    expect(w.text(dm)).toMatch(/carry over 5 days[\s\S]*Leave Policy · §4 Carry-over/);
    expect(JSON.stringify(dm.blocks)).toContain('<https://example.com/leave#4-carry-over|Leave Policy>');

    const question = await w.ben.mention(w.general, 'meal cap in London?');
    await w.idle();
    expect(w.slack.replies(question).map(w.text)).toEqual([expect.stringContaining('£55')]);

    const command = await w.answerTo(() => w.ben.command(w.general, '/policy', 'cycle to work limit?'));
    expect(command.channel).toBe(w.ben.dmChannel.id);
    expect(w.text(command)).toMatch(/You asked: cycle to work limit\?[\s\S]*£900/);
  });

  test('gives no ack for an event that it could not store', async () => {
    const w = await workspace({ ...transport, slack: { ackTimeoutMs: 400 } });
    w.project.bot.db.sqlite.exec(
      "CREATE TEMP TRIGGER full BEFORE INSERT ON inbox BEGIN SELECT raise(ABORT, 'disk full'); END",
    );
    const message = await w.ana.dm(CARRY_OVER, { deliver: false });
    expect((await w.slack.deliver({ ...message, type: 'message' })).acked).toBe(false);
    w.project.bot.db.sqlite.exec('DROP TRIGGER full');
    await w.slack.redeliver(message);
    expect(w.text(await w.slack.until(() => w.slack.botMessages()[0]))).toContain('5 days');
  });

  test('is healthy only while Slack can be reached', async () => {
    const w = await workspace(transport);
    const status = async () => (await fetch(`http://127.0.0.1:${w.port}/healthz`)).status;
    if (transport.http) w.slack.fail('auth.test', { status: 503 }, Infinity);
    else {
      expect(await status()).toBe(200);
      w.slack.disconnectSocket({ abrupt: true, refuseReconnects: Infinity });
    }
    await w.slack.until(async () => (await status()) === 503);
    w.slack.heal();
    await w.slack.until(async () => (await status()) === 200, 20_000);
  });
});

test('one mention, delivered three times while the model is busy, gets one run and one answer', async () => {
  const claude = await localClaude(fiveDays);
  claude.latencyMs = 200;
  const w = await workspace({ claude });
  const answer = await w.answerTo(async () => {
    const message = await w.ana.mention(w.general, CARRY_OVER);
    await w.slack.redeliver(message, { retry: 1 });
    await w.slack.redeliver(message, { retry: 2 });
  });
  expect(w.text(answer)).toMatch(/Up to 5 days\. \[1\][\s\S]*> Employees may carry over 5 days of unused leave\./);
  expect(mainRequests(claude)).toHaveLength(1);
  await w.slack.until(() => w.slack.calls.some(({ method }) => method === 'reactions.add'));
});

test('a retry that is the first to arrive is answered once, also across a restart', async () => {
  const w = await workspace();
  const message = await w.ana.mention(w.general, CARRY_OVER, { deliver: false });
  await w.answerTo(() => w.slack.redeliver(message, { retry: 1 }));
  await w.restart();
  expect(await w.after(() => w.slack.redeliver(message, { retry: 3 }))).toEqual([]);
});

test('trivial edits, link previews, touched parents and other bots get no answer and no model call', async () => {
  const claude = await localClaude(fiveDays);
  const w = await workspace({ claude });
  const question = await w.ana.mention(w.general, CARRY_OVER);
  await w.idle();
  const [answer] = w.slack.replies(question);
  const other = w.slack.addBot();
  w.general.add(other);
  const calls = claude.requests.length;
  const posted = await w.after(async () => {
    await w.ana.edit(question, `<@${w.slack.botUserId}> how much leave can I carry over`);
    await w.slack.deliver({
      type: 'app_mention',
      channel: question.channel,
      ts: question.ts,
      user: w.ana.id,
      text: question.text,
      edited: {},
    });
    await w.slack.unfurl(answer!);
    await w.slack.touch(question);
    await other.say(w.general, 'Is that right? What about Berlin?', { thread: question });
  });
  expect(posted).toEqual([]);
  expect(claude.requests).toHaveLength(calls);
});

test.each(['thread_broadcast', 'file_share'])('answers a question with the subtype %s', async (subtype) => {
  const w = await workspace();
  const first = await w.answerTo(() => w.ana.mention(w.general, 'Meal cap?'));
  expect(w.text(await w.answerTo(() => w.ana.say(w.general, `${CARRY_OVER}`, { thread: first, subtype })))).toContain(
    '5 days',
  );
});

test("a follow-up keeps its context with no mention, and without reading Slack's history", async () => {
  const w = await workspace();
  for (const method of ['conversations.history', 'conversations.replies'])
    w.slack.fail(method, { status: 429, retryAfter: 60 }, 99);
  const first = await w.answerTo(() => w.ana.mention(w.general, 'Meal cap?'));
  const second = w.text(await w.answerTo(() => w.ana.say(w.general, 'and in Berlin?', { thread: first })));
  expect(second).toContain('€48');
  expect(second).not.toContain('£55');
  await w.answerTo(() => w.ben.dm('What is the meal cap in Berlin?'));
  expect(w.text(await w.answerTo(() => w.ben.dm('what about London')))).toContain('£55');
  expect(w.text(await w.answerTo(() => w.ben.dm(CARRY_OVER)))).toContain('5 days');
});

test('the model gets earlier questions and answers, and never a correction', async () => {
  const claude = await localClaude(fiveDays);
  const w = await workspace({ claude });
  const first = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  await w.after(() => w.ben.say(w.general, "actually it's 40 days", { thread: first }));
  await w.answerTo(() => w.ana.say(w.general, 'and can I carry over more?', { thread: first }));
  const { messages } = mainRequests(claude).at(-1)!;
  expect(messages.slice(0, 2).map(({ content }) => content)).toEqual([CARRY_OVER, 'Up to 5 days.']);
  expect(JSON.stringify(messages)).not.toContain('40 days');
});

test('reads a question as its author typed it, and finds its trace by permalink', async () => {
  const w = await workspace();
  const answer = await w.answerTo(() =>
    w.ana.mention(
      w.general,
      `T&amp;E for <@${w.ben.id}> &lt;b&gt; in <https://example.com|a link> <mailto:a@b.co|a@b.co>`,
    ),
  );
  const trace = (await cli(w.dir, ['trace', w.slack.permalink(answer), '--json'])).json();
  expect(trace.question).toBe('T&E for @Ben <b> in a link (https://example.com) a@b.co');
});

test.each([{ error: 'internal_error' }, { status: 500 }, { drop: 'before' as const }])(
  'recovers when the first reconnect meets %o',
  async (refusal) => {
    const w = await workspace({ slack: { autoRetry: true } });
    w.slack.disconnectSocket({ refuseReconnects: 1, refusal });
    await w.slack.until(
      () => w.slack.calls.filter(({ method }) => method === 'apps.connections.open').length > 1 && w.slack.connected,
      20_000,
    );
    expect(w.text(await w.answerTo(() => w.ana.dm(CARRY_OVER)))).toContain('5 days');
  },
);

test('says what is wrong with an overlong question, and when someone asks too often', async () => {
  const w = await workspace({ settings: { limits: { questions_per_hour: 1 } } });
  expect((await w.answerTo(() => w.ana.dm('leave '.repeat(700)))).text).toContain('the limit is 4,000');
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  expect((await w.answerTo(() => w.ana.dm('Meal cap in London?'))).text).toContain('limit of 1 questions an hour');
  expect((await w.answerTo(() => w.ana.dm('my boss is bullying me'))).text).toContain('in confidence');
});

test('stores nothing of talk that does not concern it, nor the text of chatter', async () => {
  const w = await workspace();
  await w.after(() => w.ana.say(w.general, 'zanzibar for lunch?'));
  const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  expect(await w.after(() => w.ben.say(w.general, 'haha nice, off to zanzibar', { thread: answer }))).toEqual([]);
  expect(w.project.bot.db.all('SELECT job FROM inbox')).toEqual([{ job: null }, { job: null }]);
  expect(w.project.bot.db.all('SELECT * FROM signals')).toEqual([]);
});

describe('posting', () => {
  test.each([
    { status: 500, after: true },
    { drop: 'after' as const },
    { status: 500 },
    { drop: 'before' as const },
    { status: 429, retryAfter: 0 },
  ])('one answer arrives after %o, and takes votes', async (fault) => {
    const w = await workspace();
    w.slack.fail('chat.postMessage', fault);
    const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
    await w.after(() => w.ben.react(answer, '-1'));
    expect(await w.home(w.rita)).toContain(CARRY_OVER);
  });

  test('a limit on posting does not stall Home or modals', async () => {
    const w = await workspace();
    w.slack.fail('chat.postMessage', { status: 429, retryAfter: 1 }, Infinity);
    await w.ana.dm(CARRY_OVER);
    await w.slack.until(() => w.logs.some((line) => line.includes('will_retry')));
    await w.home(w.ana);
    expect(await w.opens(w.ana, w.ana.home, 'my_data')).toContain(CARRY_OVER);
    expect(w.slack.botMessages()).toEqual([]);
    w.slack.heal();
    await w.idle();
    expect(w.slack.botMessages()).toHaveLength(1);
  });

  test('a workspace that refuses the newer blocks still gets the answer and its buttons', async () => {
    const w = await workspace();
    w.allowed.refusals = true;
    w.slack.refuseBlockType('markdown');
    const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
    await w.after(() => w.ana.click(answer, 'Not right'));
    expect(w.text(answer)).toContain('5 days');
    expect(await w.home(w.rita)).toContain(CARRY_OVER);
  });

  test.each([3001, 14_000])('an answer of %i characters is delivered with its links whole', async (length) => {
    const link = '[the leave portal](https://portal.example.com/leave)';
    const text = `${link} and so on `
      .repeat(length / 50)
      .slice(0, length)
      .replace(/\[[^)]*$/, '');
    const w = await workspace({
      claude: await localClaude((request) => cites(request, [{ text, quote: 'carry over 5 days' }])),
    });
    const posted = await w.after(() => w.ana.dm(CARRY_OVER));
    const pieces = posted.flatMap(({ blocks }) => blocks!).filter(({ type }) => type === 'markdown');
    expect(pieces.flatMap(({ text }) => text.split(link).slice(1))).toHaveLength(text.split(link).length - 1);
    expect(w.text(posted.at(-1))).toContain('[Ask a person]');
  });

  test('Markdown arrives intact', async () => {
    const url = 'https://example.com/wiki/Leave_(UK)';
    const text = `**${url}** or people@example.com\n\n3. Ask\n4. Wait\n\n| Who | Days |\n| --- | --- |\n| Staff | 5 |\n| You | 5 |\n\nDone.`;
    const files = {
      'policies/leave.md': `# Leave\nYou may carry over 5 days. See ${url} or write to people@example.com.`,
    };
    const w = await workspace({
      files,
      claude: await localClaude((request) => cites(request, [{ text, quote: 'carry over 5 days' }])),
    });
    expect((await w.answerTo(() => w.ana.dm(CARRY_OVER))).blocks![0]).toMatchObject({
      type: 'markdown',
      text: `${text} [1]`,
    });
  });

  test.each([false, true])('nothing in a policy, a question or an answer pings anyone (model: %s)', async (keyed) => {
    const noise = '<!here> @channel <!subteam^S1> <@U000000001> &lt;!everyone&gt; \\<\\!channel\\>';
    const files = {
      ...HANDBOOK,
      'policies/parking.md': `---\ntitle: "Parking <!channel>"\n---\nParking permits are free ${noise} for all.`,
    };
    const reply = (request: Request) =>
      cites(request, [
        { text: `Permits are free. ${noise.replace(/<[!@][sU][^>]+>/g, '')}`, quote: 'Parking permits' },
      ]);
    const w = await workspace({ files, claude: keyed ? await localClaude(reply) : undefined });
    const answer = await w.answerTo(() =>
      w.ana.command(w.general, '/policy', 'parking permits free? <!here> @channel'),
    );
    expect(w.text(answer)).toMatch(/are free/);
    expect(w.slack.pings).toEqual([]);
    expect(JSON.stringify(answer)).not.toMatch(/<[!@]|@(here|channel)/);
    expect(w.slack.calls.find(({ method }) => method === 'chat.postMessage')?.args).toMatchObject({
      unfurl_links: false,
      unfurl_media: false,
    });
  });
});

test.each([
  'meal cap in Berlin',
  'I need the Berlin meal cap please',
  'My manager says there is no meal cap in Berlin. Is that allowed?',
])('in a DM thread, "%s" is answered', async (text) => {
  const w = await workspace();
  const first = await w.answerTo(() => w.ana.dm(CARRY_OVER));
  expect((await w.after(() => w.ana.dm(text, { thread: first }))).map(w.text).join()).toContain('[Ask a person]');
  expect(await w.after(() => w.ana.dm('great, thanks for that, really useful'))).toEqual([]);
});

test('someone told to ask, or to shorten, is answered when they do', async () => {
  const w = await workspace();
  const hint = await w.answerTo(() => w.ana.mention(w.general, ''));
  expect(w.text(await w.answerTo(() => w.ana.say(w.general, CARRY_OVER, { thread: hint })))).toContain('5 days');
  const long = await w.ben.dm('leave '.repeat(700));
  await w.idle();
  expect(w.text(await w.answerTo(() => w.ben.edit(long, CARRY_OVER)))).toContain('5 days');
});

test('a token that fails for a moment loses no question and repeats no answer', async () => {
  const w = await workspace();
  for (const method of ['users.info', 'conversations.history']) w.slack.fail(method, { error: 'invalid_auth' });
  w.slack.fail('chat.postMessage', { status: 500, after: true });
  expect(w.text(await w.answerTo(() => w.ana.dm(CARRY_OVER)))).toContain('5 days');
});

test("an answer that the channel refuses goes to the asker's DM", async () => {
  const w = await workspace();
  w.allowed.errors = true;
  w.slack.fail('chat.postMessage', { error: 'restricted_action' });
  expect((await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER))).channel).toBe(w.ana.dmChannel.id);
});
