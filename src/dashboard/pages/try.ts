import { html } from 'hono/html';
import * as z from 'zod';
import { usesModel } from '../../agent/agents.ts';
import { answerQuestion, MAX_QUESTION_CHARS, problemWithQuestion } from '../../conversations/answer.ts';
import { today } from '../../conversations/bot.ts';
import { commonCountries, countryName, countrySchema } from '../../policies/places.ts';
import { workerTypeSchema } from '../../policies/worker-types.ts';
import { daySchema } from '../../support/dates.ts';
import { describeIssues } from '../../support/errors.ts';
import { unique } from '../../support/lists.ts';
import { card, menu } from '../parts.ts';
import type { Page, Site } from '../site.ts';

const formSchema = z.object({
  question: z.string().default(''),
  country: countrySchema.optional(),
  worker_type: workerTypeSchema.optional(),
  on: daySchema.optional(),
});

function form({ bot, viewer }: Site, filled: z.input<typeof formSchema> = {}, problem?: string): Page {
  const countries = unique([...bot.library.openScopes.countries, ...commonCountries()]).map(
    (code): [string, string] => [code, countryName(code)],
  );
  const types = bot.library.shelf(viewer, today(bot)).workerTypes.map((type): [string, string] => [type, type]);
  const body = card(
    '',
    html`<form method="post" action="/try">${problem && html`<p class="problem" role="alert">${problem}</p>`}
<label>Question<textarea name="question" rows="3" required maxlength="${MAX_QUESTION_CHARS}" autofocus>${filled.question}</textarea></label>
<div class="row">${menu('country', 'Country', [['', 'Not known'], ...countries], filled.country)}${menu('worker_type', 'Worker type', [['', 'Not known'], ...types], filled.worker_type)}
<label>On<input type="date" name="on" value="${filled.on ?? today(bot)}"></label><button>Ask</button></div>
<p class="quiet">${usesModel(bot.agent) ? `Answered by ${bot.config.model}.` : 'There is no key, so the answer is quoted.'} It does not count in the weekly report.</p></form>`,
  );
  return { title: 'Try a question', body };
}

export const tryPage = (site: Site): Page => form(site);

/** The new run's id, or the form again with what is wrong. */
export async function askFromForm(site: Site, body: Record<string, unknown>): Promise<string | Page> {
  const parsed = formSchema.safeParse(Object.fromEntries(Object.entries(body).filter(([, value]) => value)));
  if (!parsed.success) return form(site, { question: String(body.question ?? '') }, describeIssues(parsed.error));
  const { question, country, worker_type: workerType, on } = parsed.data;
  const problem = problemWithQuestion(question);
  if (problem) return form(site, parsed.data, problem);
  return (
    await answerQuestion(site.bot, {
      question,
      source: 'dashboard',
      access: site.viewer,
      profile: { country, workerType },
      on,
    })
  ).id;
}
