import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import { clip, oneLine } from '../support/text.ts';

export const REASON_CHARS = 400;
const GAP = '…';
/** So many words in a row are a quotation, even if each is one of the API's own. */
const QUOTATION_WORDS = 4;

/** The words that the API's errors are made of. They say nothing of anyone, so they stay even if the request has them. */
const API_WORDS = new Set(
  `a access account after again allowed an and anthropic api are as assistant at authenticating balance be been before
  billing block blocks bound but by cache can cannot citations contain content control conversation credit credits data
  day days different does effort empty enabled error exceed exceeded exceeds expected extra field for format found from
  go has have header id if in include input inputs internal invalid is it json key large later least level limit limits
  long low max maximum may message messages minute model modified monthly more most must no non not of on one only or
  organization output overloaded parameter per permission permitted plans please purchase rate reached regain request
  requests required requires result results retention schema scoped search send server service set should signature so
  specified support supported system text than that the thinking this to token tokens too tool tools try turn type
  unexpected upgrade usage use used user utc valid value was were when whitespace will with without workspace would you
  your`.split(/\s+/),
);

/** Where in the request the fault is, such as `messages.1.content.0:`. */
const FIELD = /^(messages|system|tools)(\.(\d{1,3}|content|text|citations|title|source|input|name)){1,8}:$/;
/** Escapes and other scripts can spell the request's words in a way that a search would miss. */
const PLAIN = /^[\w.,:;!?()[\]<>=/&$'"`-]{1,60}$/;

/** Words, and whole figures such as dates. */
const partsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]+|\d+(?:[-:.,]\d+)*/g) ?? [];

/**
 * The API's message, without whatever it may have quoted. Quotation marks are no guide, since a quotation may lack them or
 * be cut short. So a word stays only if it is nowhere in what was sent, not even inside another, or is one of `API_WORDS`.
 */
export function withoutQuotations(
  message: string,
  { system, messages }: Pick<MessageCreateParams, 'system' | 'messages'>,
): string {
  const sent = partsOf(JSON.stringify([system, messages])).join(' ');
  const words = oneLine(clip(message, REASON_CHARS)).split(' ');
  const isSafe = (word: string) =>
    PLAIN.test(word) && partsOf(word).every((part) => API_WORDS.has(part) || !sent.includes(part));

  const kept = words.map((word, at) => ((at === 0 && FIELD.test(word)) || isSafe(word) ? word : GAP));
  for (let at = 0; at + QUOTATION_WORDS <= words.length; at++) {
    const run = partsOf(words.slice(at, at + QUOTATION_WORDS).join(' '));
    if (run.length >= QUOTATION_WORDS && sent.includes(run.join(' '))) kept.fill(GAP, at, at + QUOTATION_WORDS);
  }
  return kept.filter((word, at) => word !== GAP || kept[at - 1] !== GAP).join(' ');
}
