import { expect, test } from 'vitest';
import { checkModels } from '../../src/cli/commands/doctor-models.ts';
import { cli, folder, HANDBOOK, open, wellClaude } from '../harness.ts';
import { type Claude, fails, searchResults } from '../servers/claude/index.ts';
import { emptyWorkspace } from '../slack/workspace.ts';

async function check(claude: Claude, settings?: object) {
  const project = await open(folder(HANDBOOK, settings), { claude });
  const findings: string[] = [];
  for await (const { level, text } of checkModels(project)) findings.push(`${level}: ${text}`);
  return { findings, db: project.bot.db };
}

test('doctor sends one request of each kind, with no policy in it, and counts their cost', async () => {
  const claude = await wellClaude();
  const { findings, db } = await check(claude, { judge_model: 'claude-opus-5-6' });
  expect(findings).toEqual([
    'ok: claude-haiku-5-5 can read a message.',
    'ok: claude-sonnet-5-6 can answer a question.',
    'ok: claude-opus-5-6 can judge an answer.',
  ]);
  expect(
    claude.requests.map((request) => [!!request.output_config?.format, !!request.tools, searchResults(request).length]),
  ).toEqual([
    [true, false, 0],
    [false, true, 1],
    [true, false, 0],
  ]);
  expect(JSON.stringify(claude.requests)).not.toContain('Travel Policy');
  expect(db.all('SELECT calls, cost FROM runs')).toEqual([{ calls: 3, cost: db.value('SELECT usd FROM spending') }]);
});

test('an account without credit is named once, though its models can be looked up', async () => {
  const claude = await wellClaude();
  claude.account = { billing: 'no credit' };
  expect((await check(claude)).findings).toEqual([
    expect.stringMatching(/^problem: .*credit balance is too low.*\[req_\w+\].*Add credit/),
  ]);
});

test("a refusal is shown in the API's own words, with the setting behind it", async () => {
  const claude = await wellClaude();
  const message = 'Use only the search results of an office that keeps data for 30 days.';
  claude.when({ model: 'opus' }).respondWith(() => fails(400, { message }));
  const { findings } = await check(claude, { model: 'claude-opus-5-6' });
  expect(findings[1]).toContain(message);
  expect(findings[1]).toMatch(/^problem: .*Check model in/);
});

test('older models work, with a word on retirement and price', async () => {
  const settings = { small_model: 'claude-haiku-4-5', model: 'claude-sonnet-4-6', judge_model: 'claude-opus-4-5' };
  const { findings } = await check(await wellClaude(), { ...settings, effort: 'xhigh' });
  expect(findings.filter((finding) => finding.startsWith('ok'))).toHaveLength(3);
  expect(findings.join('\n')).toMatch(/claude-haiku-4-5 has no known price[\s\S]*claude-opus-4-5 retires on/);
});

test('a key that lacks its workspace is not ready until ANTHROPIC_WORKSPACE_ID is set', async () => {
  const claude = await wellClaude();
  claude.account = { workspaceId: 'wrkspc_01' };
  const { dir, env } = await emptyWorkspace({ claude });
  expect(await cli(dir, ['doctor'], { env })).toMatchObject({
    code: 2,
    out: expect.stringMatching(/not scoped to a workspace.*Set ANTHROPIC_WORKSPACE_ID/),
  });
  expect((await cli(dir, ['doctor'], { env: { ...env, ANTHROPIC_WORKSPACE_ID: 'wrkspc_01' } })).code).toBe(0);
});
