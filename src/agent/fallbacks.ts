import { supportedBy } from './citations.ts';
import type { Inquiry } from './inquiry.ts';
import { showQuotes } from './quote/closest.ts';
import { CLOSE_ENOUGH, passagesToShow } from './quote/quote.ts';
import type { Answer, Failure } from './types.ts';

/** What the employee gets in place of unchecked text: the truth, the closest passages and a person to ask. */
export function fallBack(inquiry: Inquiry, failure: Failure): Answer {
  const { phrases } = inquiry;
  const quotes = passagesToShow(inquiry, CLOSE_ENOUGH);
  const support = supportedBy(inquiry, quotes);
  const { owner } = support;
  const rest = quotes.length
    ? [showQuotes(inquiry, quotes), phrases.say('toBeSure', { owner })].join('\n\n')
    : phrases.say('noPassage', { owner });
  return { outcome: 'failed', failure, text: `${phrases.say(failure)} ${rest}`, quoted: true, ...support };
}
