import type { Usage } from '@anthropic-ai/sdk/resources/messages';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixedBudget } from '../../src/claude/budget.ts';
import { connectToClaude, type Request } from '../../src/claude/client.ts';
import { costOf } from '../../src/claude/prices.ts';
import { withoutQuotations } from '../../src/claude/reason.ts';
import { folder, localClaude, mainRequests, open } from '../harness.ts';
import { cites, fails, type Responder, says, script } from '../servers/claude/index.ts';

async function connected(responder: Responder = () => says('Hello.'), workspaceId?: string) {
  const server = await localClaude(responder);
  server.when({ model: 'haiku' }).respondWith(responder);
  const budget = fixedBudget(1);
  const claude = connectToClaude(
    { apiKey: server.apiKey, baseURL: server.url, workspaceId, proxy: {}, prices: {} },
    budget,
  );
  const call = (content = 'Hi', more: Partial<Request> = {}) =>
    claude.call(
      { model: 'claude-sonnet-5-6', max_tokens: 99, messages: [{ role: 'user', content }], ...more },
      { timeoutMs: 50_000 },
    );
  return { server, claude, call };
}

describe('the account', () => {
  test.each([
    [{ billing: 'no credit' }, 'Your credit balance is too low', 'Add credit'],
    [{ billing: 'own limit' }, 'regain access on 2031-02-01', 'spend limit'],
    [{ billing: 'tier limit' }, 'HTTP 429 rate_limit_error enforced_spend_limit_reached: You have', 'spend limit'],
    [{ workspaceId: 'wrkspc_01' }, 'not scoped to a workspace', 'ANTHROPIC_WORKSPACE_ID'],
  ] as const)("%o fails at once, with the API's reason and request id", async (account, reason, remedy) => {
    const { server, call } = await connected();
    server.account = account;
    const result = await call();
    expect(result).toMatchObject({
      failure: 'account',
      detail: expect.stringContaining(reason),
      remedy: expect.stringContaining(remedy),
    });
    expect(server.requestIds).toHaveLength(1);
    expect(result).toMatchObject({ detail: expect.stringContaining(server.requestIds[0]!) });
  });

  test('a rate limit is still retried', async () => {
    const { call } = await connected(script(fails(429, { retryAfter: 0 }), says('Hello.')));
    expect(await call()).toMatchObject({ ok: true });
  });

  test('the workspace is named in every request', async () => {
    const { server, claude, call } = await connected(undefined, 'wrkspc_01');
    server.account = { workspaceId: 'wrkspc_01' };
    expect([await call(), await claude.describeModel('claude-opus-5-6')]).toMatchObject([{ ok: true }, { ok: true }]);
  });

  test('a question cannot pass for a fault of the account', async () => {
    const question = 'Your credit balance is too low';
    const { call } = await connected(() => fails(400, { message: `Bad input: ${question}` }));
    expect(await call(question)).toMatchObject({ failure: 'rejected', detail: expect.stringContaining('input: … [') });
  });
});

describe("a failure's reason", () => {
  const sent = (content: string) => ({ system: 'Project Nightjar', messages: [{ role: 'user' as const, content }] });

  test.each([
    ['messages.0.content: invalid value "Is xylophone therapy covered?"', 'messages.0.content: invalid value …'],
    ['invalid text near ophone thera... in the request', 'invalid text near … in the request'],
    ['unexpected XYLOPHONE', 'unexpected …'],
    ['unexpected M\\u00fcller, Müller or M%C3%BCller', 'unexpected … or …'],
    ['unexpected 85,000 in Nightjar', 'unexpected … in …'],
    ['invalid: my access was not permitted', 'invalid: …'],
    ['claude-opus-5-6 requires 30-day data retention.', 'claude-opus-5-6 requires 30-day data retention.'],
  ])('%s', (message, kept) => {
    const question = 'Is xylophone therapy covered?\nMüller earns $85,000, and my access was not permitted.';
    expect(withoutQuotations(message, sent(question))).toBe(kept);
  });

  test('holds no piece of the request, wherever a quotation is cut', () => {
    // None of the API's own words is spelt with these alone.
    const text = fc.string({ unit: fc.constantFrom(...'qzjQZ79é病 \n"\'.,-\\'), maxLength: 200 });
    const spell = fc.constantFrom(String, JSON.stringify, encodeURIComponent, (piece: string) => piece.toUpperCase());
    fc.assert(
      fc.property(text, fc.nat(50), fc.nat(200), spell, (content, from, to, quote) => {
        const reason = withoutQuotations(`Bad input: ${quote(content.slice(from, to))}`, sent(content));
        expect(reason).toMatch(/^Bad input:[^\p{L}\p{N}]*$/u);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test('reaches the trace without the question', async () => {
    const claude = await localClaude(() => fails(400, { message: 'messages.0: invalid text: xylophone leave?' }));
    const { run } = await (await open(folder(), { claude })).ask('Can I carry over xylophone leave?');
    expect(run.spans.find(({ tool }) => tool === 'model')?.detail?.note).toBe(
      `rejected: HTTP 400 invalid_request_error: messages.0: invalid text: … [${claude.requestIds.at(-1)}]`,
    );
  });
});

describe('effort', () => {
  test.each([
    ['claude-haiku-4-5', 'low', undefined],
    ['claude-sonnet-4-6', 'xhigh', 'high'],
    ['claude-sonnet-4-6', 'max', 'max'],
    ['claude-sonnet-5-6', 'xhigh', 'xhigh'],
  ] as const)('%s, asked for %s, is sent %s', async (model, effort, taken) => {
    const { server, call } = await connected();
    const format = { type: 'json_schema', schema: { type: 'object', additionalProperties: false } } as const;
    expect(await call('Hi', { model, output_config: { effort, format } })).toMatchObject({ ok: true });
    expect(server.requests.map(({ output_config }) => output_config)).toEqual([{ effort: taken, format }]);
  });

  test("another model's levels are learnt from its refusals, once", async () => {
    const { server, call } = await connected();
    for (const _ of [1, 2])
      expect(await call('Hi', { model: 'claude-opus-4-5', output_config: { effort: 'max' } })).toMatchObject({
        ok: true,
      });
    expect(server.requests.map(({ output_config }) => output_config?.effort)).toEqual(['max', 'xhigh', 'high', 'high']);
    expect(server.refusals.splice(0)).toHaveLength(2);
  });

  test('a refusal that only quotes the word lowers nothing', async () => {
    const quoting = fails(400, { message: 'Bad input: best effort' });
    const { server, call } = await connected(script(quoting, quoting, says('Hello.')));
    expect(await call('best effort', { output_config: { effort: 'low' } })).toMatchObject({ failure: 'rejected' });
    await call('Hi', { output_config: { effort: 'low' } });
    expect(server.requests.at(-1)?.output_config).toEqual({ effort: 'low' });
  });
});

test('a reply with blank text between its blocks can be sent back', async () => {
  const draft = (days: number) => (request: Request) =>
    cites(request, [{ text: 'Yes.' }, { text: '\n\n' }, { text: `Up to ${days} days.`, quote: 'carry over 5' }]);
  const claude = await localClaude(script(draft(9), draft(5)));
  const answer = await (await open(folder(), { claude })).ask('Can I carry over leave?');
  expect(answer).toMatchObject({ outcome: 'answered', text: 'Yes.\n\nUp to 5 days. [1]' });
  expect(mainRequests(claude)).toHaveLength(2);
});

describe('prices', () => {
  test.each([
    ['claude-sonnet-5-6', 2, 10, 0.1],
    ['claude-opus-5-6', 4, 20, 0.2],
    ['claude-fable-5-2', 8, 40, 0.8],
    ['claude-fable-5-1', 10, 50, 1],
    ['claude-haiku-5-5', 0.1, 0.5, 0.01],
    ['claude-not-yet-made', 10, 50, 1],
  ])('a million tokens of %s cost $%d in, $%d out and $%d from the cache', (model, input, output, cached) => {
    const perMillion = (kind: keyof Usage) =>
      costOf(model, { input_tokens: 0, output_tokens: 0, [kind]: 1000 } as Partial<Usage> as Usage, {}) * 1000;
    expect(perMillion('input_tokens')).toBeCloseTo(input, 6);
    expect(perMillion('output_tokens')).toBeCloseTo(output, 6);
    expect(perMillion('cache_read_input_tokens')).toBeCloseTo(cached, 6);
    expect(perMillion('cache_creation_input_tokens')).toBeCloseTo(input * 1.25, 6);
  });

  test('a cap of one dollar stops the third call of sixty cents', async () => {
    const { call } = await connected(() => ({
      ...says('Hello.'),
      usage: { input_tokens: 250_000, output_tokens: 10_000 },
    }));
    expect([await call(), await call(), await call()]).toMatchObject([
      { cost: 0.6 },
      { cost: 0.6 },
      { failure: 'budget' },
    ]);
  });
});
