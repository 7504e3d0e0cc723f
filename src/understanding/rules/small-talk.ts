import { isStopWord } from '../../policies/search/terms.ts';
import { wordingKey } from '../../support/text.ts';

// Each rule here matches a whole message. One word of anything else makes it a question, which is always answered.

const setOf = (words: string) => new Set(words.split(' '));

const THANKS = setOf(
  'thanks thank thx ty ta cheers ok okay k great cool perfect brilliant awesome nice helps helpful useful noted understood sense bye lol haha',
);
const GREETINGS = setOf('hi hello hey hiya heya yo morning afternoon evening');
const PADDING = setOf(
  'you so very much a lot that thats for it really again all good got makes bot policybot there mate have day weekend',
);
const ASKING_FOR_ANSWER = setOf('answer help take look question above idea ideas thoughts a the at');
const ASKING_FOR_PERSON = setOf(
  'talk speak chat contact reach connect put through give real actual live a an the instead',
);
const NEWS = setOf(
  'update updates news status progress reply replied response responded answered heard waiting word luck',
);
const ASKING_FOR_NEWS = setOf(
  'a an the my back hr team person request ticket nothing nobody latest chasing checking following',
);
const PERSON = setOf('human person someone somebody hr agent');

const FRIENDLY_EMOJI =
  /[👍🙏🙌👌🙂😊🎉✅❤👋]|:(\+1|thumbsup|pray|raised_hands|ok_hand|(?=\w*smil)\w+|tada|white_check_mark|heart|wave):/u;
const HELP =
  /^(?:(?:please |i need )?help(?: me)?(?: please)?|(?:what|who) are you|are you (?:an? )?(?:bot|human|real)|what (?:can|do) you (?:do|help with|help me with|answer)|what can i ask(?: you)?|how (?:do you|does this|does it) work|how do i use (?:you|this))$/;

/** Without emoji, which Slack sends by name. */
const wordsIn = (text: string) =>
  wordingKey(text.replace(/:[\w+-]{1,40}:/g, ' '))
    .split(' ')
    .filter(Boolean);

const isPleasantry = (word: string) => THANKS.has(word) || GREETINGS.has(word);

/** The words after any "Hi," or "Thanks." that the message opens with. */
function wordsAfterPleasantries(text: string): string[] {
  const words = wordsIn(text);
  const start = words.findIndex((word) => !isPleasantry(word));
  return start < 0 ? [] : words.slice(start);
}

export function isSmallTalk(text: string): boolean {
  const words = wordsIn(text);
  const isFriendly = words.length
    ? words.some(isPleasantry) || /^(got it|never ?mind|nvm)$/.test(words.join(' '))
    : FRIENDLY_EMOJI.test(text);
  return (
    isFriendly &&
    words.every((word) => isPleasantry(word) || PADDING.has(word) || /^(never|mind|nevermind|nvm)$/.test(word))
  );
}

export const isThanks = (text: string): boolean =>
  isSmallTalk(text) && !/[?👋]|:wave:/u.test(text) && !wordsIn(text).some((word) => GREETINGS.has(word));

export const hasWords = (text: string): boolean => wordsIn(text).length > 0;

export const asksForHelp = (text: string): boolean => HELP.test(wordsAfterPleasantries(text).join(' '));

export function asksForPerson(text: string): boolean {
  const words = wordsAfterPleasantries(text);
  const belongs = (word: string) => PERSON.has(word) || ASKING_FOR_PERSON.has(word) || isStopWord(word);
  return words.some((word) => PERSON.has(word)) && words.every(belongs) && !/^(are|is|what)$/.test(words[0] ?? '');
}

/** "Any update?", "has HR replied yet?" or "still waiting". */
export function asksForUpdate(text: string): boolean {
  const words = wordsAfterPleasantries(text);
  const belongs = (word: string) => NEWS.has(word) || ASKING_FOR_NEWS.has(word) || isStopWord(word);
  return words.some((word) => NEWS.has(word)) && words.every(belongs) && !/^(how|can)$/.test(words[0] ?? '');
}

/** "Can you answer this?", "any idea?" or a bare "^". */
export function pointsAbove(text: string): boolean {
  const words = wordsAfterPleasantries(text);
  if (!words.length) return /[\^☝👆]|:point_up/u.test(text);
  const asks = words.some((word) => /^(answer|help|look|know|ideas?|thoughts)$/.test(word));
  const points = words.some((word) => /^(this|that|above|any|answer|look)$/.test(word));
  const belongs = (word: string) => (ASKING_FOR_ANSWER.has(word) || isStopWord(word)) && !/^im?$/.test(word);
  return asks && points && words.every(belongs);
}

/** The message without the "Thanks." or "Great," before it, which would only mislead a search. */
export function withoutPleasantries(text: string): string {
  const [, opening = '', rest = ''] = /^([^.,!\n]{1,30})[.,!\n]([\s\S]+)$/.exec(text) ?? [];
  return opening && isSmallTalk(opening) ? rest.trim() : text;
}
