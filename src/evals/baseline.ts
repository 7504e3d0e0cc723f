import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { EVERYONE } from '../conversations/visibility.ts';
import type { Database } from '../store/database.ts';
import { InputError } from '../support/errors.ts';
import { jsonOf } from '../support/json.ts';
import { uniqueBy } from '../support/lists.ts';
import { count, readTextFile } from '../support/text.ts';
import { loadEvalRun } from './history.ts';
import { whyHidden } from './redact.ts';
import { isScored, trialsToTrust, whyIncomplete } from './summary.ts';
import { type CaseRun, caseRunSchema, type EvalRun, runSettingsSchema, tallyOf } from './types.ts';

export interface Baseline {
  run: EvalRun;
  setBy: string;
  setAt: number;
}

export interface BaselineRecord {
  agent: string;
  eval_id: string;
  set_by: string;
  set_at: number;
}

export const baselineHistory = (db: Database): BaselineRecord[] =>
  db.all('SELECT agent, eval_id, set_by, set_at FROM baselines ORDER BY id DESC');

/** The run that is each agent's baseline now. */
export const baselineIds = (db: Database): string[] =>
  uniqueBy(baselineHistory(db), ({ agent }) => agent).map(({ eval_id }) => eval_id);

export function forgetBaselineSetter(db: Database, person: string): void {
  db.run("UPDATE baselines SET set_by = 'a reviewer' WHERE set_by = ?", `slack:${person}`);
}

export function whyNotBaseline(run: EvalRun): string | undefined {
  const incomplete = whyIncomplete(run);
  if (incomplete) return `it is incomplete: ${incomplete}`;
  if (!run.whole) return 'it ran only part of the suite';
  const fewest = trialsToTrust(run.build.agent);
  const thin = run.cases.filter((item) => isScored(item) && tallyOf(item.trials).graded < fewest);
  if (thin.length > run.cases.length / 10) {
    return `a model's baseline needs at least ${fewest} trials a case, and ${count(thin.length, 'case')} had fewer graded`;
  }
  return undefined;
}

export function setBaseline(db: Database, evalId: string, setBy: string, setAt: number): Baseline {
  const run = loadEvalRun(db, evalId);
  if (!run) throw new InputError(`There is no eval run ${evalId}.`);
  const problem = whyNotBaseline(run);
  if (problem) throw new InputError(`That run cannot be the baseline: ${problem}.`);
  db.run(
    'INSERT INTO baselines (agent, eval_id, set_by, set_at) VALUES (?, ?, ?, ?)',
    run.build.agent,
    evalId,
    setBy,
    setAt,
  );
  return { run, setBy, setAt };
}

const baselinePath = (evalsDir: string, agent: string) => join(evalsDir, `baseline.${agent}.json`);

const baselineFile = jsonOf(
  z.object({
    format: z.literal(1),
    setBy: z.string(),
    setAt: z.number(),
    run: runSettingsSchema,
    cases: z.array(caseRunSchema),
  }),
);

function readBaselineFile(path: string): Baseline {
  const parsed = baselineFile.safeParse(readTextFile(path));
  if (!parsed.success) {
    throw new InputError(
      `${path} is not a baseline that this release can read. Write it again with "policybot baseline export".`,
    );
  }
  const { run, cases, setBy, setAt } = parsed.data;
  return { run: { ...run, cases }, setBy, setAt };
}

/** The database's baseline for the agent, else the one committed beside the cases. */
export function currentBaseline(db: Database, evalsDir: string, agent: string): Baseline | undefined {
  const record = baselineHistory(db).find((entry) => entry.agent === agent);
  const run = record && loadEvalRun(db, record.eval_id);
  if (run) return { run, setBy: record.set_by, setAt: record.set_at };
  const path = baselinePath(evalsDir, agent);
  return existsSync(path) ? readBaselineFile(path) : undefined;
}

/** A file for CI, with one case a line so that it diffs well. It holds nothing restricted or privately worded. */
export function exportBaseline(
  db: Database,
  { run, setBy, setAt }: Baseline,
  evalsDir: string,
  mayLeave: (id: string) => boolean,
) {
  const { cases, ...settings } = run;
  const kept = cases.filter((item) => !whyHidden(db, EVERYONE, item) && mayLeave(item.case.id));
  const slim = ({ trials, ...item }: CaseRun) => ({
    ...item,
    trials: trials.map((trial) => ({
      ...trial,
      seen: trial.seen && { ...trial.seen, runId: undefined, ms: Math.round(trial.seen.ms) },
    })),
    rechecks: [],
  });
  const head = { format: 1, setBy: setBy.startsWith('slack:') ? 'a reviewer' : setBy, setAt, run: settings };
  const lines = kept.map((item) => JSON.stringify(slim(item))).join(',\n');
  const path = baselinePath(evalsDir, run.build.agent);
  mkdirSync(evalsDir, { recursive: true });
  writeFileSync(path, `${JSON.stringify(head).slice(0, -1)},"cases":[\n${lines}\n]}\n`);
  return { path, leftOut: cases.length - kept.length };
}
