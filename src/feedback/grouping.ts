import { today } from '../conversations/bot.ts';
import { isSameQuestion, ruleId } from '../conversations/likeness.ts';
import type { PromotedCase } from '../evals/cases/promoted.ts';
import { allCases } from '../evals/cases/suite.ts';
import { isStopWord, termOf, wordsOf } from '../policies/search/terms.ts';
import { questionsOfRuns } from '../runs/queries.ts';
import type { FullRun, RunText } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import type { Database } from '../store/database.ts';
import { DAY_MS } from '../support/dates.ts';
import { fingerprint } from '../support/ids.ts';
import { unique } from '../support/lists.ts';
import type { Profile } from '../understanding/reading.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';
import { candidateById, openCandidate, recountFlags, updateDoubts, WAITING } from './candidates.ts';
import { rulesAskedAbout } from './support.ts';
import type { Candidate, ReviewContext } from './types.ts';

/** Past this, a person's flags still count, but open nothing until someone else flags the same answer. */
const OPENED_PER_PERSON_PER_DAY = 10;

/** Equal for the same question about the same kind of person, whatever its word order and small words. */
function questionKey(asked: Pick<RunText, 'question' | 'history'>, { country, workerType }: Profile): string {
  const words = threadOfThought(asked).flatMap(wordsOf);
  const terms = unique(
    words.filter((word) => !isStopWord(word) || /^(who|when|where|why|not)$/.test(word)).map(termOf),
  );
  return fingerprint(JSON.stringify([terms.length ? terms.sort() : asked.question, country, workerType]));
}

function coveringCase(context: ReviewContext, run: FullRun, key: string): string | null {
  const { country, workerType } = run.text.profile;
  const earlier = context.db.column<string>(
    'SELECT case_id FROM candidates WHERE question_key = ? AND case_id IS NOT NULL',
    key,
  );
  const covers = ({ case: item, retired }: PromotedCase) =>
    !retired &&
    (earlier.includes(item.id) ||
      questionKey(
        { question: item.q, history: item.history },
        { country: item.country ?? country, workerType: item.worker_type ?? workerType },
      ) === key);
  return allCases(context, context.fileCases).find(covers)?.case.id ?? null;
}

/** One quotation can hold several rules, and a flag is about the one that was asked for. */
const rulesFlaggedIn = (context: ReviewContext, { text, audiences }: FullRun): string[] =>
  rulesAskedAbout(context.library.shelf({ audiences: audiences.flat() }, today(context)), text).map(ruleId);

/** A waiting item about the same problem: the same question, the same rule, or no answer to much the same question. */
function itemFor(db: Database, run: FullRun, rules: string[]): Candidate | undefined {
  const key = questionKey(run.text, run.text.profile);
  const isUnanswered = run.outcome === 'not_covered';
  // Each is compared with its first run alone, so that one likeness cannot lead on to another.
  const waiting = db.all<{ id: number; question_key: string; run_id: string; rules: string }>(
    `SELECT id, question_key, min(run_id) AS run_id, rules FROM candidates JOIN candidate_runs ON candidate_id = id
     WHERE audiences = ? AND status IN ${WAITING} GROUP BY id ORDER BY id`,
    JSON.stringify(mergeAudiences(run.audiences)),
  );
  const firstRuns = questionsOfRuns(db, isUnanswered ? waiting.map(({ run_id }) => run_id) : []);
  const isAlike = (item: (typeof waiting)[number]) => {
    if (!isUnanswered) return rules.some((rule) => item.rules.includes(rule));
    const first = firstRuns.get(item.run_id);
    return first?.outcome === 'not_covered' && isSameQuestion(first.question, run.text.question);
  };
  const twin = waiting.find(({ question_key }) => question_key === key) ?? waiting.find(isAlike);
  return twin && candidateById(db, twin.id);
}

function addRun(db: Database, { id }: Candidate, run: FullRun, rules: string[]): void {
  const sql = 'INSERT INTO candidate_runs (run_id, candidate_id, rules) VALUES (?, ?, ?)';
  db.run(sql, run.id, id, JSON.stringify(rules));
}

function openItem(context: ReviewContext, run: FullRun, openedBy: string): Candidate {
  const key = questionKey(run.text, run.text.profile);
  const candidate = {
    ...openCandidate(context, 'flag', openedBy, run.audiences),
    mends: coveringCase(context, run, key),
  };
  context.db.run('UPDATE candidates SET question_key = ?, mends = ? WHERE id = ?', key, candidate.mends, candidate.id);
  return candidate;
}

/** Puts a flagged run with the others of its problem, or opens an item for it. Undefined past the daily limit. */
export function enqueueRun(context: ReviewContext, run: FullRun, flagger: string): Candidate | undefined {
  const { db, now } = context;
  const rules = rulesFlaggedIn(context, run);
  const twin = itemFor(db, run, rules);
  const sql = 'SELECT count(*) FROM candidates WHERE opened_by = ? AND opened_at > ?';
  if (!twin && (db.value<number>(sql, flagger, now() - DAY_MS) ?? 0) >= OPENED_PER_PERSON_PER_DAY) return undefined;
  const candidate = twin ?? openItem(context, run, flagger);
  addRun(db, candidate, run, rules);
  if (twin) updateDoubts(db, twin, [run.id]);
  else context.announce({ type: 'opened', candidate });
  return candidate;
}

export function joinCandidate(db: Database, from: number, to: number): void {
  db.run(
    'INSERT OR IGNORE INTO candidate_runs (run_id, candidate_id, rules) SELECT run_id, ?, rules FROM candidate_runs WHERE candidate_id = ?',
    to,
    from,
  );
  recountFlags(db, to);
}

/** Opens an item for some of another's runs. There must be at least one. */
export function moveApart(context: ReviewContext, from: Candidate, runs: FullRun[], reviewer: string): Candidate {
  const { db } = context;
  const apart = openItem(context, runs[0] as FullRun, reviewer);
  for (const run of runs) {
    db.run('DELETE FROM candidate_runs WHERE run_id = ? AND candidate_id = ?', run.id, from.id);
    addRun(db, apart, run, rulesFlaggedIn(context, run));
  }
  for (const { id } of [from, apart]) recountFlags(db, id);
  return apart;
}
