import * as z from 'zod';
import type { Bot } from '../conversations/bot.ts';
import { castDoubt, liftDoubt } from '../conversations/doubts.ts';
import { mayView, type Viewer } from '../conversations/visibility.ts';
import { originSchema } from '../evals/cases/promoted.ts';
import { storedCaseSchema } from '../evals/cases/schema.ts';
import { answerTextSchema } from '../policies/approved/answers.ts';
import { ruleSchema } from '../policies/types.ts';
import type { Audiences } from '../runs/run.ts';
import { audiencesNow, documentsOf, storedAudiences } from '../runs/runs.ts';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import type { Candidate, DraftCase, ReviewContext } from './types.ts';

const storedDraft = jsonOf(
  z.object({
    case: storedCaseSchema,
    origin: originSchema,
    correction: z.string(),
    answer: answerTextSchema.optional(),
    replacesAnswer: z.string().optional(),
  }),
);

const storedRules = jsonOf(z.array(ruleSchema));

type Row = Omit<Candidate, 'audiences' | 'draft' | 'disagreement'> & {
  audiences: string;
  draft: string | null;
  disagreement: string | null;
};

export const WAITING = "('open', 'disputed', 'needs_case')";
export const isWaiting = ({ status }: Candidate): boolean => WAITING.includes(`'${status}'`);

export const audiencesOfDraft = (db: Database, { case: item, answer }: DraftCase): Audiences =>
  audiencesNow(db, [answer?.audience ?? []], [...item.must_cite, ...(answer?.replaces ?? []).map(({ doc }) => doc)]);

function fromRow(db: Database, row: Row): Candidate {
  const draft = row.draft ? storedDraft.parse(row.draft) : null;
  const disagreement = row.disagreement ? storedRules.parse(row.disagreement) : null;
  const documents = [
    ...runsOf(db, row.id).flatMap((id) => documentsOf(db, id)),
    ...(disagreement ?? []).map(({ doc }) => doc),
  ];
  const audiences = [...storedAudiences.parse(row.audiences), ...(draft ? audiencesOfDraft(db, draft) : [])];
  return { ...row, draft, disagreement, audiences: audiencesNow(db, audiences, documents) };
}

export function candidateById(db: Database, id: number): Candidate | undefined {
  const row = db.get<Row>('SELECT * FROM candidates WHERE id = ?', id);
  return row && fromRow(db, row);
}

export function saveCandidate(db: Database, candidate: Candidate): void {
  const { audiences, draft } = candidate;
  db.run(
    `UPDATE candidates SET status = @status, verdict = @verdict, case_id = @case_id, mends = @mends, closed_at = @closed_at,
     revision = @revision, alone = @alone, audiences = @audiences, draft = @draft WHERE id = @id`,
    { ...candidate, audiences: JSON.stringify(audiences), draft: draft && JSON.stringify(draft) },
  );
}

export function openCandidate(
  context: ReviewContext,
  kind: Candidate['kind'],
  openedBy: string | null,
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

export function recountFlags(db: Database, candidateId: number): void {
  db.run(
    `UPDATE candidates SET flags = (SELECT count(DISTINCT person) FROM candidate_runs JOIN signals USING (run_id)
       WHERE candidate_id = @candidateId AND shared AND kind IN ('down', 'correction')) WHERE id = @candidateId`,
    { candidateId },
  );
}

/** From the first reviewer's "wrong" until it is mended, the answer is in doubt. */
export function updateDoubts(db: Database, candidate: Candidate, runIds = runsOf(db, candidate.id)): void {
  const isSettled = !isWaiting(candidate);
  const isFoundWrong = isSettled
    ? candidate.verdict === 'wrong' && !candidate.fixed_at
    : db.value("SELECT 1 FROM reviews WHERE candidate_id = ? AND verdict = 'wrong'", candidate.id);
  for (const runId of runIds) {
    if (isFoundWrong) castDoubt(db, runId, { isSettled });
    else liftDoubt(db, runId);
  }
}

/** Once an approved answer has ended, the document's rule is right again. */
export function liftDoubtsMendedBy(db: Database, answerId: string): void {
  const runs = `SELECT run_id FROM doubts CROSS JOIN candidate_runs USING (run_id) CROSS JOIN candidates ON id = candidate_id
    WHERE is_settled AND status = 'promoted' AND draft ->> '$.answer.id' = ?`;
  for (const runId of db.column<string>(runs, answerId)) liftDoubt(db, runId);
}

/** Takes a run out of its waiting candidate, which is withdrawn if that leaves it empty. */
export function withdrawRun(db: Database, runId: string): void {
  for (const { id } of candidatesOf(db, runId).filter(isWaiting)) {
    db.run('DELETE FROM candidate_runs WHERE run_id = ? AND candidate_id = ?', runId, id);
    liftDoubt(db, runId);
    recountFlags(db, id);
    if (!runsOf(db, id).length)
      db.run("UPDATE candidates SET status = 'withdrawn', draft = NULL, question_key = NULL WHERE id = ?", id);
  }
}

/** Drops drafts that repeat these runs' wording. A proposal is nothing without its draft. */
export function dropDraftsWordedLike(db: Database, runIds: string[]): void {
  db.run(
    `UPDATE candidates SET draft = NULL, revision = revision + 1, status = iif(kind = 'proposal' AND status IN ${WAITING}, 'withdrawn', status)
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
  const fixed = db.all<Row>(sql, now(), agent).map((row) => fromRow(db, row));
  for (const candidate of fixed) updateDoubts(db, candidate);
  return fixed;
}
