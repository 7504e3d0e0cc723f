// Two documents that disagree make one item for reviewers. It holds their words, and nothing of who asked or what.

import { today } from '../conversations/bot.ts';
import { ruleId, rulesCitedBy } from '../conversations/likeness.ts';
import { ruleKey, rulesIn } from '../policies/rules.ts';
import type { Rule } from '../policies/types.ts';
import type { FullRun } from '../runs/run.ts';
import { audiencesNow } from '../runs/runs.ts';
import { fingerprint } from '../support/ids.ts';
import { candidateById, openCandidate, saveCandidate, WAITING } from './candidates.ts';
import type { Candidate, ReviewContext } from './types.ts';

/** One that reviewers have closed comes back only if either section is cited in other words. */
export function noteDisagreement(context: ReviewContext, { text: { answer } }: FullRun): void {
  const { db } = context;
  const sides = (answer.disagreement ?? []).flatMap((place) => answer.citations[place] ?? []);
  const rules = sides.flatMap(rulesCitedBy);
  if (!rules.length) return;
  const key = fingerprint(String(sides.map(({ doc, section }) => `${doc} ${section}`).sort()));
  const earlier = db.column<number>("SELECT id FROM candidates WHERE question_key = ? AND kind = 'disagreement'", key);
  const isKnown = ({ status, disagreement }: Candidate) =>
    status === 'open' ||
    (status === 'closed' &&
      sides.every((side) => rulesCitedBy(side).some((rule) => disagreement?.map(ruleId).includes(ruleId(rule)))));
  if (earlier.flatMap((id) => candidateById(db, id) ?? []).some(isKnown)) return;

  const candidate = openCandidate(
    context,
    'disagreement',
    null,
    audiencesNow(
      db,
      [],
      sides.map(({ doc }) => doc),
    ),
  );
  const sql = 'UPDATE candidates SET question_key = ?, disagreement = ? WHERE id = ?';
  db.run(sql, key, JSON.stringify(rules), candidate.id);
  context.announce({ type: 'opened', candidate });
}

/** An item goes by itself once one of its sentences has changed, or an approved answer has replaced it. */
export function withdrawMendedDisagreements(context: ReviewContext): void {
  const { db, library } = context;
  const track = library.ruleTracker(today(context));
  const stands = (rule: Rule) => {
    const { holders, withheld } = track(rule);
    const isLeftIn = ({ document }: (typeof holders)[number]) =>
      library
        .shelf({ audiences: document.audience }, today(context))
        .read(document.id, { subject: document })
        .flatMap(rulesIn)
        .some((left) => ruleKey(left) === ruleKey(rule));
    return withheld.length > 0 || holders.some(isLeftIn);
  };
  const waiting = db.column<number>(`SELECT id FROM candidates WHERE kind = 'disagreement' AND status IN ${WAITING}`);
  for (const candidate of waiting.flatMap((id) => candidateById(db, id) ?? []))
    if (library.size && !candidate.disagreement?.every(stands))
      saveCandidate(db, { ...candidate, status: 'withdrawn' });
}
