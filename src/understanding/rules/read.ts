import type { Intent, MessageToRead, Reading } from '../reading.ts';
import { namesConduct, plainDisclosureIn } from './concern.ts';
import { asksBack, followsOn, threadOfThought } from './follow-ups.ts';
import { kindOfReply, plainlyDisputes } from './replies.ts';
import { cuesIn } from './reply-cues.ts';
import {
  asksForHelp,
  asksForPerson,
  asksForUpdate,
  hasWords,
  isSmallTalk,
  isThanks,
  pointsAbove,
  withoutPleasantries,
} from './small-talk.ts';
import { askingSentences, subjectByRules } from './subject.ts';

const EARLIER_QUESTION_WEIGHT = 0.8;
const ASKS_ANYONE = /\bany(one|body) know/i;
const RESTATES = /\bi (?:meant|mean|was asking|asked) (?:about |for )?/i;

/** A message aimed at the bot is a question unless it plainly is not. */
function intentOf(message: MessageToRead): { intent: Intent; alsoAsks?: boolean } {
  const { text, earlier, aimedAtBot, fromAsker, mentionsColleague } = message;
  const last = earlier.at(-1);
  if (isSmallTalk(text)) return { intent: aimedAtBot || (fromAsker && !mentionsColleague) ? 'small_talk' : 'chatter' };
  if (aimedAtBot && (asksForHelp(text) || !hasWords(text))) return { intent: 'help' };
  if ((aimedAtBot || fromAsker) && asksForPerson(text)) return { intent: 'wants_person' };

  const answersBot = fromAsker && asksBack(last) && !mentionsColleague;
  if (answersBot || (aimedAtBot && !last)) return { intent: 'question' };

  const cues = cuesIn({ question: '', answer: '', ...last, reply: text, fromAsker, mentionsColleague });
  if (!last)
    return {
      intent:
        !mentionsColleague && (cues.questionMark || cues.opensAsQuestion || ASKS_ANYONE.test(text))
          ? 'question'
          : 'chatter',
    };

  const kind = kindOfReply(cues);
  const restates = RESTATES.test(text);
  if (!aimedAtBot) return { intent: kind === 'follow_up' ? 'question' : kind, alsoAsks: restates && fromAsker };

  const isPlain = plainlyDisputes(text, cues);
  if (kind !== 'correction' || restates || !(isPlain || message.inThread)) return { intent: 'question' };
  // "My manager says I can't. Is that right?" disputes nothing outright, and still wants an answer.
  const isOutright = cues.callsItWrong || cues.negativeQuestion;
  return { intent: 'correction', alsoAsks: !isOutright && (!isPlain || cues.questionMark || message.afterPause) };
}

/** The reading when no model can give one. */
export function readByRules(message: MessageToRead, workerTypes: string[]): Reading {
  const concern = plainDisclosureIn(message.text);
  const { intent, alsoAsks = false } = concern === 'none' ? intentOf(message) : { intent: 'question' as const };
  const text = withoutPleasantries(message.text);
  const question = concern === 'none' ? (text.split(RESTATES).at(-1) ?? '') || text : askingSentences(text).join(' ');
  const thought = threadOfThought({ question, history: message.afterPause ? [] : message.earlier });
  return {
    by: 'rules',
    intent,
    concern,
    question,
    query: thought.map((part, age) => ({ text: part, weight: age ? EARLIER_QUESTION_WEIGHT : 1 })),
    ...subjectByRules(message, thought, workerTypes),
    followsOn: followsOn(message),
    alsoAsks,
    isThanks: isThanks(message.text),
    pointsAbove: pointsAbove(message.text),
    asksForUpdate: asksForUpdate(message.text),
    asksAboutConduct: namesConduct(message.text),
  };
}
