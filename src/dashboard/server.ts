import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getCookie, setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import { refreshLibrary } from '../policies/indexing/watch.ts';
import { InputError, messageOf } from '../support/errors.ts';
import { readPackageFile } from '../support/package.ts';
import { comparePage } from './pages/compare.ts';
import { designsPage } from './pages/designs.ts';
import { evalPage, evalsPage } from './pages/evals.ts';
import { gapsPage, overviewPage, stepsPage } from './pages/overview.ts';
import { runPage, runsPage } from './pages/runs.ts';
import { askFromForm, tryPage } from './pages/try.ts';
import { empty, layout } from './parts.ts';
import type { PageMaker, Site } from './site.ts';

const PAGES: Record<string, PageMaker> = {
  '/': overviewPage,
  '/evals': evalsPage,
  '/evals/:id': evalPage,
  '/compare': comparePage,
  '/designs': designsPage,
  '/runs': runsPage,
  '/runs/:id': runPage,
  '/steps': stepsPage,
  '/gaps': gapsPage,
  '/try': tryPage,
};

/** The Host check stops DNS rebinding, and the Origin check stops other sites, and other local ports, from posting. */
const guard =
  (token: string): MiddlewareHandler =>
  async (c, next) => {
    const host = c.req.header('host') ?? '';
    const origin = c.req.header('origin');
    const isOurs = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) && (!origin || origin === `http://${host}`);
    if (!isOurs) return c.text('The dashboard answers only its own pages, on this machine.', 403);
    // Cookies ignore ports, so each dashboard needs a name of its own.
    const cookie = `policybot-${host.split(':').at(-1)}`;
    const given =
      c.req.query('token') ?? getCookie(c, cookie) ?? c.req.header('authorization')?.replace('Bearer ', '') ?? '';
    if (!(await timingSafeEqual(given, token)))
      return c.text('Open the link that "policybot dashboard" printed: it holds the token.', 401);
    setCookie(c, cookie, token, { httpOnly: true, sameSite: 'Strict' });
    c.header('cache-control', 'no-store');
    return next();
  };

export async function startDashboard(site: Site, port = 0) {
  const token = randomBytes(24).toString('hex');
  const stylesheet = readPackageFile('assets/dashboard.css');
  const contentSecurityPolicy = {
    defaultSrc: ["'none'"],
    styleSrc: ["'self'"],
    imgSrc: ['data:'],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
    baseUri: ["'none'"],
  };
  const app = new Hono().use(
    secureHeaders({ contentSecurityPolicy, referrerPolicy: 'same-origin' }),
    guard(token),
    bodyLimit({ maxSize: 100_000 }),
  );

  app.get('/style.css', (c) => c.body(stylesheet, 200, { 'content-type': 'text/css' }));
  // A document may have been restricted since the last page.
  app.use((_, next) => refreshLibrary(site.bot.library, site).then(next));
  for (const [path, makePage] of Object.entries(PAGES)) {
    app.get(path, async (c) => {
      const page = await makePage(site, c.req);
      return page ? c.html(layout(page, c.req.path)) : c.notFound();
    });
  }
  app.post('/try', async (c) => {
    const result = await askFromForm(site, await c.req.parseBody());
    return typeof result === 'string' ? c.redirect(`/runs/${result}`, 303) : c.html(layout(result, '/try'), 400);
  });
  app.notFound((c) =>
    c.html(layout({ title: 'Not found', body: empty('There is no such page, run or eval.') }, ''), 404),
  );
  app.onError((error, c) =>
    c.html(
      layout({ title: 'That did not work', body: empty(messageOf(error)) }, ''),
      error instanceof InputError ? 400 : 500,
    ),
  );

  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port, overrideGlobalObjects: false });
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    stop: () => void server.close(),
  };
}
