import { phraseOf } from '../policies/search/terms.ts';
import type { Shelf } from '../policies/shelf.ts';
import type { Subject } from '../policies/types.ts';
import { unique } from '../support/lists.ts';
import type { Inquiry } from './inquiry.ts';
import type { Phrasebook } from './languages/phrasebook.ts';
import { ENGLISH } from './languages/phrasebook.ts';
import { bestQuotes } from './quote/quote.ts';
import type { Answer } from './types.ts';

const EXAMPLES = 3;
const DOCUMENTS_TRIED = 10;
const LONGEST_HEADING = 40;

/** What employees most often ask about, anywhere. Each is offered only if this handbook has a section on it. */
const USUAL_TOPICS = [
  'annual leave',
  'expenses',
  'parental leave',
  'sick leave',
  'remote work',
  'travel',
  'paid time off',
  'benefits',
  'training',
  'equipment',
];

const FRONT_MATTER = /^(purpose|scope|introduction|overview|summary|background|definitions|contents|general|about)\b/i;

/** The usual topics, then the handbook's own headings. */
function* topicsOn(shelf: Shelf): Generator<string> {
  yield* USUAL_TOPICS;
  for (const { id, title } of shelf.documents.filter(({ approved }) => !approved).slice(0, DOCUMENTS_TRIED)) {
    const headings = shelf.read(id).map(({ section }) => section.split(' › ').at(-1) ?? title);
    const names = unique(headings.map((heading) => heading.replace(/^§[\d.]+ |, page \d+$/g, '')));
    const usable = names.filter(
      (name) => name.length <= LONGEST_HEADING && !FRONT_MATTER.test(name) && !name.includes('?'),
    );
    // "Meal cap" loses its capital in a sentence, and "IT" keeps both.
    yield* usable
      .slice(0, EXAMPLES)
      .map((name) => name.replace(/^\p{Lu}(?=\P{Lu}*$)/u, (first) => first.toLowerCase()));
  }
}

/** Three questions that this reader's own documents answer, as a list under a heading. Empty if there are none. */
export function exampleQuestions(shelf: Shelf, phrases: Phrasebook, subject: Subject): string {
  const bySection = new Map<string, string>();
  for (const topic of topicsOn(shelf)) {
    const question = ENGLISH.say('exampleQuestion', { topic });
    const [best] = bestQuotes(question, shelf.search([{ text: question, weight: 1 }], subject), subject);
    const heading = best ? `${best.passage.document.title} ${best.passage.section}` : '';
    if (` ${phraseOf(heading)} `.includes(` ${phraseOf(topic)} `) && !bySection.has(heading))
      bySection.set(heading, topic);
    if (bySection.size === EXAMPLES) break;
  }
  const lines = [...bySection.values()].map((topic) => `- ${phrases.say('exampleQuestion', { topic })}`);
  return lines.length ? [phrases.say('examples'), ...lines].join('\n') : '';
}

function wordsFor({ reading, phrases, task, subject, config }: Inquiry): string {
  const owner = config.contact;
  if (reading.intent === 'wants_person') return phrases.say('person', { owner });
  if (reading.intent === 'help')
    return `${phrases.say('help')}\n\n${exampleQuestions(task.shelf, phrases, subject)}`.trim();
  if (reading.isThanks) return phrases.say('youAreWelcome');
  return reading.intent === 'small_talk' ? phrases.say('greeting') : phrases.say('listening', { owner });
}

/** The reply to a message that asks nothing of the policies. */
export const smallTalk = (inquiry: Inquiry): Answer => ({
  outcome: 'no_question',
  text: wordsFor(inquiry),
  citations: [],
  notes: [],
  owner: inquiry.config.contact,
});
