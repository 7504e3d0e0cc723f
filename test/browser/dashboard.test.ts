import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cli, folder, HANDBOOK, jsonLines, keyFor, localClaude, open, startCommand, writeFiles } from '../harness.ts';
import { cites, json } from '../servers/claude/index.ts';

const SCRIPT = '<script>document.title="hacked"</script>';
const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();

test('every page works in Chromium: light and dark, wide and narrow, by keyboard, with scripts shown as text', {
  timeout: 180_000,
}, async () => {
  const cases = [
    { id: 'parking', q: `Is parking free ${SCRIPT}?`, must_contain: ['free'] },
    { id: 'meal', q: 'Meal cap in London?', must_cite: ['TRAVEL'], must_contain: ['£55'] },
  ];
  const dir = folder({
    ...HANDBOOK,
    'policies/parking.txt': `Parking is free ${SCRIPT}.`,
    'evals/a.jsonl': jsonLines(...cases),
  });
  const claude = await localClaude((request) =>
    request.tools ? cites(request, [{ text: 'See <script>x</script>', quote: ' ' }]) : json({ sub_questions: [] }),
  );
  await cli(dir, ['eval']);
  await cli(dir, ['baseline', 'set']);
  await cli(dir, ['compare', '--agents', 'loop,pipeline'], { env: keyFor(claude) });
  writeFiles(dir, {
    'policies/a.txt': `Parking is free ${SCRIPT} again.`,
    'policies/travel.md': String(HANDBOOK['policies/travel.md']).replace('owner: Finance', 'owner: ['),
  });
  await cli(dir, ['eval']);
  await (await open(dir)).ask('Do we get a <b>sabbatical</b>?', { source: 'slack' });
  const { output } = startCommand(dir, ['dashboard']);
  const url = (await vi.waitUntil(() => output.out, 20_000)).trim();

  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const trouble: string[] = [];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || trouble.push(request.url()));

  async function look(name: string, expected: string): Promise<void> {
    await page.locator('main', { hasText: expected }).waitFor({ timeout: 5000 });
    expect(await page.locator('script').count()).toBe(0);
    const backgrounds = [];
    for (const [colorScheme, width] of [
      ['dark', 375],
      ['light', 1200],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBeLessThanOrEqual(width);
      backgrounds.push(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
    }
    expect(backgrounds[0]).not.toBe(backgrounds[1]);
  }
  const follow = (name: string) => page.getByRole('link', { name }).first().click();

  await page.goto(url);
  await look('overview', 'Worse than the baseline');
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').textContent()).toBe('Skip to content');
  await follow('Compare with the baseline');
  await look('compare', 'worse in B');
  await follow('Evals');
  await look('evals', 'baseline');
  await follow('Designs');
  await look('designs', 'Paired against loop');
  await page.locator('td a').first().click();
  await look('eval', SCRIPT);
  await follow('fail');
  await look('trial', 'See <script>x</script>');
  await follow('Gaps');
  await look('gaps', '<b>sabbatical</b>');

  await follow('Try a question');
  await look('try', 'Worker type');
  await page.getByLabel('Question').focus();
  await page.keyboard.type(`Is parking free ${SCRIPT}?`);
  for (const choice of ['Germany', 'contractor']) {
    await page.keyboard.press('Tab');
    await page.keyboard.type(choice);
  }
  await page.getByRole('button', { name: 'Ask' }).press('Enter');
  await look('run', `Parking is free ${SCRIPT}`);
  expect(await page.textContent('main')).toContain('I assumed: contractor, Germany');

  await follow('Steps');
  await look('steps', 'What retries buy');
  await follow('Runs');
  await page.getByRole('searchbox').fill('parking');
  await page.keyboard.press('Enter');
  await page.waitForURL(/q=parking/);
  await look('runs', SCRIPT);
  expect(await page.locator('tbody tr').count()).toBe(1);
  expect(trouble).toEqual([]);
});
