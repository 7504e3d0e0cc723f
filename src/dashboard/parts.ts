import { html, raw } from 'hono/html';
import MarkdownIt from 'markdown-it';
import type { Html, Page } from './site.ts';

export type Content = Html | string | number | false | undefined | null | Content[];

const SECTIONS = {
  '/': 'Overview',
  '/evals': 'Evals',
  '/designs': 'Designs',
  '/runs': 'Runs',
  '/steps': 'Steps',
  '/gaps': 'Gaps',
  '/try': 'Try a question',
};

export function layout({ title, body }: Page, path: string): Html {
  const current = `/${path.split('/')[1] ?? '?'}`.replace('/compare', '/evals');
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · policybot</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/style.css">
</head>
<body>
<a class="skip" href="#content">Skip to content</a>
<header><span class="brand">policybot</span>
<nav aria-label="Sections">${Object.entries(SECTIONS).map(([href, name]) => html`<a href="${href}" aria-current="${href === current ? 'page' : 'false'}">${name}</a>`)}</nav>
</header>
<main id="content"><h1>${title}</h1>${body}</main>
</body>
</html>`;
}

// It escapes HTML, and with these rules off it links to nothing and loads nothing.
const renderer = new MarkdownIt({ html: false, breaks: true }).disable([
  'link',
  'image',
  'autolink',
  'reference',
  'heading',
  'lheading',
]);

export const markdown = (text = ''): Html => html`<div class="markdown">${raw(renderer.render(text))}</div>`;

export const empty = (text: Content): Html => html`<p class="empty">${text}</p>`;

export const card = (title: string, content: Content): Html =>
  html`<section class="card">${title && html`<h2>${title}</h2>`}${content}</section>`;

const TONES: Record<string, string> = {
  good: 'pass passed answered ok improved',
  bad: 'fail failed regressed mixed broken',
  unsure: 'error incomplete capped limit stale flaky',
};

export function badge(word: string, label = word.replaceAll('_', ' ')): Html {
  const tone = Object.keys(TONES).find((name) => TONES[name]?.split(' ').includes(word)) ?? 'neutral';
  return html`<span class="badge ${tone}">${label}</span>`;
}

/** It scrolls sideways on a phone, and can take the focus so that a keyboard can scroll it. */
export const table = (label: string, head: Content[], rows: Content[][]): Html =>
  html`<div class="scroll" role="region" aria-label="${label}" tabindex="0"><table>
<thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
</table></div>`;

export const figures = (items: { label: string; value: string }[]): Html =>
  html`<dl class="figures">${items.map(({ label, value }) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;

export const bullets = (items: Content[]): Html => html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;

export const menu = (name: string, label: string, options: [value: string, label: string][], chosen?: string): Html =>
  html`<label>${label}<select name="${name}">${options.map(([value, text]) => html`<option value="${value}" ${value === chosen && 'selected'}>${text}</option>`)}</select></label>`;

export const query = (values: Record<string, string | number | undefined>): string =>
  `?${new URLSearchParams(Object.entries(values).flatMap(([name, value]): [string, string][] => (value ? [[name, String(value)]] : [])))}`;
