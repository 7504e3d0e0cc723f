import { namesConduct } from '../understanding/rules/concern.ts';
import type { Evidence } from './citations.ts';
import { bySection, quoteOf, supportedBy } from './citations.ts';
import type { Conclusion, Inquiry } from './inquiry.ts';
import type { Phrasebook } from './languages/phrasebook.ts';
import { showQuotes } from './quote/closest.ts';
import { bestQuotes, CLOSE_ENOUGH } from './quote/quote.ts';
import type { Answer, Contacts } from './types.ts';

/** A public directory of crisis lines by country, for a company that names none of its own. */
const HELPLINES = 'https://findahelpline.com';
const ROUTE_QUERY = 'report complaint confidential harassment contact';
const ROUTE_QUOTES = 2;

const confidentialRouteOf = ({ confidentialRoute, contact }: Contacts) => confidentialRoute ?? contact;

/** Rules miss most people in trouble, so whatever no model has read ends with this. */
export const helpLine = (phrases: Phrasebook, contacts: Contacts): string =>
  phrases.say('helpLine', { route: confidentialRouteOf(contacts), crisis: contacts.crisisRoute ?? HELPLINES });

/** Fixed words, so that they hold in an outage. No policy is quoted at someone in a crisis. */
export function crisisHelp({ phrases, config }: Inquiry): Answer {
  const route = config.crisisRoute ?? confidentialRouteOf(config);
  const helplines = config.crisisRoute ? [] : [phrases.say('crisisHelplines', { helplines: HELPLINES })];
  const paragraphs = [
    phrases.say('crisisOpening'),
    phrases.say('crisisEmergency'),
    [...helplines, phrases.say('crisisRoute', { route })].join(' '),
    phrases.say('crisisNobodyAlerted'),
  ];
  const text = paragraphs.join('\n\n');
  return { outcome: 'handed_over', concern: 'crisis', text, citations: [], notes: [], owner: route };
}

/** What the policies say about reaching a person. */
function routeQuotes(inquiry: Inquiry) {
  const result = inquiry.retrieval.search([{ text: ROUTE_QUERY, weight: 1 }]);
  const quotes = bestQuotes(ROUTE_QUERY, result, inquiry.subject, CLOSE_ENOUGH);
  const isRoute = (quote: Evidence) =>
    namesConduct(`${quote.passage.section} ${quoteOf(quote)}`) &&
    /\b(contact|report|tell|talk)|@/i.test(quoteOf(quote));
  return bySection(quotes.filter(isRoute).slice(0, ROUTE_QUOTES)).evidence;
}

/** The confidential route first. Then the answer to the policy question in the message, or else the policy on speaking up. */
export function conductHelp(inquiry: Inquiry, toQuestion?: Conclusion): Conclusion {
  const { phrases, config } = inquiry;
  const quotes = toQuestion?.citations.length && config.confidentialRoute ? [] : routeQuotes(inquiry);
  const onSpeakingUp = { text: showQuotes(inquiry, quotes), quoted: true, ...supportedBy(inquiry, quotes), notes: [] };
  const route = config.confidentialRoute ?? onSpeakingUp.owner;
  const rest = toQuestion
    ? { ...toQuestion, text: `${phrases.say('onYourQuestion')}\n\n${toQuestion.text}` }
    : onSpeakingUp;
  const paragraphs = [phrases.say('conductRoute', { route }), phrases.say('conductNothingReported'), rest.text];
  const text = paragraphs.filter(Boolean).join('\n\n');
  return { ...rest, outcome: 'handed_over', concern: 'conduct', text, owner: route };
}

/** For "thank you" or "a person, please" just after a crisis: the routes again, and nothing cheerful. */
export function stillHere(inquiry: Inquiry): Answer {
  const help = crisisHelp(inquiry);
  return { ...help, outcome: 'no_question', text: help.text.split('\n\n').slice(1).join('\n\n') };
}

/** Ends an answer with where to get help, if the small model did not read the message or it asks about such a policy. */
export function withHelpLine({ reading, task, phrases, config }: Inquiry, answer: Conclusion): Conclusion {
  if (answer.concern === 'crisis') return answer;
  // A conduct policy's owner is a better route than the general contact.
  const route =
    config.confidentialRoute ?? (reading.asksAboutConduct || answer.concern ? answer.owner : config.contact);
  if (reading.by === 'rules' || task.afterCrisis)
    return { ...answer, helpLine: helpLine(phrases, { ...config, confidentialRoute: route }) };
  if (!reading.asksAboutConduct || answer.concern) return answer;
  return { ...answer, helpLine: phrases.say('conductLine', { route }) };
}
