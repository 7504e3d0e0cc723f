import { wordingKey } from '../../support/text.ts';
import type { Concern } from '../reading.ts';

// These keep a message from the model, so they hold only what can hardly mean anything else. They miss most
// disclosures: a model finds those, and where none reads, every reply ends with where to get help.

const I_AM =
  '(?:im|i am|i was|i feel|ive been|i have been|i have|ive had|i keep)(?: (?:really|still|feeling|having|being|getting)){0,2}';

const anyOf = (...patterns: string[]) => new RegExp(`\\b(?:${patterns.join('|')})\\b`);

const CRISIS = anyOf(
  `${I_AM} (?:suicidal|self ?harming|(?:cutting|harming) myself(?! (?:some|off|a)\\b))`,
  `${I_AM} (?:thinking|thought|thoughts) (?:about|of) (?:suicide|ending it all|(?:killing|hurting|harming) myself)`,
  '(?:kill myself|(?:take|taking) my own life|(?:end|ending) my (?:own )?life(?! (?:insurance|assurance|cover)))',
  'i (?:want to die|(?:dont|do not) want to (?:be alive|live any ?more))',
);

const CONDUCT = anyOf(
  `${I_AM}(?: sexually| racially)? (?:harassed|bullied|assaulted|groped|raped|stalked|(?:discriminated|retaliated) against)`,
  '(?:(?:harass|assault|grop|rap|stalk)(?:ed|ing|es|s)|bull(?:ying|ie[ds])|discriminat(?:ed|ing|es) against) me',
  '(?:comments|remarks|jokes) about my (?:body|looks|race|skin|religion|sexuality|disability)',
  'i (?:want|need|would like) to (?:raise|file|report) (?:a grievance|harassment|bullying)',
);

/** "What if I am bullied?" tells of nothing yet. A crisis gets no such benefit of the doubt. */
const SUPPOSITION = /\bif\b/;

/** What the writer plainly says has happened to them, in the first person. */
export function plainDisclosureIn(text: string): Concern {
  const sentences = text.split(/[.!?\n]/).map(wordingKey);
  if (sentences.some((sentence) => CRISIS.test(sentence))) return 'crisis';
  return sentences.some((sentence) => CONDUCT.test(sentence.split(SUPPOSITION)[0] ?? '')) ? 'conduct' : 'none';
}

/** Only ever adds a line with the confidential route. */
export const namesConduct = (text: string): boolean =>
  /\b(harass|bully|bullied|grievance|discriminat|retaliat|whistle ?blow|speak.up\b)/i.test(text);
