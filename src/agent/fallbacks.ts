import { supportedBy } from './citations.ts';
import type { Inquiry } from './inquiry.ts';
import { bestQuotes, showQuotes } from './quote/quote.ts';
import { isCrisis } from './sensitive.ts';
import type { Answer, Failure } from './types.ts';

const CLOSE_ENOUGH = 0.3;

const APOLOGIES: Record<Failure, string> = {
  outage: "I can't reach the model that writes my answers right now.",
  rejected: "I can't use the model that writes my answers right now.",
  budget: "I've reached today's spending limit, so I can only quote.",
  refusal: "I couldn't write an answer to that.",
  checks: "I couldn't write an answer that passed my checks against the policy.",
  capped: "I couldn't settle this within my limits.",
};

/** What the employee gets in place of unchecked text: the truth, the closest passages and a person to ask. */
export function fallBack(inquiry: Inquiry, failure: Failure): Answer {
  if (failure === 'capped') inquiry.capped = true;
  const quotes = bestQuotes(inquiry, inquiry.opening, CLOSE_ENOUGH);
  const support = supportedBy(inquiry, quotes);
  const text = quotes.length
    ? `${APOLOGIES[failure]} These passages are the closest I found.\n\n${showQuotes(inquiry, quotes)}\n\nTo be sure, ask ${support.owner}.`
    : `${APOLOGIES[failure]} I found no passage on it either. Please ask ${support.owner}.`;
  return { outcome: 'failed', failure, text, quoted: true, ...support };
}

/** For harassment, a grievance or a crisis: a person first, and only then what the policy says about reaching one. */
export function handOver(inquiry: Inquiry): Answer {
  const { question } = inquiry.task;
  const crisis = isCrisis(question);
  const route = crisis
    ? 'confidential support counselling helpline crisis'
    : 'report complaint confidential harassment contact';
  const result = inquiry.search([
    { text: route, weight: 1 },
    { text: question, weight: 0.3 },
  ]);
  const quotes = result ? bestQuotes(inquiry, result, CLOSE_ENOUGH).slice(0, 2) : [];
  const support = supportedBy(inquiry, quotes);
  const owner = inquiry.config.confidentialRoute ?? support.owner;
  const paragraphs = [
    `${crisis ? 'If you or someone else is in danger now, call your local emergency number. ' : ''}You can talk to a person about this in confidence: ${owner.replace(/\.$/, '')}.`,
    "Telling me reports nothing to anyone. I'm a bot, and nobody is alerted by this message.",
    showQuotes(inquiry, quotes),
  ];
  return {
    outcome: 'handed_over',
    text: paragraphs.filter(Boolean).join('\n\n'),
    quoted: true,
    ...support,
    notes: [],
    owner,
  };
}
