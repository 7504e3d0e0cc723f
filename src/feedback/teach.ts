import { answerQuestion } from '../conversations/answer.ts';
import { EVERYONE } from '../conversations/visibility.ts';
import { addTerm, removeTerm } from '../policies/company-terms.ts';
import { phraseOf } from '../policies/search/terms.ts';
import { ANYONE } from '../policies/types.ts';
import type { FullRun } from '../runs/runs.ts';
import { oneLine } from '../support/text.ts';
import { audit } from './audit.ts';
import { shelfFor } from './card.ts';
import { type Desk, FormErrors, type Reviewer } from './desk.ts';

const cleaned = (words: string) => oneLine(words.toLowerCase().replace(/=>|[#|]/g, ' '));

/** Teaches search that what people `say` is what the policy calls `means`. */
export function teachWord(desk: Desk, reviewer: Reviewer, say: string, means: string): void {
  if (!phraseOf(say) || phraseOf(say).split(' ').length > 4)
    throw new FormErrors({ say: 'Give one to four words that people use.' });
  const isUsed = (term: string) =>
    shelfFor(desk, EVERYONE)
      .search([{ text: term, weight: 1 }], ANYONE, 20)
      .hits.some(({ text, section, document }) =>
        ` ${phraseOf(`${document.title} ${section} ${text}`)} `.includes(` ${phraseOf(term)} `),
      );
  const unknown = means.split(',').find((term) => !isUsed(term));
  if (unknown !== undefined)
    throw new FormErrors({
      means: `No policy that is open to everyone uses the words "${unknown.trim()}". Copy them from the policy.`,
    });
  desk.bot.db.write(() => {
    addTerm(desk.bot.db, `${cleaned(say)} => ${cleaned(means)}`);
    audit(desk.bot, reviewer.id, 'added a word to', 'the glossary');
  });
}

export function forgetWord(desk: Desk, reviewer: Reviewer, line: string): void {
  removeTerm(desk.bot.db, line);
  audit(desk.bot, reviewer.id, 'removed a word from', 'the glossary');
}

/** What the bot answers to a flagged question now. Its text is not stored, so there is no second copy to guard. */
export function askAgain({ bot }: Desk, { viewer }: Reviewer, run: FullRun): Promise<FullRun> {
  const { question, history, profile } = run.text;
  return answerQuestion(bot, { question, history, profile, access: viewer, source: 'eval', figuresOnly: true });
}
