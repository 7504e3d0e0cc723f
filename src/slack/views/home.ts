import type { HomeView, KnownBlock, ModalView, PlainTextOption } from '@slack/types';
import { usesModel } from '../../agent/agents.ts';
import { helpLine } from '../../agent/help.ts';
import { ENGLISH } from '../../agent/languages/phrasebook.ts';
import type { Bot } from '../../conversations/bot.ts';
import { latestRequestsOf } from '../../conversations/requests.ts';
import type { Library } from '../../policies/library.ts';
import { commonCountries, countryName } from '../../policies/places.ts';
import { COMMON_WORKER_TYPES } from '../../policies/worker-types.ts';
import type { Holdings } from '../../privacy/erase.ts';
import { unique } from '../../support/lists.ts';
import { clip, count, oneLine } from '../../support/text.ts';
import type { Profile } from '../../understanding/reading.ts';
import type { SlackSettings } from '../settings.ts';
import { actions, button, divider, header, LIMITS, modal, note, option, section, select, verbatim } from './blocks.ts';
import { requestStatus } from './requests.ts';
import { escapeText } from './text.ts';

export const NOT_SET = 'none';
const ITEMS_SHOWN = 100;

/** The policies' own countries first. */
export function countryOptions(
  library: Library,
  noneLabel: string,
  ...chosen: (string | undefined)[]
): PlainTextOption[] {
  const codes = unique([
    ...library.openScopes.countries,
    ...chosen.flatMap((value) => value ?? []),
    ...commonCountries(),
  ]).slice(0, LIMITS.options - 1);
  return [option(noneLabel, NOT_SET), ...codes.map((code) => option(countryName(code), code))];
}

export function workerTypeOptions(
  library: Library,
  noneLabel: string,
  ...chosen: (string | undefined)[]
): PlainTextOption[] {
  const types = unique([
    ...COMMON_WORKER_TYPES,
    ...library.openScopes.workerTypes,
    ...chosen.flatMap((value) => value ?? []),
  ]);
  return [
    option(noneLabel, NOT_SET),
    ...types.map((type) =>
      option(
        type.replace(/^./, (first) => first.toUpperCase()),
        clip(type, LIMITS.label),
      ),
    ),
  ];
}

export function aboutBlocks(
  bot: Bot,
  { country, workerType }: Profile,
  { retentionDays, helpChannels }: SlackSettings,
): KnownBlock[] {
  const readers = [
    '*Who can read your questions*',
    '• In a DM or a private channel: no reviewer, unless you tap *Share*. Even then it goes without your name.',
    '• In a public channel: the people there, and reviewers, who are not shown your name.',
    usesModel(bot.agent) && '• To write an answer, I send your question to Claude, a model run by Anthropic.',
    helpChannels.length > 0 &&
      `• In ${helpChannels.map((id) => `<#${id}>`).join(' and ')} I read each new message in the same way, with no mention. Unless I answer it, I keep none of it.`,
    `• I keep the text for ${retentionDays} days, on a server that your company's engineers look after. Deleting your message deletes my copy.`,
  ];
  return [
    header('Ask me about company policy'),
    section(
      "Message me, mention me in a channel, or type `/policy` anywhere. I answer from the policies and show you the source. If I'm wrong, give me a 👎 or say so in the thread.",
    ),
    section(readers.filter(Boolean).join('\n')),
    note(
      escapeText(
        `Telling me about harassment or a grievance reports nothing to anyone. ${helpLine(ENGLISH, bot.config)}`,
      ),
    ),
    divider,
    section(
      '*Your country*\nSo that I give you the rule that applies to you.',
      select('set_country', countryOptions(bot.library, 'Not set', country), country ?? NOT_SET),
    ),
    section(
      '*Your worker type*\nIn a channel I give everyone the same answer, and tell you alone which rule is yours.',
      select('set_worker_type', workerTypeOptions(bot.library, 'Not set', workerType), workerType ?? NOT_SET),
    ),
    actions(button('See or erase my data', 'my_data')),
  ];
}

/** Where a person's own requests stand. */
export function requestBlocks(bot: Bot, person: string): KnownBlock[] {
  const requests = latestRequestsOf(bot, person).flatMap(
    (request) => requestStatus(bot.db, request, bot.timeZone).blocks,
  );
  return requests.length ? [header('Your questions to a person'), ...requests, divider] : [];
}

export const homeView = (blocks: KnownBlock[]): HomeView => ({ type: 'home', blocks });

export function myDataView({ questions, requests, feedback, profile }: Holdings): ModalView {
  const comments = feedback.flatMap(({ text }) => text ?? []);
  const settings = [profile.country && countryName(profile.country), profile.workerType].filter(Boolean).join(', ');
  const listed = (title: string, items: string[]) => [
    section(`*${title}*${items.length > ITEMS_SHOWN ? ` (the latest ${ITEMS_SHOWN})` : ''}`),
    ...verbatim(
      items
        .slice(0, ITEMS_SHOWN)
        .map((item) => `• ${clip(oneLine(item), 250)}`)
        .join('\n'),
    ),
  ];
  const blocks = [
    ...listed(`${count(questions.length, 'question')}, with my answers`, questions),
    ...listed(`${count(feedback.length, 'vote or correction', 'votes or corrections')}`, comments),
    ...(requests.length ? listed(`${count(requests.length, 'message')} that you sent to a person`, requests) : []),
    ...listed('Your settings', [settings || 'None']),
    note('Erasing cannot be undone. The messages in Slack itself stay until you delete them there.'),
  ];
  return modal('What I hold on you', blocks, { id: 'erase_me', submit: 'Erase all of it' });
}
