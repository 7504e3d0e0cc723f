import { answerQuestion } from '../conversations/answer.ts';
import type { Bot } from '../conversations/bot.ts';
import { EVERYONE } from '../conversations/visibility.ts';
import { addTerm, removeTerm } from '../policies/company-terms.ts';
import { phraseOf } from '../policies/search/terms.ts';
import { ANYONE } from '../policies/types.ts';
import type { FullRun } from '../runs/run.ts';
import { oneLine } from '../support/text.ts';
import { audit } from './audit.ts';
import { shelfFor } from './card.ts';
import { FormErrors } from './errors.ts';
import type { ReviewContext, Reviewer } from './types.ts';

const cleaned = (words: string) => oneLine(words.toLowerCase().replace(/=>|[#|]/g, ' '));

/** Teaches search that what people `say` is what the policy calls `means`. */
export function teachWord(context: ReviewContext, reviewer: Reviewer, say: string, means: string): void {
  if (!phraseOf(say) || phraseOf(say).split(' ').length > 4)
    throw new FormErrors({ say: 'Give one to four words that people use.' });
  const isUsed = (term: string) =>
    shelfFor(context, EVERYONE)
      .search([{ text: term, weight: 1 }], ANYONE, 20)
      .hits.some(({ text, section, document }) =>
        ` ${phraseOf(`${document.title} ${section} ${text}`)} `.includes(` ${phraseOf(term)} `),
      );
  const unknown = means.split(',').find((term) => !isUsed(term));
  if (unknown !== undefined)
    throw new FormErrors({
      means: `No policy that is open to everyone uses the words "${unknown.trim()}". Copy them from the policy.`,
    });
  context.db.writeDurably(() => {
    addTerm(context.db, `${cleaned(say)} => ${cleaned(means)}`);
    audit(context, reviewer.id, 'word_added', 'the glossary');
  });
}

export function forgetWord(context: ReviewContext, reviewer: Reviewer, line: string): void {
  context.db.writeDurably(() => {
    removeTerm(context.db, line);
    audit(context, reviewer.id, 'word_removed', 'the glossary');
  });
}

/** What the bot answers to a flagged question now. Its text is not stored, so there is no second copy to guard. */
export function askAgain(bot: Bot, { viewer }: Reviewer, run: FullRun): Promise<FullRun> {
  const { question, history, profile } = run.text;
  return answerQuestion(bot, { question, history, profile, access: viewer, source: 'eval', figuresOnly: true });
}
