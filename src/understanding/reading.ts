import type { QueryPart } from '../policies/search/query.ts';
import type { Subject } from '../policies/types.ts';

export const INTENTS = ['question', 'correction', 'small_talk', 'help', 'wants_person', 'chatter'] as const;
export const CONCERNS = ['none', 'conduct', 'crisis'] as const;

export type Intent = (typeof INTENTS)[number];
export type Concern = (typeof CONCERNS)[number];

export interface Turn {
  question: string;
  answer: string;
}

export interface Profile {
  country?: string;
  workerType?: string;
}

/** Where a message stands in its conversation. */
export interface Situation {
  /** It is a DM, a mention or a command, not just a reply in one of the bot's threads. */
  aimedAtBot: boolean;
  inThread: boolean;
  inChannel: boolean;
  /** Its writer asked the latest earlier question. */
  fromAsker: boolean;
  mentionsColleague: boolean;
  /** The earlier turns are so old that the writer has probably moved on. */
  afterPause: boolean;
  /** Why the bot's last reply was confidential help, if it was. That turn is never among the earlier ones. */
  afterHelp: Concern;
}

/** A message from the terminal, the dashboard or an eval. */
export const ASKED_DIRECTLY: Situation = {
  aimedAtBot: true,
  inThread: false,
  inChannel: false,
  fromAsker: true,
  mentionsColleague: false,
  afterPause: false,
  afterHelp: 'none',
};

export interface MessageToRead extends Situation {
  text: string;
  /** Oldest first. */
  earlier: Turn[];
}

/** What a message means. It is worked out once, and nothing changes it afterwards. */
export type Reading = Readonly<{
  by: 'model' | 'rules';
  intent: Intent;
  concern: Concern;
  /** An ISO 639 code. Rules cannot tell. */
  language?: string;
  /** The policy question in it, made whole. Empty for a disclosure that asks none. */
  question: string;
  /** What to search for. */
  query: QueryPart[];
  /** Whose rules it asks about. An empty list means the asker's own. */
  about: Subject;
  /** Others whom rules guess that it may be about. Their rule is only ever added after the asker's. */
  perhapsAbout?: Subject;
  /** What the writer says of themselves. */
  writer: Profile;
  /** It makes sense only with the earlier turns. */
  followsOn: boolean;
  /** A correction that wants an answer too. */
  alsoAsks: boolean;
  /** Small talk that closes an exchange, rather than opening one. */
  isThanks: boolean;
  /** It asks the bot to answer the message above it. */
  pointsAbove: boolean;
  /** It only asks what has become of a question that was passed to a person. */
  asksForUpdate: boolean;
  /** It asks what the policy on harassment, grievances or the like says. */
  asksAboutConduct: boolean;
}>;

export const profileAsSubject = ({ country, workerType }: Profile): Subject => ({
  countries: country ? [country] : [],
  workerTypes: workerType ? [workerType] : [],
});

/** Whose rules apply. The message comes first, since a manager may ask about a contractor. */
export function subjectOf(about: Subject, profile: Profile): Subject {
  const own = profileAsSubject(profile);
  return {
    ...about,
    countries: about.countries.length ? about.countries : own.countries,
    workerTypes: about.workerTypes.length ? about.workerTypes : own.workerTypes,
  };
}
