import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { reviewerIn } from '../../src/conversations/visibility.ts';
import { currentBaseline, exportBaseline } from '../../src/evals/baseline.ts';
import { erasePromotedCase, promotedCases, savePromotedCase } from '../../src/evals/cases/promoted.ts';
import { caseHash, caseShape } from '../../src/evals/cases/schema.ts';
import { reviewersLabels, saveLabel } from '../../src/evals/grading/calibrate.ts';
import { listEvalRuns, loadEvalRun, storedComparison } from '../../src/evals/history.ts';
import { openDatabase } from '../../src/store/open.ts';
import { packagePath } from '../../src/support/package.ts';
import { folder } from '../harness.ts';

function database(fixture?: string) {
  const dir = folder({});
  if (fixture) cpSync(packagePath(`test/fixtures/${fixture}`), dir, { recursive: true });
  const db = openDatabase(dir);
  onTestFinished(() => db.close());
  return db;
}

test('no field is lost from the eval runs, cases and labels of release 0.1.0', () => {
  const db = database('0.1.0');
  const stored = (sql: string, ...parameters: string[]) =>
    db.column<string>(sql, ...parameters).map((text) => JSON.parse(text));
  expect(listEvalRuns(db)).toHaveLength(2);
  for (const { id } of listEvalRuns(db)) {
    const { cases, ...settings } = loadEvalRun(db, id)!;
    expect([settings]).toMatchObject(stored('SELECT settings FROM eval_runs WHERE id = ?', id));
    expect(cases).toMatchObject(stored('SELECT content FROM eval_cases WHERE eval_id = ? ORDER BY rowid', id));
    for (const { case: item, hash, trials, rechecks } of cases) {
      const sql = 'SELECT content FROM trials WHERE eval_id = ? AND case_id = ? ORDER BY number';
      expect([...trials, ...rechecks]).toMatchObject(stored(sql, id, item.id));
      expect(caseHash(item)).toBe(hash);
    }
    const [comparison] = stored('SELECT comparison FROM eval_runs WHERE id = ?', id);
    expect({ comparison: storedComparison(db, id) }).toMatchObject({ comparison });
  }
  expect(promotedCases(db).map((entry) => entry.case)).toMatchObject(stored('SELECT content FROM cases'));
  expect(reviewersLabels(db, reviewerIn([]))).toMatchObject(stored('SELECT content FROM labels'));
});

test('the committed baseline is exported again byte for byte', () => {
  const db = database();
  const baseline = currentBaseline(db, packagePath('evals'), 'quote')!;
  const { path } = exportBaseline(db, baseline, join(folder({}), 'evals'), () => true);
  expect(readFileSync(path, 'utf8')).toBe(readFileSync(packagePath('evals/baseline.quote.json'), 'utf8'));
});

test('odd rows open: an empty question, a forgotten country, an erased case and an empty answer', () => {
  const db = database();
  const item = { ...caseShape.parse({ id: 'odd', worker_type: '-', outcome: 'validation_error' }), country: 'YU' };
  const origin = { wordedLike: ['run'], privateWording: true };
  const entry = { case: item, version: 1, retired: false, audiences: [['managers']], origin, createdAt: 1 };
  savePromotedCase(db, entry);
  expect(promotedCases(db)).toEqual([entry]);
  erasePromotedCase(db, entry);
  expect(promotedCases(db)).toMatchObject([{ case: { id: 'odd', q: '' }, retired: true, origin: { erased: true } }]);

  const label = { q: '', answer: '', label: 'fail' };
  saveLabel(db, { id: 'run', audiences: [], documents: [] }, label);
  expect(reviewersLabels(db, reviewerIn([]))).toEqual([label]);
});
