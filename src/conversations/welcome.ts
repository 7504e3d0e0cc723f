import { helpLine } from '../agent/help.ts';
import { ENGLISH } from '../agent/languages/phrasebook.ts';
import { exampleQuestions } from '../agent/small-talk.ts';
import type { Access } from '../policies/types.ts';
import { type Profile, profileAsSubject } from '../understanding/reading.ts';
import { type Bot, today } from './bot.ts';
import { wasWelcomed } from './people.ts';
import { exchangesIn } from './threads.ts';

/** Once for each person, and not for someone who has asked in their DM already. */
export const isOwedWelcome = (db: Bot['db'], person: string, dm: string): boolean =>
  !wasWelcomed(db, person) && !exchangesIn(db, dm, null).length;

export function welcomeFor(bot: Bot, access: Access, profile: Profile): string {
  const examples = exampleQuestions(bot.library.shelf(access, today(bot)), ENGLISH, profileAsSubject(profile));
  return [ENGLISH.say('welcome'), examples, helpLine(ENGLISH, bot.config)].filter(Boolean).join('\n\n');
}
