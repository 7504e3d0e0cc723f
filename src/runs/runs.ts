import * as z from 'zod';
import { restrictionsOn } from '../policies/restrictions.ts';
import type { Database } from '../store/database.ts';
import { jsonOf } from '../support/json.ts';
import { type Span, spanDetailSchema } from '../traces/span.ts';
import type { Audiences } from './run.ts';
import {
  audiencesSchema,
  buildSchema,
  type FullRun,
  mergeAudiences,
  type Run,
  type RunFigures,
  type RunText,
  runTextSchema,
} from './run.ts';

export const storedAudiences = jsonOf(audiencesSchema);
export const storedDocuments = jsonOf(z.array(z.string()));
const storedBuild = jsonOf(buildSchema);
/** The question and topic have a table of their own, for searching. `details` has one entry for each span. */
const storedText = jsonOf(
  runTextSchema
    .omit({ question: true, topic: true, documents: true })
    .extend({ details: z.array(spanDetailSchema.nullable()) }),
);

export type RunRow = Omit<RunFigures, 'audiences' | 'build'> & { audiences: string; build: string };

export const figuresFrom = (row: RunRow): RunFigures => ({
  ...row,
  audiences: storedAudiences.parse(row.audiences),
  build: storedBuild.parse(row.build),
});

/** Whatever drew on a document is as closed as that document was then or is now, whichever is stricter. */
export const audiencesNow = (db: Database, then: Audiences, documents: readonly string[]): Audiences =>
  mergeAudiences([...then, ...restrictionsOn(db, documents)]);

/**
 * SQLite moves the start of a long row from page to page, and leaves stray copies that deleting it would miss. The
 * rest lies in overflow pages, which never move and are zeroed when freed. By the file format's rule for 4 KB pages,
 * this much padding fills the start exactly, and so keeps all the text in the overflow.
 */
const PADDING = 'zeroblob(489 + (4092 - octet_length(@content) % 4092) % 4092)';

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

function saveText(
  db: Database,
  id: string,
  { question, topic, documents, ...rest }: RunText,
  spans: readonly Span[],
): void {
  const sql = 'INSERT INTO run_questions (run_id, question, topic, documents) VALUES (?, ?, ?, ?)';
  db.run(sql, id, question, topic ?? null, JSON.stringify(documents));
  const content = JSON.stringify({ ...rest, details: spans.map(({ detail }) => detail) });
  db.run(`INSERT INTO run_texts (run_id, padding, content) VALUES (@id, ${PADDING}, @content)`, { id, content });
}

/** With all its text. Anything that shows a run to someone other than its asker goes through `viewRun`. */
export function loadRun(db: Database, id: string): Run | undefined {
  const row = db.get<RunRow>('SELECT * FROM runs WHERE id = ?', id);
  if (!row) return undefined;
  const spans = db.all<Span>('SELECT * FROM spans WHERE run_id = ? ORDER BY step', id);
  const stored = db.get<{ question: string; documents: string; content: string }>(
    'SELECT question, documents, content FROM run_questions JOIN run_texts USING (run_id) WHERE run_id = ?',
    id,
  );
  if (!stored) return { ...figuresFrom(row), spans };
  const { details, ...text } = storedText.parse(stored.content);
  const figures = figuresFrom(row);
  const documents = storedDocuments.parse(stored.documents);
  return {
    ...figures,
    audiences: audiencesNow(db, figures.audiences, documents),
    spans: spans.map((span, index) => ({ ...span, detail: details[index] ?? undefined })),
    text: { ...text, question: stored.question, documents },
  };
}

export const runsWithText = (db: Database, ids: string[]): FullRun[] =>
  ids.map((id) => loadRun(db, id)).filter((run): run is FullRun => !!run?.text);

/** For a run whose channel turns out to have gone private before its answer was posted. */
export function setPrivate(db: Database, id: string): void {
  db.run("UPDATE runs SET privacy = 'private' WHERE id = ? AND privacy = 'public'", id);
}

export function setShared(db: Database, id: string, shared: boolean): void {
  db.run("UPDATE runs SET privacy = ? WHERE id = ? AND privacy <> 'public'", shared ? 'shared' : 'private', id);
}

/** The figures stay. */
export function eraseRunText(db: Database, id: string): void {
  db.run('DELETE FROM run_questions WHERE run_id = ?', id);
  db.run('DELETE FROM run_texts WHERE run_id = ?', id);
}

/** A page at a time, since a year's runs are too many to go through at once. */
export function* runsWithTextBefore(db: Database, cutoff: number): Generator<string[]> {
  const sql =
    'SELECT id, at FROM run_questions CROSS JOIN runs ON id = run_id WHERE run_id > ? ORDER BY run_id LIMIT 500';
  for (let page = db.all<{ id: string; at: number }>(sql, ''); page.length; page = db.all(sql, page.at(-1)?.id))
    yield page.filter(({ at }) => at < cutoff).map(({ id }) => id);
}

/** Runs from when the clock was wrong would otherwise be kept, and counted, for that much longer. */
export function redateRunsAfter(db: Database, latest: number, now: number): string[] {
  return db.column("UPDATE runs SET at = ? WHERE source <> 'eval' AND at > ? RETURNING id", now, latest);
}

export const documentsOf = (db: Database, id: string): string[] =>
  storedDocuments.parse(db.value('SELECT documents FROM run_questions WHERE run_id = ?', id) ?? '[]');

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

export function unmarkGap(db: Database, id: string): void {
  db.run('UPDATE run_questions SET topic = NULL WHERE run_id = ?', id);
}

export function markAsGap(db: Database, id: string, topic: string): void {
  db.run('UPDATE run_questions SET topic = coalesce(topic, ?) WHERE run_id = ?', topic, id);
}
