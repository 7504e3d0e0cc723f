import { promotedCases } from '../../evals/cases/promoted.ts';
import { heldOn } from '../../privacy/erase.ts';
import { forgetEverywhere } from '../../slack/forget.ts';
import { backUp } from '../../store/backup.ts';
import { scrub } from '../../store/scrub.ts';
import { wallClock } from '../../support/dates.ts';
import { InputError } from '../../support/errors.ts';
import { count } from '../../support/text.ts';
import { EXIT, show, warn } from '../output/terminal.ts';
import type { CommonOptions, Project } from '../project.ts';

export function backup(
  { bot }: Project,
  options: CommonOptions,
  path = `policybot-${wallClock(bot.now()).replace(/\D/g, '')}.db`,
): void {
  backUp(bot.db, path);
  show(
    options,
    { path },
    () => `Wrote ${path}. To restore it, stop the bot and put it in an empty data folder as policybot.db.`,
  );
}

/** Longer than a backup or a nightly scrub takes. */
const WAIT_MS = 10 * 60_000;

export async function forget({ bot: { db } }: Project, options: CommonOptions, person: string) {
  if (!/^[UW][A-Z0-9_]+$/.test(person))
    throw new InputError(
      `"${person}" is not a Slack member id. It looks like U0123ABCD: see "Copy member ID" on their profile.`,
    );
  const { questions, feedback } = heldOn(db, person);
  await forgetEverywhere(db, person);
  const isScrubbed = await scrub(db, WAIT_MS);
  show(
    options,
    { questions: questions.length, feedback: feedback.length },
    () =>
      `Erased ${count(questions.length, 'question')} and ${count(feedback.length, 'vote or correction', 'votes or corrections')} of ${person}.`,
  );
  if (promotedCases(db).some(({ origin }) => origin.erased))
    warn('If cases were exported, export them and the baseline again to drop any in their words.');
  if (!isScrubbed) warn('Another process is still reading the old pages, so they remain on disk. Run this again.');
  return isScrubbed ? EXIT.ok : EXIT.incomplete;
}
