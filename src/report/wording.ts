import { BASELINE_VERDICTS } from '../evals/compare.ts';
import type { Assessment } from '../evals/gate.ts';
import { alwaysPasses } from '../evals/types.ts';
import { ago } from '../support/dates.ts';
import { count, dollars, duration, oneLine, percent, whole } from '../support/text.ts';
import type { Report } from './report.ts';

export type Tone = 'good' | 'bad' | 'neutral' | 'unsure';

export interface ListOfThings {
  title: string;
  items: string[];
}

/** The report in words that a head of HR can take in. Plain text: each surface escapes it in its own way. */
export interface Wording {
  tone: Tone;
  headline: string;
  lead: string[];
  /** What moved. */
  highlights: ListOfThings[];
  figures: { label: string; value: string }[];
  gaps: ListOfThings;
  details: ListOfThings[];
}

const TONES = {
  regressed: 'bad',
  mixed: 'bad',
  improved: 'good',
  no_clear_change: 'neutral',
  incomplete: 'unsure',
} as const;

function verdictOf({ tests, problem }: Report): Pick<Wording, 'tone' | 'headline' | 'lead'> {
  const why = problem ?? tests?.incomplete;
  if (why)
    return {
      tone: 'unsure',
      headline: "Incomplete: this week's test gives no verdict",
      lead: [`Why: ${why.replace(/\.$/, '')}.`],
    };
  if (!tests) {
    const lead = [
      'To add one, a reviewer opens my Home tab and chooses "Write a case", or reviews an answer that got a 👎.',
    ];
    return { tone: 'neutral', headline: 'No test cases yet', lead };
  }
  const { comparison, summary, threshold } = tests;
  const rate = comparison?.paired
    ? `${percent(comparison.after)} of ${count(comparison.paired, 'test question')} pass, against ${percent(comparison.before)} at the baseline on the same questions.`
    : summary.scored > 0 && `${percent(summary.passRate)} of ${count(summary.scored, 'test question')} pass.`;
  const bar = threshold.holds
    ? `The threshold of ${percent(threshold.pass_rate)} holds.`
    : `The threshold is not met: ${threshold.missed.join('; ')}.${threshold.enforced ? '' : ' The bot is only quoting, with no model.'}`;
  const changes =
    comparison &&
    (comparison.changes.length
      ? `Changed since the baseline: ${comparison.changes.join(', ')}.`
      : 'The build is the same as the baseline.');
  const lead = [
    rate,
    summary.scored > 0 && bar,
    changes || 'There is no baseline to compare with. A reviewer can accept this run as the first.',
  ];
  return {
    tone: comparison ? TONES[comparison.verdict] : 'neutral',
    headline: comparison ? BASELINE_VERDICTS[comparison.verdict] : 'No baseline yet',
    lead: lead.filter((line) => typeof line === 'string'),
  };
}

function listsOf({ run, comparison, summary }: Assessment) {
  const byId = new Map(run.cases.map((item) => [item.case.id, item]));
  const list = (title: string, ids: string[] = []) => ({
    title,
    items: ids.map((id) => oneLine(byId.get(id)?.case.q || id)),
  });
  const promoted = run.cases.filter((item) => item.case.promoted);
  const failing = run.cases.filter(
    ({ standing, trials }) => standing === 'counted' && trials.some(({ status }) => status === 'fail'),
  );
  return {
    fromFeedback: promoted.length
      ? [
          `${count(promoted.length, 'case')} added from feedback; ${promoted.filter(({ trials }) => alwaysPasses(trials)).length} now passing.`,
        ]
      : [],
    upkeep:
      summary.stale.length + summary.flaky.length
        ? [`${summary.stale.length} stale and ${summary.flaky.length} flaky: see the details.`]
        : [],
    highlights: [list('Broke', comparison?.broken), list('Fixed', comparison?.fixed)],
    details: [
      list('Broke', comparison?.broken),
      list('Fixed', comparison?.fixed),
      list('Added from feedback, not passing yet', summary.awaitingFirstPass),
      list('Stale: the policy changed, so a reviewer should mend these', summary.stale),
      list('Flaky: passed only some of the time', summary.flaky),
      list(
        'Failing',
        failing.map((item) => item.case.id),
      ),
      list('Not graded, for lack of a key', summary.skipped),
    ],
  };
}

function figuresOf({ usage, queue, agreement, at }: Report): Wording['figures'] {
  const asked = usage.questions > 0;
  const figures = [
    ['Questions', `${whole(usage.questions)}${usage.private ? ` (${whole(usage.private)} private)` : ''}`],
    ['Answered', percent(asked ? usage.answered / usage.questions : null)],
    ['Votes', `👍 ${usage.up}  👎 ${usage.down}`],
    ['Median / p95 time', asked ? `${duration(usage.medianMs)} / ${duration(usage.p95Ms)}` : '–'],
    ['Cost', dollars(usage.cost)],
    ['Waiting for review', queue.oldestAt ? `${queue.size}, the oldest from ${ago(queue.oldestAt, at)}` : 'none'],
    ...(agreement.pairs ? [['Reviewers agree', `${percent(agreement.agreement)} of ${agreement.pairs}`]] : []),
  ];
  return figures.map(([label = '', value = '']) => ({ label, value }));
}

export function wordReport(report: Report): Wording {
  const verdict = verdictOf(report);
  const lists = report.tests && listsOf(report.tests);
  const filled = (all: ListOfThings[] = []) => all.filter(({ items }) => items.length);
  const { topics, withheld } = report.gaps;
  const gaps = topics
    .slice(0, 3)
    .map(({ topic, count: times, examples }) => `${topic} (${times}): "${oneLine(examples[0] ?? '')}"`);
  return {
    ...verdict,
    lead: [...verdict.lead, ...(lists?.fromFeedback ?? []), ...(lists?.upkeep ?? [])],
    highlights: filled(lists?.highlights),
    figures: figuresOf(report),
    gaps: {
      title: 'Not covered by the policies',
      items: withheld ? [...gaps, count(withheld, 'private question')] : gaps,
    },
    details: filled(lists?.details),
  };
}
