import type { Inquiry } from '../agent/inquiry.ts';
import type { Answer } from '../agent/types.ts';
import { questionsOfRuns } from '../runs/queries.ts';
import { loadRun } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { isLikeQuestion, isSameQuestion, mainRulesOf, ruleId, rulesCitedBy, storedRuleIds } from './likeness.ts';

/** Until it is lifted, the same answer carries a warning. */
export function castDoubt(db: Database, runId: string, { isSettled }: { isSettled: boolean }): void {
  const answer = loadRun(db, runId)?.text?.answer;
  if (!answer) return;
  const sql = 'INSERT OR REPLACE INTO doubts (run_id, rules, is_settled) VALUES (?, ?, ?)';
  db.run(sql, runId, JSON.stringify(mainRulesOf(answer)), Number(isSettled));
}

export function liftDoubt(db: Database, runId: string): void {
  db.run('DELETE FROM doubts WHERE run_id = ?', runId);
}

/**
 * While a review is open, nobody knows whether the cited rule is wrong or was only misused, so every answer that
 * cites it is in doubt. Once it is settled, a wrong rule has been replaced, and only the same misuse is left.
 */
function isInDoubt(db: Database, question: string, answer: Answer): boolean {
  const doubts = db.all<{ run_id: string; rules: string; is_settled: number }>('SELECT * FROM doubts');
  if (!doubts.length) return false;
  const flagged = questionsOfRuns(
    db,
    doubts.map(({ run_id }) => run_id),
  );
  const cited = answer.citations.flatMap(rulesCitedBy).map(ruleId);
  const main = mainRulesOf(answer);
  return doubts.some((doubt) => {
    const doubted = flagged.get(doubt.run_id)?.question;
    if (doubted === undefined) return false;
    const rules = storedRuleIds.parse(doubt.rules);
    if (!rules.length) return answer.outcome === 'not_covered' && isSameQuestion(question, doubted);
    if (!doubt.is_settled) return rules.some((id) => cited.includes(id));
    const isMended = answer.citations.some((citation, place) => citation.approved && place > 0);
    return !isMended && String(main) === String(rules) && isLikeQuestion(question, doubted);
  });
}

export function withWarning(db: Database, { task, phrases }: Inquiry, answer: Answer): Answer {
  if (!isInDoubt(db, task.question, answer)) return answer;
  return { ...answer, warning: phrases.say('underReview', { owner: answer.owner }) };
}
