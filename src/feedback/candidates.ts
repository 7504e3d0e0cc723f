import * as z from 'zod';
import type { Bot } from '../conversations/bot.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import type { PromotedCase } from '../evals/cases/promoted.ts';
import { originSchema } from '../evals/cases/promoted.ts';
import { storedCaseSchema } from '../evals/cases/schema.ts';
import { allCases } from '../evals/cases/suite.ts';
import { isStopWord, termOf, wordsOf } from '../policies/search/terms.ts';
import type { Audiences, FullRun, RunText } from '../runs/run.ts';
import { mergeAudiences } from '../runs/run.ts';
import { audiencesNow, documentsOf, storedAudiences } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { DAY_MS } from '../support/dates.ts';
import { fingerprint } from '../support/ids.ts';
import { jsonOf } from '../support/json.ts';
import { unique } from '../support/lists.ts';
import type { Profile } from '../understanding/reading.ts';
import { threadOfThought } from '../understanding/rules/follow-ups.ts';
import type { Candidate, ReviewContext } from './types.ts';

/** Past this, a person's flags still count, but open nothing until someone else flags the same answer. */
const OPENED_PER_PERSON_PER_DAY = 10;

const storedDraft = jsonOf(z.object({ case: storedCaseSchema, origin: originSchema, correction: z.string() }));

type Row = Omit<Candidate, 'audiences' | 'draft'> & { audiences: string; draft: string | null };

const WAITING = "('open', 'disputed', 'needs_case')";
export const isWaiting = ({ status }: Candidate): boolean => WAITING.includes(`'${status}'`);

function fromRow(db: Database, row: Row): Candidate {
  const draft = row.draft ? storedDraft.parse(row.draft) : null;
  const documents = [...runsOf(db, row.id).flatMap((id) => documentsOf(db, id)), ...(draft?.case.must_cite ?? [])];
  return { ...row, draft, audiences: audiencesNow(db, storedAudiences.parse(row.audiences), documents) };
}

export function candidateById(db: Database, id: number): Candidate | undefined {
  const row = db.get<Row>('SELECT * FROM candidates WHERE id = ?', id);
  return row && fromRow(db, row);
}

export function saveCandidate(db: Database, candidate: Candidate): void {
  const { id, status, verdict, case_id, mends, closed_at, audiences, draft } = candidate;
  const sql =
    'UPDATE candidates SET status = ?, verdict = ?, case_id = ?, mends = ?, closed_at = ?, audiences = ?, draft = ? WHERE id = ?';
  db.run(
    sql,
    status,
    verdict,
    case_id,
    mends,
    closed_at,
    JSON.stringify(audiences),
    draft && JSON.stringify(draft),
    id,
  );
}

export function openCandidate(
  context: ReviewContext,
  kind: Candidate['kind'],
  openedBy: string,
  audiences: Audiences,
): Candidate {
  const sql =
    "INSERT INTO candidates (kind, status, audiences, opened_by, opened_at) VALUES (?, 'open', ?, ?, ?) RETURNING *";
  return fromRow(context.db, context.db.get<Row>(sql, kind, JSON.stringify(audiences), openedBy, context.now()) as Row);
}

/** Oldest first. */
export const runsOf = (db: Database, candidateId: number): string[] =>
  db.column('SELECT run_id FROM candidate_runs WHERE candidate_id = ? ORDER BY run_id', candidateId);

/** Newest first. */
export const candidatesOf = (db: Database, runId: string): Candidate[] =>
  db
    .all<Row>(
      'SELECT candidates.* FROM candidate_runs JOIN candidates ON id = candidate_id WHERE run_id = ? ORDER BY id DESC',
      runId,
    )
    .map((row) => fromRow(db, row));

export const runsAwaitingReview = (db: Database): string[] =>
  db.column(`SELECT run_id FROM candidates JOIN candidate_runs ON id = candidate_id WHERE status IN ${WAITING}`);

/** Most flagged first, then oldest. */
export const listCandidates = (db: Database, viewer: Viewer, { settledToo = false } = {}): Candidate[] =>
  db
    .all<Row>(
      `SELECT * FROM candidates WHERE ${settledToo ? "status <> 'withdrawn'" : `status IN ${WAITING}`} ORDER BY flags DESC, id`,
    )
    .map((row) => fromRow(db, row))
    .filter(({ audiences }) => mayView(viewer, { privacy: 'shared', audiences }));

export const queueFigures = (db: Database): { size: number; oldestAt: number | null } =>
  db.get(`SELECT count(*) AS size, min(opened_at) AS oldestAt FROM candidates WHERE status IN ${WAITING}`) ?? {
    size: 0,
    oldestAt: null,
  };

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

export function recountFlags(db: Database, candidateId: number): void {
  db.run(
    `UPDATE candidates SET flags = (SELECT count(DISTINCT person) FROM candidate_runs JOIN signals USING (run_id)
       WHERE candidate_id = @candidateId AND shared AND kind IN ('down', 'correction')) WHERE id = @candidateId`,
    { candidateId },
  );
}

/** Puts a flagged run with the others of its question, or opens a candidate for it. Undefined past the daily limit. */
export function enqueueRun(context: ReviewContext, run: FullRun, flagger: string): Candidate | undefined {
  const { db, now } = context;
  const key = questionKey(run.text, run.text.profile);
  const audiences = JSON.stringify(mergeAudiences(run.audiences));
  const twin = db.get<Row>(
    `SELECT * FROM candidates WHERE question_key = ? AND audiences = ? AND status IN ${WAITING}`,
    key,
    audiences,
  );
  const opened =
    db.value<number>(
      'SELECT count(*) FROM candidates WHERE opened_by = ? AND opened_at > ?',
      flagger,
      now() - DAY_MS,
    ) ?? 0;
  if (!twin && opened >= OPENED_PER_PERSON_PER_DAY) return undefined;

  const candidate = twin ? fromRow(db, twin) : openCandidate(context, 'flag', flagger, run.audiences);
  db.run('INSERT INTO candidate_runs (run_id, candidate_id) VALUES (?, ?)', run.id, candidate.id);
  if (!twin) {
    candidate.case_id = coveringCase(context, run, key);
    db.run('UPDATE candidates SET question_key = ?, case_id = ? WHERE id = ?', key, candidate.case_id, candidate.id);
    context.announce({ type: 'opened', candidate });
  }
  return candidate;
}

/** Takes a run out of its waiting candidate, which is withdrawn if that leaves it empty. */
export function withdrawRun(db: Database, runId: string): void {
  for (const { id } of candidatesOf(db, runId).filter(isWaiting)) {
    db.run('DELETE FROM candidate_runs WHERE run_id = ? AND candidate_id = ?', runId, id);
    recountFlags(db, id);
    if (!runsOf(db, id).length)
      db.run("UPDATE candidates SET status = 'withdrawn', draft = NULL, question_key = NULL WHERE id = ?", id);
  }
}

/** Drops drafts that repeat these runs' wording. A proposal is nothing without its draft. */
export function dropDraftsWordedLike(db: Database, runIds: string[]): void {
  db.run(
    `UPDATE candidates SET draft = NULL, status = iif(kind = 'proposal' AND status IN ${WAITING}, 'withdrawn', status)
     WHERE draft IS NOT NULL AND EXISTS (
       SELECT 1 FROM json_each(draft, '$.origin.wordedLike') WHERE value IN (SELECT value FROM json_each(?)))`,
    JSON.stringify(runIds),
  );
}

export const runsBehindDrafts = (db: Database): string[] =>
  db.column("SELECT value FROM candidates, json_each(draft, '$.origin.wordedLike') WHERE draft IS NOT NULL");

/** Candidates whose case has passed since it was promoted, each returned once. */
export function takeNewlyFixed({ db, agent, now }: Pick<Bot, 'db' | 'agent' | 'now'>): Candidate[] {
  const sql = `UPDATE candidates SET fixed_at = ? WHERE status = 'promoted' AND kind = 'flag' AND fixed_at IS NULL
    AND EXISTS (SELECT 1 FROM first_passes AS pass WHERE pass.case_id = candidates.case_id AND agent = ? AND at >= closed_at) RETURNING *`;
  return db.all<Row>(sql, now(), agent).map((row) => fromRow(db, row));
}
