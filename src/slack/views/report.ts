import type { KnownBlock } from '@slack/types';
import { RATE_CAVEAT } from '../../evals/summary.ts';
import type { Report } from '../../report/report.ts';
import { type ListOfThings, wordReport } from '../../report/wording.ts';
import { spellDay } from '../../support/dates.ts';
import { clip } from '../../support/text.ts';
import type { Post } from '../transport/post.ts';
import { actions, button, confirmation, divider, header, LIMITS, mrkdwn, note, section } from './blocks.ts';
import { escapeText, splitText } from './text.ts';

const MARKS = { good: '🟢', bad: '🔴', neutral: '⚪', unsure: '🟡' };
const IN_MESSAGE = 4;
const IN_THREAD = 60;
const WEEKS_CHARTED = 12;

function listBlocks({ title, items }: ListOfThings, most: number): KnownBlock[] {
  const lines = items.slice(0, most).map((item) => `• ${escapeText(clip(item, 160))}`);
  if (items.length > most) lines.push(`…and ${items.length - most} more`);
  return items.length
    ? splitText([`*${title}*`, ...lines].join('\n'), LIMITS.sectionText).map((text) => section(text))
    : [];
}

function chartBlocks({ trend, threshold }: Report): KnownBlock[] {
  const points = trend.slice(-WEEKS_CHARTED);
  if (!points.length) return [];
  const series = (name: string, rateOf: (point: Report['trend'][number]) => number) => ({
    name,
    data: points.map((point) => ({ label: point.day, value: Math.round(rateOf(point) * 100) })),
  });
  const lines = [series('Pass rate', ({ passRate }) => passRate), series('Threshold', () => threshold.pass_rate)];
  return [
    {
      type: 'data_visualization',
      title: 'Pass rate (%)',
      chart: { type: 'line', series: lines, axis_config: { categories: points.map(({ day }) => day) } },
    },
  ];
}

/** The report as one message, and its details for that message's thread. */
export function reportPosts(report: Report, channel: string, key: string): Post[] {
  const { tone, headline, lead, highlights, figures, gaps, details } = wordReport(report);
  const confirm = confirmation(
    'New baseline',
    'Later reports will be compared with this run, so whatever fails in it will no longer show as broken.',
    'Accept',
  );
  const blocks: KnownBlock[] = [
    header(`${MARKS[tone]} ${headline}`),
    note(`policybot, the week to ${spellDay(report.to)}`),
    section(escapeText(lead.join('\n'))),
    ...highlights.flatMap((list) => listBlocks(list, IN_MESSAGE)),
    ...chartBlocks(report),
    ...(report.tests ? [note(RATE_CAVEAT)] : []),
    divider,
    { type: 'section', fields: figures.map(({ label, value }) => mrkdwn(`*${label}*\n${value}`)) },
    ...listBlocks(gaps, IN_MESSAGE),
    ...(report.canBeBaseline && report.tests
      ? [actions(button('Accept as the baseline', 'accept_baseline', report.tests.run.id, { confirm }))]
      : []),
  ];
  const documents = (report.tests?.run.cases ?? []).flatMap((item) => item.case.must_cite);
  const drawsOn = { documents, audiences: [] };
  const main = { key, channel, blocks, drawsOn, text: escapeText([`${headline}.`, ...lead].join(' ')) };
  const thread = details.flatMap((list) => listBlocks(list, IN_THREAD));
  return thread.length
    ? [main, { key: `${key} details`, channel, under: key, text: 'Details', blocks: thread, drawsOn }]
    : [main];
}
