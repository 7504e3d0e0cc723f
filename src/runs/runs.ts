import * as z from 'zod';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import { type Span, spanDetailSchema } from '../traces/span.ts';
import {
  audiencesSchema,
  buildSchema,
  type FullRun,
  type Run,
  type RunFigures,
  type RunText,
  runTextSchema,
} from './run.ts';

export const storedAudiences = jsonOf(audiencesSchema);
const storedBuild = jsonOf(buildSchema);
/** The question and topic have a table of their own, for searching. `details` has one entry for each span. */
const storedText = jsonOf(
  runTextSchema.omit({ question: true, topic: true }).extend({ details: z.array(spanDetailSchema.nullable()) }),
);

export type RunRow = Omit<RunFigures, 'audiences' | 'build'> & { audiences: string; build: string };

export const figuresFrom = (row: RunRow): RunFigures => ({
  ...row,
  audiences: storedAudiences.parse(row.audiences),
  build: storedBuild.parse(row.build),
});

export function saveRun(db: Database, run: Run): void {
  db.run(
    `INSERT INTO runs (id, at, source, privacy, audiences, build, outcome, stop, calls, tokens_in, tokens_out, cost, duration_ms)
     VALUES (@id, @at, @source, @privacy, @audiences, @build, @outcome, @stop, @calls, @tokens_in, @tokens_out, @cost, @duration_ms)`,
    { ...run, audiences: JSON.stringify(run.audiences), build: JSON.stringify(run.build) },
  );
  for (const span of run.spans) {
    db.run(
      `INSERT INTO spans (run_id, step, kind, tool, model, attempt, outcome, tokens_in, tokens_out, cost, started_ms, duration_ms)
       VALUES (?, @step, @kind, @tool, @model, @attempt, @outcome, @tokens_in, @tokens_out, @cost, @started_ms, @duration_ms)`,
      run.id,
      span,
    );
  }
  if (run.text) saveText(db, run.id, run.text, run.spans);
}

function saveText(db: Database, id: string, { question, topic, ...rest }: RunText, spans: readonly Span[]): void {
  db.run('INSERT INTO run_questions (run_id, question, topic) VALUES (?, ?, ?)', id, question, topic ?? null);
  const content = JSON.stringify({ ...rest, details: spans.map(({ detail }) => detail) });
  db.run('INSERT INTO run_texts (run_id, content) VALUES (?, ?)', id, content);
}

/** With all its text. Anything that shows a run to someone other than its asker goes through `viewRun`. */
export function loadRun(db: Database, id: string): Run | undefined {
  const row = db.get<RunRow>('SELECT * FROM runs WHERE id = ?', id);
  if (!row) return undefined;
  const spans = db.all<Span>('SELECT * FROM spans WHERE run_id = ? ORDER BY step', id);
  const stored = db.get<{ question: string; content: string }>(
    'SELECT question, content FROM run_questions JOIN run_texts USING (run_id) WHERE run_id = ?',
    id,
  );
  if (!stored) return { ...figuresFrom(row), spans };
  const { details, ...text } = storedText.parse(stored.content);
  return {
    ...figuresFrom(row),
    spans: spans.map((span, index) => ({ ...span, detail: details[index] ?? undefined })),
    text: { ...text, question: stored.question },
  };
}

export const runsWithText = (db: Database, ids: string[]): FullRun[] =>
  ids.map((id) => loadRun(db, id)).filter((run): run is FullRun => !!run?.text);

export function setShared(db: Database, id: string, shared: boolean): void {
  db.run("UPDATE runs SET privacy = ? WHERE id = ? AND privacy <> 'public'", shared ? 'shared' : 'private', id);
}

/** The figures stay. */
export function eraseRunText(db: Database, id: string): void {
  db.run('DELETE FROM run_questions WHERE run_id = ?', id);
  db.run('DELETE FROM run_texts WHERE run_id = ?', id);
}

export const runsWithTextBefore = (db: Database, at: number): string[] =>
  db.column('SELECT id FROM run_questions CROSS JOIN runs ON id = run_id WHERE at < ?', at);

/** Changes a run's text. Its queries and topic go too, since they repeat the old words. */
function rewrite(db: Database, id: string, change: Partial<Pick<RunText, 'question' | 'history'>>): void {
  const run = loadRun(db, id);
  if (!run?.text) return;
  const hadTopic = db.value('SELECT topic FROM run_questions WHERE run_id = ?', id);
  const spans = run.spans.map((span) => ({ ...span, detail: span.detail?.hits && { hits: span.detail.hits } }));
  eraseRunText(db, id);
  saveText(db, id, { ...run.text, ...change, topic: hadTopic ? 'other' : undefined }, spans);
}

export const eraseEarlierTurns = (db: Database, id: string): void => rewrite(db, id, { history: [] });

export const rewordQuestion = (db: Database, id: string, question: string): void => rewrite(db, id, { question });

export const questionOf = (db: Database, id: string): string | undefined =>
  db.value('SELECT question FROM run_questions WHERE run_id = ?', id);

export function markAsGap(db: Database, id: string, topic: string): void {
  db.run('UPDATE run_questions SET topic = coalesce(topic, ?) WHERE run_id = ?', topic, id);
}
