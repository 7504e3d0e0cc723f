import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startDashboard } from '../../src/dashboard/server.ts';
import { placeSchema } from '../../src/slack/views/review-home.ts';
import { bytesIn, cli } from '../harness.ts';
import type { Workspace } from './workspace.ts';

/** Each view that a button opens, with the table whose ids it takes. */
const VIEWS = [
  ['card', 'open_card', 'candidates'],
  ['answer', 'open_answer', 'approved_answers'],
  ['edit', 'edit_answer', 'approved_answers'],
  ['recall', 'open_recall', 'recalls'],
  ['gap', 'new_answer', 'runs'],
  ['request', 'request_status', 'requests'],
  ['reply', 'reply_to_request', 'requests'],
] as const;

/** Every page that a link leads to, from the overview on. */
async function dashboardPages({ project }: Workspace): Promise<Record<string, string>> {
  const { url, stop } = await startDashboard(project);
  onTestFinished(stop);
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const pages: Record<string, string> = {};
  const paths = new Set(['/']);
  for (const path of paths) {
    pages[`page ${path}`] = await (await fetch(origin + path, { headers })).text();
    for (const [, link] of pages[`page ${path}`]!.matchAll(/<a [^>]*href="(\/[^"]*)"/g))
      paths.add(link!.replaceAll('&amp;', '&'));
  }
  return pages;
}

/** What an employee, a reviewer and the operator are shown when none of them is in any audience, by surface. */
export async function everySurface(w: Workspace): Promise<Record<string, string>> {
  const { db } = w.project.bot;
  const shown: Record<string, string> = {};
  const command = async (line: string) => {
    const { out, err } = await cli(w.dir, line.split(' '), { env: w.env });
    shown[line] = out + err;
  };
  const posted = w.slack.botMessages().length;

  for (const id of db.column<string>('SELECT id FROM runs')) await command(`trace ${id} --json`);
  for (const line of ['feedback list --all --json', 'feedback log', 'feedback export', 'baseline export'])
    await command(line);
  for (const line of ['answers list --json', 'policies --json']) await command(line);
  shown['exported files'] = bytesIn(join(w.dir, 'evals')).replace(bytesIn(join(w.dir, 'evals/own')), '');
  Object.assign(shown, await dashboardPages(w));
  for (const line of ['report --post', 'eval --trials 1 --json', 'stats']) await command(line);

  await w.home(w.omar);
  for (const tab of placeSchema.shape.tab.unwrap().options) shown[`Home ${tab}`] = await w.tab(w.omar, tab);
  for (const [surface, action, table] of VIEWS) {
    for (const id of db.column(`SELECT id FROM ${table}`)) {
      await w.omar.forge(action, String(id));
      shown[`${surface} ${id}`] = w.text(await w.slack.until(() => w.omar.modal));
      await w.omar.closeModal();
    }
  }
  await w.idle();
  shown['new posts'] = JSON.stringify(w.slack.botMessages().slice(posted));
  shown.logs = [...w.logs, ...w.errors].join('\n');
  return shown;
}

export const surfacesWith = (marker: RegExp, shown: Record<string, string>): string[] =>
  Object.keys(shown).filter((surface) => marker.test(shown[surface]!));
