import { html } from 'hono/html';
import { OUTCOMES } from '../../agent/types.ts';
import { listRuns, viewRun } from '../../conversations/visibility.ts';
import { trialOfRun } from '../../evals/history.ts';
import { describeGrade } from '../../evals/types.ts';
import { wallClock } from '../../support/dates.ts';
import { clip, dollars, duration } from '../../support/text.ts';
import { badge, card, empty, figures, menu, query, table } from '../parts.ts';
import type { PageMaker } from '../site.ts';
import { answerBlock, traceList } from '../trace.ts';

const PAGE_SIZE = 50;

export const runsPage: PageMaker = ({ bot, viewer }, request) => {
  const { q = '', outcome, before } = request.query();
  const runs = listRuns(bot.db, viewer, { words: q.trim().slice(0, 200), outcome, before, limit: PAGE_SIZE });
  const rows = runs.map((run) => [
    html`<a class="wide" href="/runs/${run.id}">${run.question ? clip(run.question, 140) : html`<i>Private, restricted or expired</i>`}</a>`,
    badge(run.outcome),
    wallClock(run.at, bot.timeZone),
    run.source,
    duration(run.duration_ms),
    dollars(run.cost),
  ]);
  const none =
    q || outcome || before
      ? 'No run matches. Private questions cannot be searched.'
      : html`Nobody has asked anything yet. <a href="/try">Try a question</a>.`;
  const body = html`<form class="row" role="search"><label class="grow">Words in the question<input type="search" name="q" value="${q}"></label>
${menu('outcome', 'Outcome', [['', 'Any'], ...OUTCOMES.map((name): [string, string] => [name, name.replace('_', ' ')])], outcome)}<button>Search</button></form>
${rows.length ? card('', table('Runs', ['Question', 'Outcome', 'When', 'From', 'Time', 'Cost'], rows)) : empty(none)}
${runs.length === PAGE_SIZE && html`<p class="links"><a href="/runs${query({ q, outcome, before: runs.at(-1)?.id })}">Older runs</a></p>`}`;
  return { title: 'Runs', body };
};

export const runPage: PageMaker = ({ bot, viewer }, request) => {
  const run = viewRun(bot.db, request.param('id') ?? '', viewer);
  if (!run) return undefined;
  const { text, build } = run;
  const trial = text && trialOfRun(bot.db, run.id);
  const facts = Object.entries({
    Outcome: run.outcome.replace('_', ' '),
    Stopped: run.stop === 'self' ? 'by itself' : 'at a cap',
    Time: duration(run.duration_ms),
    Tokens: `${run.tokens_in} in, ${run.tokens_out} out`,
    Cost: dollars(run.cost),
  }).map(([label, value]) => ({ label, value }));
  const body = html`<p class="quiet">${wallClock(run.at, bot.timeZone)} · from ${run.source} · ${Object.entries(build)
    .map(([part, version]) => `${part} ${version}`)
    .join(' · ')}</p>
${text ? card('Question', html`${text.history.map(({ question }) => html`<p class="words quiet">Earlier: ${question}</p>`)}<p class="words">${text.question}</p>`) : empty(run.withheld)}
${card('Steps', traceList(run))}
${text && card('Answer', answerBlock(text.answer))}
${trial && card('Grade', html`<p>${describeGrade(trial)}</p><p class="links"><a href="/evals/${trial.evalId}">Case ${trial.caseId} in its eval run</a></p>`)}
${card('', figures(facts))}`;
  return { title: `Run ${run.id}`, body };
};
