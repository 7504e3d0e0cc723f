import { z } from 'zod';
import { figuresIn } from '../agent/checks/figures.ts';
import type { AgentConfig, Turn } from '../agent/types.ts';
import { choice, readStructured, structuredRequest } from '../claude/structured.ts';

export type ReplyKind = 'correction' | 'follow_up' | 'chatter';

export interface Reply extends Turn {
  reply: string;
  fromAsker: boolean;
  mentionsColleague: boolean;
}

const any = (...patterns: string[]) => new RegExp(`(?:${patterns.join('|')})`);

const OWN_MISTAKE = any(
  String.raw`\b(my (mistake|bad|fault|error)|i (was|am|got it|had it|must be) wrong|i stand corrected|i misread|ignore me|never ?mind|nvm)\b`,
  String.raw`\b(youre|you are|you were|bot is|bots|thats|that is) (right|correct)\b(?!\?)`,
  String.raw`\b(what i thought|than i (thought|expected)|nothing wrong|not wrong|can confirm|matches)\b`,
);

const CALLS_IT_WRONG = any(
  String.raw`\b(wrong|incorrect|inaccurate|untrue|false|misleading|incomplete|out ?dated|out of date|obsolete|stale|superseded|mistaken|correction|nonsense|rubbish|hallucinat\w+|made (that |this |it )?up)\b`,
  String.raw`(\bnot|nt|no longer) (\w+ ){0,3}(right|correct|true|accurate|current|up to date|the case|what i (asked|meant)|answer (my|the))\b(?! (now|away))`,
  String.raw`\b(old|previous|earlier|last years|older) (\w+ )?(policy|number|figure|rate|rule|version|info\w*|limit|cap|amount|handbook|doc\w*|guidance|process|scheme|allowance|one)\b`,
  String.raw`\b(you|it|this|that|answer|bot)(ve|s| has| have| is| are)? (\w+ )?(missed|misses|missing|forgot\w*|left out|leaves out|skips|skipped|omits|omitted|ignores|contradicts|misread|misunderstood)\b`,
  String.raw`\b(mixing|mixed|confusing|confused) (\w+ ){0,3}(up|with)\b`,
  String.raw`\b(doesnt|didnt|does not|fails to) (mention|match|apply|say|sound|seem|look|add up)\b`,
  String.raw`\b(any ?more|no longer|used to be|hasnt been|are you sure|i (asked|meant|was asking)|stimmt nicht|falsch)\b`,
  String.raw`^\W*(no+|nope|nah|not quite|not exactly|not really|not (for|in|if|during|when|since))\b(?! (worr|prob|way|idea|need|thank|rush|biggie|complain|regret|stress|more q|further))`,
  '👎|❌|:-1:|:x:|:thumbsdown:',
);

const CHANGED =
  '(changed|increased|raised|reduced|lowered|cut|updated|revised|relaxed|tightened|scrapped|dropped|removed|replaced|withdrawn|extended|bumped|abolished|discontinued|doubled|(go|gone|went) (up|down))';
const DOUBTS = any(
  String.raw`(^|[.,!?] |\b(but|hmm+|wait|hang on|um+),? )(isnt|wasnt|arent|werent|didnt|hasnt|havent|shouldnt|doesnt|dont) (it|this|that|the|we|they|there|hr|contractors|those)\b`,
  String.raw`\b(really|actually|still|sure (that|this|it)s?( is)?) (right|correct|true|accurate|current)\b`,
  String.raw`\b(i thought|pretty sure|fairly sure|surely|im sure|i was told)\b`,
);
const CITES_OTHERWISE = any(
  String.raw`\b(policy|handbook|page|table|doc\w*|link\w*|addendum|contract|letter|portal|intranet|hr|manager|payroll|finance|training|section|email|team|source|wiki|payslip|faq)\b[^.?!]{0,30}\b(says?|said|states?|gives?|lists?|shows?|told|confirmed|announced)\b`,
  String.raw`\b(was|were|been|got|they|we|has|it|this|that|\w+ship|hr) (just |recently )?${CHANGED}\b`,
  String.raw`\b${CHANGED} (it|this|that|to|in|last)\b`,
  String.raw`\b(should (be|say|read)|(thats|this is|it is|its) (only|just) (for|the|if|in|true)|only (applies|for|if|covers|true)|true for|except (for|in|if|when))\b`,
  String.raw`\b(i was|mine was|mine got|got|one) (refused|rejected|denied|declined|bounced)\b`,
  String.raw`\b(there(s| is) (definitely |actually )?a (policy|section|page)|we (dont|do not) (get|have|use|offer|pay)|also (has|have|needs?|requires?) )`,
);
const ASSERTS =
  /\b(its|it is|thats|actually|i (believe|think)|now|these days|we get|is|are|not|only|afaik|iirc|cap|limit)\b/;

const OPENER =
  /^\W*((thanks?( you)?|thx|cheers|ta|ok(ay)?|great|cool|got it|sorry|hi|hey|also|so|oh|ah|and|but|one more thing|quick one|perfect|nice)\b\W*)+/;
const ASKS = any(
  String.raw`^(what(?! a\b)|whats|how|when|where|who|whos|which|why|is|are|does|can|could|would|should|shall|am|any|same for|tell me|explain|try|link|show me|give me|please)\b`,
  String.raw`^(do|did|will|have|has|was|may) (i|we|you|they|it|that|the|there|contractors)\b`,
  String.raw`\b(id like to know|i (need|want) to know|wondering|what (about|if|happens)|would that be|can i|do i|does (it|that))\b`,
);
const ASKS_PEOPLE =
  /\b(any ?one|any ?body|you (two|both|guys|all)|shall we|wanna|want to (join|grab|come)|fancy|who(s| is) (up|in)|did you|have you|are you|were you|how (was|did)|who knew)\b/;
const SIGNS_OFF =
  /\b(thanks?|thx|cheers|ta|lol|haha+|congrat\w+|sorry for|good luck|ill|will do|booking|booked|sorted|noted)\b|😂|😅/;

export function classifyByRules({ reply, answer, question, fromAsker, mentionsColleague }: Reply): ReplyKind {
  const text = reply.toLowerCase().replace(/['’]/g, '').replace(/@\S+/g, '').trim();
  const body = text.replace(OPENER, '');
  const asks = text.includes('?') || ASKS.test(body) || (/^\W*(and|or)\b/.test(text) && !SIGNS_OFF.test(text));
  const known = new Set(figuresIn(`${answer}\n${question}`).map(({ value }) => value));
  const offersFigure = figuresIn(reply.replace(/@\S+|\bone\b(?! (day|week|month|year|hour))/gi, '')).some(
    ({ value }) => /^[\d.:-]+$/.test(value) && !known.has(value),
  );

  if (!OWN_MISTAKE.test(text)) {
    // "What if I filed it wrong?" uses a word of complaint, but only asks.
    const statements = text
      .split(/(?<=[.!?])\s+/)
      .filter((sentence) => !(ASKS.test(sentence.replace(OPENER, '')) && /\b(if|i|my|me)\b/.test(sentence)))
      .join(' ');
    if (CALLS_IT_WRONG.test(statements) || DOUBTS.test(text)) return 'correction';
    if (!asks && CITES_OTHERWISE.test(text)) return 'correction';
    if (
      !asks &&
      offersFigure &&
      (ASSERTS.test(text) || /^\W*\d/.test(text)) &&
      !/\b(i|im|ive|ill|my|me)\b(?! (believe|think|so sorry))/.test(text)
    )
      return 'correction';
    if (offersFigure && /\b(i (believe|think)|actually|says?|shows?)\b/.test(text) && !ASKS.test(body))
      return 'correction';
  }
  const toColleague = mentionsColleague || (!fromAsker && ASKS_PEOPLE.test(text));
  return asks && !toColleague && /\p{L}/u.test(body || text) ? 'follow_up' : 'chatter';
}

const PROMPT = `A policy bot answered a question in Slack, and someone replied in the thread. Say what the reply is:
- correction: it claims, or suggests in a question, that the answer is wrong, outdated or incomplete.
- follow_up: it asks the bot something more.
- chatter: thanks, a remark, or colleagues talking to each other.`;

const kindSchema = z.object({ kind: choice(['correction', 'follow_up', 'chatter']) });

/** The small model decides when there is one. The rules decide when there is none, or it fails. */
export async function classifyReply({ claude, smallModel }: AgentConfig, reply: Reply): Promise<ReplyKind> {
  const request = structuredRequest(smallModel, { system: PROMPT, input: reply, schema: kindSchema });
  const result = await claude?.call(request, { timeoutMs: 5000, retries: 0 });
  return (result?.ok && readStructured(result.message, kindSchema)?.kind) || classifyByRules(reply);
}

const PLEASANTRY =
  /^(?:(?:thanks?|thank|you|thx|ty|ta|cheers|ok(?:ay)?|k|great|cool|perfect|brilliant|nice|good|bot|got|it|no|worries|problem|so|very|much|a|lot|that|thats|helps|helpful|will|do|noted|awesome|lol|bye|makes|sense|understood)(?: |$))+$/;

/** For a message aimed at the bot, in a DM or with a mention. It is a question unless it plainly is not. */
export function classifyDirectMessage(reply: Reply): ReplyKind {
  const text = reply.reply.toLowerCase().replace(/['’]|:[\w+-]+:/g, '');
  const words = text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
  if (PLEASANTRY.test(words) && words !== 'no') return 'chatter';
  const aboutTheAnswer =
    /^\W*(\w+\W+){0,3}(that|thats|this|it|its|you|youre|your|no|nope|wrong|incorrect|outdated)\b/.test(text);
  const asksAfresh = ASKS.test(text.replace(OPENER, ''));
  return aboutTheAnswer && !asksAfresh && classifyByRules(reply) === 'correction' ? 'correction' : 'follow_up';
}
