import PQueue from 'p-queue';
import * as z from 'zod';
import { mayView, type Viewer } from '../../conversations/visibility.ts';
import type { Audiences } from '../../runs/run.ts';
import { audiencesNow, storedAudiences, storedDocuments } from '../../runs/runs.ts';
import type { Database } from '../../store/database.ts';
import { describeIssues, InputError } from '../../support/errors.ts';
import { jsonOf } from '../../support/json.ts';
import { readRecords } from '../cases/formats.ts';
import { agreementOf } from '../statistics/agreement.ts';
import type { Judge } from './judge.ts';

const DEFAULT_RUBRIC = 'The answer is right and complete according to the passages, or declines where they do not say.';

const PASS = /^(pass|true|yes|1)$/i;
const labelSchema = z.strictObject({
  id: z.coerce.string().optional(),
  q: z.string().min(1),
  answer: z.string().min(1),
  rubric: z.string().optional(),
  passages: z.array(z.string()).optional(),
  label: z.coerce
    .string()
    .trim()
    .regex(/^(pass|fail|true|false|yes|no|1|0)$/i, 'expected pass or fail'),
});

export type LabelledAnswer = z.output<typeof labelSchema>;

/** Reviewers label whatever was asked and answered, even where that is empty. */
const labelRow = z.object({
  audiences: storedAudiences,
  documents: storedDocuments,
  content: jsonOf(labelSchema.extend({ q: z.string(), answer: z.string() })),
});

export async function readLabels(path: string): Promise<LabelledAnswer[]> {
  return (await readRecords(path)).map(({ where, fields }) => {
    const parsed = labelSchema.safeParse(fields);
    if (!parsed.success) throw new InputError(`${where}: ${describeIssues(parsed.error)}`);
    return { ...parsed.data, id: parsed.data.id ?? where };
  });
}

/** A copy of the text, so that the label outlives its run. */
export function saveLabel(
  db: Database,
  run: { id: string; audiences: Audiences; documents: string[] },
  labelled: LabelledAnswer,
): void {
  db.run(
    'INSERT OR REPLACE INTO labels (run_id, audiences, documents, content) VALUES (?, ?, ?, ?)',
    run.id,
    JSON.stringify(run.audiences),
    JSON.stringify(run.documents),
    JSON.stringify(labelled),
  );
}

export function deleteLabel(db: Database, runId: string): void {
  db.run('DELETE FROM labels WHERE run_id = ?', runId);
}

export const labelledQuestion = (db: Database, runId: string): string | undefined =>
  db.value("SELECT content ->> 'q' FROM labels WHERE run_id = ?", runId);

export const reviewersLabels = (db: Database, viewer: Viewer): LabelledAnswer[] =>
  db
    .all('SELECT audiences, documents, content FROM labels')
    .map((row) => labelRow.parse(row))
    .filter(({ audiences, documents }) =>
      mayView(viewer, { privacy: 'shared', audiences: audiencesNow(db, audiences, documents) }),
    )
    .map(({ content }) => content);

export async function calibrate(judge: Judge, labels: LabelledAnswer[]) {
  const rulings = await new PQueue({ concurrency: 4 }).addAll(
    labels.map(({ id, q, answer, rubric, passages, label }) => async () => ({
      id,
      q,
      label: PASS.test(label) ? 'pass' : 'fail',
      ruling: await judge.rule({ question: q, answer, rubric: rubric || DEFAULT_RUBRIC, passages }),
    })),
  );
  const judged = rulings.flatMap(({ ruling, ...item }) =>
    typeof ruling === 'string'
      ? []
      : [{ ...item, judge: ruling.pass ? 'pass' : 'fail', explanation: ruling.explanation }],
  );
  return {
    ...agreementOf(judged.map(({ label, judge }) => [label, judge])),
    errors: rulings.length - judged.length,
    disagreements: judged.filter(({ label, judge }) => label !== judge),
  };
}
