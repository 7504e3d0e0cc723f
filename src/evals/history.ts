import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import { groupBy } from '../support/lists.ts';
import { type BaselineVerdict, type Comparison, comparisonSchema } from './compare.ts';
import { type CaseRun, caseRunSchema, type EvalRun, runSettingsSchema, type Trial, trialSchema } from './types.ts';

const settingsColumn = jsonOf(runSettingsSchema);
const comparisonColumn = jsonOf(comparisonSchema.nullable());
const caseColumn = jsonOf(caseRunSchema.omit({ trials: true, rechecks: true }));
const trialColumn = jsonOf(trialSchema);

export interface EvalListing {
  id: string;
  agent: string;
  label: string;
  started_at: number;
  finished_at: number | null;
  pass_rate: number | null;
  verdict: BaselineVerdict | null;
  whole: number;
}

export interface Conclusion {
  passRate: number | null;
  verdict: BaselineVerdict | null;
  comparison: Comparison | null;
}

const settingsOf = ({ cases: _, ...settings }: EvalRun) => JSON.stringify(settings);

function saveCases(db: Database, run: EvalRun): void {
  for (const { trials: _trials, rechecks: _rechecks, ...item } of run.cases) {
    db.run(
      `INSERT INTO eval_cases (eval_id, case_id, content) VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET content = excluded.content`,
      run.id,
      item.case.id,
      JSON.stringify(item),
    );
  }
}

/** `plan` identifies what is being run, so that only the very same run is ever resumed. */
export function startEvalRun(db: Database, run: EvalRun, plan: string): void {
  db.write(() => {
    const sql = 'INSERT INTO eval_runs (id, agent, label, plan, started_at, settings) VALUES (?, ?, ?, ?, ?, ?)';
    db.run(sql, run.id, run.build.agent, run.label, plan, run.startedAt, settingsOf(run));
    saveCases(db, run);
  });
}

export function saveTrial(db: Database, evalId: string, caseId: string, trial: Trial): void {
  db.run(
    'INSERT OR REPLACE INTO trials (eval_id, case_id, number, run_id, content) VALUES (?, ?, ?, ?, ?)',
    evalId,
    caseId,
    trial.number,
    trial.seen?.runId ?? null,
    JSON.stringify(trial),
  );
}

export function concludeEvalRun(db: Database, run: EvalRun, { passRate, verdict, comparison }: Conclusion): void {
  const sql =
    'UPDATE eval_runs SET finished_at = ?, pass_rate = ?, verdict = ?, comparison = ?, settings = ? WHERE id = ?';
  db.run(sql, run.finishedAt ?? null, passRate, verdict, JSON.stringify(comparison), settingsOf(run), run.id);
  saveCases(db, run);
}

export function loadEvalRun(db: Database, id: string, onlyCase?: string): EvalRun | undefined {
  const settings = db.value<string>('SELECT settings FROM eval_runs WHERE id = ?', id);
  if (!settings) return undefined;
  const run = settingsColumn.parse(settings);
  const rowsOf = (table: string, order: string) =>
    db.all<{ case_id: string; content: string }>(
      `SELECT case_id, content FROM ${table} WHERE eval_id = ? ${onlyCase ? 'AND case_id = ?' : ''} ORDER BY ${order}`,
      onlyCase ? [id, onlyCase] : [id],
    );
  const trialRows = groupBy(rowsOf('trials', 'number'), (row) => row.case_id);
  const cases = rowsOf('eval_cases', 'rowid').map((row): CaseRun => {
    const all = (trialRows.get(row.case_id) ?? []).map(({ content }) => trialColumn.parse(content));
    const trials = all.filter(({ number }) => number <= run.trialsPerCase);
    return { ...caseColumn.parse(row.content), trials, rechecks: all.slice(trials.length) };
  });
  const stopped = run.finishedAt ? undefined : (run.stopped ?? 'it has not finished');
  return { ...run, stopped, cases };
}

export const storedComparison = (db: Database, id: string): Comparison | null =>
  comparisonColumn.parse(db.value('SELECT comparison FROM eval_runs WHERE id = ?', id) ?? 'null');

export const unfinishedRunId = (db: Database, plan: string, since: number): string | undefined =>
  db.value(
    'SELECT id FROM eval_runs WHERE plan = ? AND finished_at IS NULL AND started_at >= ? ORDER BY rowid DESC',
    plan,
    since,
  );

/** Newest first. */
export const listEvalRuns = (db: Database): EvalListing[] =>
  db.all(
    "SELECT id, agent, label, started_at, finished_at, pass_rate, verdict, settings ->> 'whole' AS whole FROM eval_runs ORDER BY rowid DESC",
  );

export const isContest = ({ label }: { label: string }): boolean => label.startsWith('compare');

export const latestEvalId = (db: Database, agent?: string): string | undefined =>
  listEvalRuns(db).find((run) => !isContest(run) && (!agent || run.agent === agent))?.id;

export function trialOfRun(db: Database, runId: string): (Trial & { evalId: string; caseId: string }) | undefined {
  const row = db.get<{ eval_id: string; case_id: string; content: string }>(
    'SELECT * FROM trials WHERE run_id = ?',
    runId,
  );
  return row && { ...trialColumn.parse(row.content), evalId: row.eval_id, caseId: row.case_id };
}

/** Removes a case from every stored run. Returns the runs of its trials, whose text repeats it. */
export function eraseCaseResults(db: Database, caseId: string): string[] {
  db.run('DELETE FROM eval_cases WHERE case_id = ?', caseId);
  db.run('DELETE FROM first_passes WHERE case_id = ?', caseId);
  return db
    .column<string | null>('DELETE FROM trials WHERE case_id = ? RETURNING run_id', caseId)
    .filter((id) => id !== null);
}
