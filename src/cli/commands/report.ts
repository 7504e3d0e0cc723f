import { setTimeout } from 'node:timers/promises';
import { RATE_CAVEAT } from '../../evals/summary.ts';
import type { Report } from '../../report/report.ts';
import { prepareReport } from '../../report/weekly.ts';
import { type ListOfThings, wordReport } from '../../report/wording.ts';
import { tryLock } from '../../store/lock.ts';
import { spellDay } from '../../support/dates.ts';
import { orLate } from '../../support/deadline.ts';
import { InputError } from '../../support/errors.ts';
import { newId } from '../../support/ids.ts';
import { clip, percent } from '../../support/text.ts';
import { evalJson } from '../output/eval.ts';
import { EXIT, indent, show, styled, table, warn } from '../output/terminal.ts';
import { type CommonOptions, loadPolicies, type Project } from '../project.ts';

const WAIT_FOR_POST_MS = 60_000;
const ITEMS_SHOWN = 10;

function reportText(report: Report): string {
  const { headline, lead, figures, gaps, details } = wordReport(report);
  const list = ({ title, items }: ListOfThings) => {
    const lines = [
      ...items.slice(0, ITEMS_SHOWN).map((item) => `- ${clip(item, 140)}`),
      ...(items.length > ITEMS_SHOWN ? [`…and ${items.length - ITEMS_SHOWN} more`] : []),
    ];
    return items.length > 0 && `${styled('bold', title)}\n${indent(lines.join('\n'))}`;
  };
  const trend = report.trend
    .slice(-8)
    .map(({ day, passRate }) => [day, '█'.repeat(Math.round(passRate * 30)), percent(passRate)]);
  return [
    `${styled('bold', headline)}\n${styled('dim', `The week to ${spellDay(report.to)}`)}`,
    lead.join('\n'),
    trend.length > 0 && `${table(trend)}\n${styled('dim', RATE_CAVEAT)}`,
    table(figures.map(({ label, value }) => [label, value])),
    ...[gaps, ...details].map(list),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Only one process may send from the outbox: a serving bot if there is one, else this one. */
async function post(
  { bot: { db }, environment, proxy, dataDir }: Project,
  report: Report,
  channel: string,
): Promise<number> {
  const { connectToSlack } = await import('../../slack/transport/api.ts');
  const { deliveryOf, Outbox, queuePost } = await import('../../slack/transport/outbox.ts');
  const { reportPosts } = await import('../../slack/views/report.ts');
  const api = connectToSlack({ botToken: environment.SLACK_BOT_TOKEN ?? '', apiUrl: environment.SLACK_API_URL, proxy });
  const key = `report now ${newId()}`;
  const posts = reportPosts(report, channel, key);
  db.write(() => posts.map((item) => queuePost(db, item)));

  const unlock = tryLock(dataDir, 'serve');
  const outbox = unlock && new Outbox(db, api);
  outbox?.resume();
  const isWaiting = () => posts.some((item) => deliveryOf(db, item.key)?.waiting);
  for (let waited = 0; isWaiting() && waited < WAIT_FOR_POST_MS; waited += 50) await setTimeout(50);
  if (outbox && !isWaiting()) await orLate(5000, outbox.queues.idle(channel));
  await outbox?.queues.stop();
  unlock?.();

  if (isWaiting()) warn('Slack has not taken the report yet. It is stored, and the bot will post it when it can.');
  else if (deliveryOf(db, key)?.ts) warn(`Posted to ${channel}.`);
  else
    throw new InputError(
      `The report was not posted to ${channel}. Is the bot in that channel, and is it not shared with another organisation? "policybot doctor" checks.`,
    );
  return isWaiting() ? EXIT.incomplete : EXIT.ok;
}

export async function report(project: Project, options: CommonOptions & { post?: boolean }) {
  const { bot, evalsDir, evalOptions, settings, environment } = project;
  const channel = options.post ? settings.report.channel : undefined;
  if (options.post && !(channel && environment.SLACK_BOT_TOKEN))
    throw new InputError('Posting needs SLACK_BOT_TOKEN, and report.channel in policybot.yml.');
  await loadPolicies(project);
  const report = await prepareReport({ bot, evalsDir, options: evalOptions });
  show(options, { ...report, tests: report.tests && evalJson(report.tests), wording: wordReport(report) }, () =>
    reportText(report),
  );
  return channel ? post(project, report, channel) : EXIT.ok;
}
