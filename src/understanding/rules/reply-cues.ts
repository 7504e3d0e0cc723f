import { placesIn } from '../../policies/places.ts';
import { isFiller, isStopWord, termOf, wordsOf } from '../../policies/search/terms.ts';
import { figuresIn } from '../../support/figures.ts';
import type { Turn } from '../reading.ts';

export interface ThreadReply extends Turn {
  reply: string;
  fromAsker: boolean;
  mentionsColleague: boolean;
}

/** Any of the alternatives, as whole words. Text is matched in lower case and without apostrophes. */
const words = (...alternatives: string[]) => new RegExp(`\\b(?:${alternatives.join('|')})\\b`);

const OPENER =
  /^\W*((thanks?( you)?|thx|cheers|ta|ok(ay)?|great|cool|got it|sorry|hi|hey|also|so|oh|ah|and|but|one more thing|quick one|perfect|nice)\b\W*)+/;
const QUESTION_START =
  /^((what(?! a\b)|whats|how|when|where|who|whos|which|why|is|are|does|can|could|would|shall|am|any|same for|tell me|explain|try|link|show me|give me|(please|pls) (share|send|link|explain|show))\b|(do|did|will|have|has|was|may|must|should) (i|we|you|they|it|that|the|there|(\w+ )?[\w-]+s)\b)/;
const ASKING = words(
  'id like to know',
  'i (need|want) to know',
  'wondering',
  'what (about|if|happens)',
  'would that be',
  'can i',
  'do i',
  'need .{0,30}(pls|please|too)',
  'now what',
  '(is|are) (that|they) the same',
  'does (it|that)',
);

export const CALLS_IT_WRONG = words(
  '(?<!(the|a|go|went|set) )wrong|wrong (policy|doc\\w*|number|figure|country|answer|amount|rate|link|section)|backwards|is off|fix (this|it|the)',
  'incorrect|inaccurate|untrue|false|misleading|incomplete|out ?dated|out of date|obsolete|stale|superseded',
  'mistaken|correction|nonsense|rubbish|hallucinat\\w+|made (that |this |it )?up|disregard|doubt|other way a?round|stimmt nicht|falsch',
  '(not|\\w+nt|no longer) (\\w+ ){0,3}(right(?! (now|away))|correct|true|accurate|current|up to date|the case|the whole|what i (asked|meant)|answer (my|the))',
  '(old|previous|earlier|last years|older) (\\w+ )?(policy|number|figure|rate|rule|version|info\\w*|limit|cap|amount|handbook|doc\\w*|guidance|process|scheme|dates?)',
  'miss(ed|es|ing)|forgot\\w*|le(ft|aves) out|skip(s|ped)|omit(s|ted)|ignores|contradicts|misread|misunderstood|worth (adding|noting)',
  '(mixing|mixed|confusing|confused) (\\w+ ){0,3}(up|with)|(doesnt|didnt|does not|fails to) (mention|match|apply|say|sound|seem|look|add up)',
  'are you sure|since when|i (asked|meant|was asking)|(should|ought to) (be|say|read|include|mention)|looks? (old|off)',
);
const OWN_MISTAKE = words(
  'my (mistake|bad|fault|error)|i (was|am|got it|had it|must be) wrong|i stand corrected|i misread|ignore me|never ?mind|nvm|oops',
  '(youre|you are|you were|bot is|bots|thats|that is|its) (right|correct)|what i (thought|needed)|than i \\w+|nothing wrong|not wrong|can confirm',
);
const CHANGE = words(
  'changed?|increased|raised|reduced|lowered|cut|updated|revised|relaxed|tightened|scrapped|dropped|removed|replaced|withdrawn|extended',
  'abolished|discontinued|doubled|ended|closed|stopped|shifted|switched|migrated|turned off|(gone|went) (up|down)',
  'any ?more|no longer|no more|used to|these days|nowadays|since|as of|lifted|suspended|frozen|postponed|shorten\\w*|moved|shut down|(up|down) to',
);
const AUTHORITY = words(
  'policy|handbook|page|table|doc\\w*|link\\w*|addendum|contract|letter|portal|intranet|hr|manager|payroll|finance|legal|compliance',
  'section|source|wiki|payslip|faq|bot|answer|figure|rules?',
);
const REPORTS = words(
  'says?|said|states?|stating|gives?|lists?|shows?|told|confirmed|announced|according|refused|rejected|denied|declined|bounced',
);
const NEGATION = words('no|not|nope|nah|never|cant|cannot|dont|doesnt|isnt|arent|wont|wasnt');
const CONTRAST = words('but|however|though|actually|only|except|unless|rather|instead|different|also|too|at all');
const COMPARES = words(
  '(more|less|fewer|higher|lower|longer|shorter|bigger|smaller)( \\w+)? than|(is|are|its) (higher|lower|more|less)',
);
const REGRETS = words('sadly|unfortunately|i wish|fwiw|fyi|btw|heads up|careful|nit|sorry but|although|clearly|so no');
const OWN_SITUATION = /\b(im|i am|were|we are) (in|on|an?|exempt|part|based)\b|\bours\b/;
const POINTS_AT_ANSWER = /(^|[,.!] |\b(but|and) )(thats|that|this|those|these|its|it|youve|your)\b/;
const OPENS_WITH_NO =
  /^\W*(no+|nope|nah|not|only|except)\b(?! (worr|prob|way|idea|need|thank|rush|complain|regret|stress|notes|bad|sure))/;
const DOING_IT = /^\W*(\w+\W+)?[a-z]+ing\b|\b(ill|will|going to|gonna|lets|time to|tonight|tomorrow)\b/;
const HEDGE = words(
  'i (believe|think|thought)|^(think|thought)|(pretty|fairly|quite) sure|surely|afaik|iirc|im afraid|definitely|literally|really|seems',
);
const RULE_TALK = words(
  'ha(s|ve) to|must|needs?|requires?|allowed|applies|eligible|entitled|per|cap|limit|approv\\w+|any(one|thing)|every(one)?',
);
const STATES = words('is|are|its|thats|theres|was|were|has|have');
const ABOUT_SELF = words('i|im|ive|ill|id|my|mines?|me');
const FRIENDLY = words(
  'thanks?|thx|ty|cheers|ta|lol|haha+|jk|congrat\\w+|love\\w*|great|good|nice|brilliant|perfect|amazing|awesome|sweet|glad|enjoy|hope',
  'luck|worries|worry|fair enough|sorted|noted|done|will do|booked|booking|ok|okay|sorry for|wow|ugh',
);
const NEGATIVE_QUESTION =
  /(^|[.,!?] |\b(but|hmm*|wait|um+),? )(isnt|wasnt|arent|werent|didnt|hasnt|havent|shouldnt|doesnt)\b/;
const ASKS_PEOPLE = words(
  'any ?one|any ?body|you (two|both|guys|all)|shall we|wanna|fancy|who(s| is) (up|in)|(did|have|are|were) you|how (was|did)|who knew',
);

const topicTerms = (text: string) =>
  wordsOf(text)
    .filter((word) => !isStopWord(word) && !isFiller(word) && !/^\d/.test(word))
    .map(termOf);

/** Of a thread's turns, the one that a reply says most about. A tie goes to the latest. */
export function turnMeantBy<T extends Turn>(reply: string, turns: T[]): T | undefined {
  const marks = (text: string) => new Set([...topicTerms(text), ...figuresIn(text).map(({ value }) => value)]);
  const said = marks(reply);
  const overlap = ({ question, answer }: T) =>
    [...marks(`${question} ${answer}`)].filter((mark) => said.has(mark)).length;
  return turns.toReversed().sort((a, b) => overlap(b) - overlap(a))[0];
}

/** What can be told about a reply without understanding it. */
export function cuesIn({ reply, question, answer, fromAsker, mentionsColleague }: ThreadReply) {
  const said = reply.replace(/<?@\S+/g, '').trim();
  const text = said.toLowerCase().replace(/['’]/g, '');
  const opensAsQuestion = QUESTION_START.test(text.replace(OPENER, '')) || ASKING.test(text);
  const given = figuresIn(`${answer}\n${question}`);
  const givenValues = new Set(given.map(({ value }) => value));
  const givenUnits = new Set(given.map(({ unit }) => unit));
  const offered = figuresIn(said.replace(/\bone\b(?! (day|week|month|year|hour))/gi, '')).filter(
    ({ value }) => !givenValues.has(value),
  );
  const topic = new Set(topicTerms(`${answer} ${question}`));
  const shared = new Set(topicTerms(said).filter((term) => topic.has(term))).size;
  return {
    opensAsQuestion,
    continues: /^\W*(and|or)\b/.test(text),
    questionMark: text.includes('?'),
    toColleague: mentionsColleague || (!fromAsker && ASKS_PEOPLE.test(text)),
    callsItWrong: CALLS_IT_WRONG.test(text) || /👎|❌|:-1:|:x:|:thumbsdown:/.test(text),
    ownMistake: OWN_MISTAKE.test(text) && !text.includes('?'),
    negativeQuestion: NEGATIVE_QUESTION.test(text),
    change: CHANGE.test(text),
    authority: AUTHORITY.test(text),
    reports: REPORTS.test(text),
    negation: NEGATION.test(text.replace(/\bno (worries|problem|way|idea|need|thanks)/g, '')),
    contrast: CONTRAST.test(text),
    now: /\bnow\b/.test(text) && !DOING_IT.test(text),
    doingIt: DOING_IT.test(text),
    compares: COMPARES.test(text),
    regrets: REGRETS.test(text),
    ownSituation: OWN_SITUATION.test(text),
    pointsAtAnswer: POINTS_AT_ANSWER.test(text),
    speaksForUs: /\b(we|our|they)\b/.test(text),
    namesPlace: placesIn(said).length > 0,
    opensWithNo: OPENS_WITH_NO.test(text),
    hedge: HEDGE.test(text),
    ruleTalk: RULE_TALK.test(text),
    states: STATES.test(text),
    newFigure: offered.length > 0,
    sameUnit: offered.some(({ unit }) => unit && givenUnits.has(unit)),
    onTopic: shared > 0,
    closelyOnTopic: shared > 1,
    aboutSelf: ABOUT_SELF.test(text.replace(HEDGE, '')),
    friendly: FRIENDLY.test(text),
    emoji: /\p{Extended_Pictographic}|:[a-z_]+:/u.test(text.replace(/👎|❌|:x:|:thumbsdown:/g, '')),
    bareFigure: offered.length > 0 && wordsOf(text).length < 3,
    hasWords: /\p{L}/u.test(text),
  };
}

export type Cues = ReturnType<typeof cuesIn>;
