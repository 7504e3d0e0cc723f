import type { Database } from '../store/database.ts';
import { loadEvalRun } from './history.ts';
import { trialsToTrust } from './summary.ts';
import { type CaseRun, type EvalRun, tallyOf } from './types.ts';

/** The case as it ran when it first passed every trial with this agent. */
export function firstPassOf(
  db: Database,
  agent: string,
  { case: item, hash }: Pick<CaseRun, 'case' | 'hash'>,
): CaseRun | undefined {
  const evalId = db.value<string>(
    'SELECT eval_id FROM first_passes WHERE case_id = ? AND case_hash = ? AND agent = ?',
    item.id,
    hash,
    agent,
  );
  return evalId ? loadEvalRun(db, evalId, item.id)?.cases[0] : undefined;
}

/** A promoted case that passes every trial counts from this run on. */
export function recordFirstPasses(db: Database, run: EvalRun, at: number): void {
  for (const item of run.cases) {
    const passedAll = tallyOf(item.trials).passed >= Math.max(run.trialsPerCase, trialsToTrust(run.build.agent));
    if (!item.case.promoted || item.standing === 'stale' || !passedAll) continue;
    item.standing = 'counted';
    db.run(
      'INSERT OR IGNORE INTO first_passes (case_id, case_hash, agent, eval_id, at) VALUES (?, ?, ?, ?, ?)',
      item.case.id,
      item.hash,
      run.build.agent,
      run.id,
      at,
    );
  }
}

/** The baseline, with each promoted case that it did not count standing as in the run where that case first passed. */
export function withFirstPasses(db: Database, baseline: EvalRun, cases: Pick<CaseRun, 'case' | 'hash'>[]): EvalRun {
  const byId = new Map(baseline.cases.map((item) => [item.case.id, item]));
  for (const item of cases) {
    const known = byId.get(item.case.id);
    const isCounted = known?.hash === item.hash && known.standing === 'counted';
    const reference = item.case.promoted && !isCounted && firstPassOf(db, baseline.build.agent, item);
    if (reference) byId.set(item.case.id, reference);
  }
  return { ...baseline, cases: [...byId.values()] };
}
