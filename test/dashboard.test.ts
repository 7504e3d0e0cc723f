import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startDashboard } from '../src/dashboard/server.ts';
import { folder, HANDBOOK, open } from './harness.ts';

async function dashboard(dir = folder()) {
  const project = await open(dir);
  const { url, stop } = await startDashboard(project);
  onTestFinished(stop);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  return {
    ...project,
    url,
    origin,
    headers,
    page: async (path: string) => (await fetch(origin + path, { headers })).text(),
  };
}

test('it needs its token, its own Host and its own Origin', async () => {
  const { url, origin, headers } = await dashboard();
  const status = (target: string, options = {}) =>
    new Promise((resolve) => request(target, options, (response) => resolve(response.resume().statusCode)).end());
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect([await status(origin), await status(`${origin}/?token=guess`), await status(url)]).toEqual([401, 401, 200]);
  expect(await status(url, { headers: { host: 'rebound.test' } })).toBe(403);
  expect(await status(`${origin}/try`, { method: 'POST', headers: { ...headers, origin: 'http://127.0.0.1:1' } })).toBe(
    403,
  );
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'");
});

test('each page has a helpful empty state', async () => {
  const { page } = await dashboard();
  for (const path of ['/', '/evals', '/designs', '/runs', '/steps', '/gaps', '/runs/none', '/compare'])
    expect(await page(path)).toContain('class="empty"');
});

test('no page shows or finds private or restricted text', async () => {
  const files = { ...HANDBOOK, 'policies/pay.md': '---\naudience: managers\n---\nThe top band is xylophone.' };
  const { ask, page } = await dashboard(folder(files, { audiences: { managers: 'C1' } }));
  const hidden = [
    await ask('xylophone lessons?', { source: 'slack', isPrivate: true }),
    await ask('top band?', { access: { audiences: ['managers'] } }),
  ];
  await ask('Is 100% of the meal cap paid?');
  for (const path of ['/', '/gaps', '/steps', '/runs', ...hidden.map(({ run }) => `/runs/${run.id}`)])
    expect(await page(path)).not.toMatch(/xyloph|top band/);
  expect([await page('/runs?q=xyloph'), await page('/runs?q=100%25+meal')]).toEqual([
    expect.stringContaining('No run matches'),
    expect.stringContaining('Is 100% of'),
  ]);
});
