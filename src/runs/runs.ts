import type { Answer, Outcome, Profile, Span, SpanDetail, Turn } from '../agent/types.ts';
import type { Database } from '../store/database.ts';

/** Everything that decides what a run answers. */
export interface Build {
  code: string;
  agent: string;
  model: string;
  prompt: string;
  policies: string;
  glossary: string;
}

export type Source = 'slack' | 'cli' | 'dashboard' | 'eval';
export type Privacy = 'public' | 'private' | 'shared';

/** The audience of each restricted document involved. A reader must be in every one. */
export type Audiences = string[][];

export interface RunText {
  question: string;
  history: Turn[];
  /** Whose rules were applied. */
  profile: Profile;
  answer: Answer;
  /** For a question that the policies don't cover: what it was about. */
  topic?: string;
}

export interface RunFigures {
  id: string;
  at: number;
  source: Source;
  privacy: Privacy;
  audiences: Audiences;
  build: Build;
  outcome: Outcome;
  stop: 'self' | 'capped';
  /** Calls to any model. */
  calls: number;
  tokens_in: number;
  tokens_out: number;
  cost: number;
  duration_ms: number;
}

export interface Run extends RunFigures {
  spans: Span[];
  /** Absent once erased or expired, or where the reader may not see it. */
  text?: RunText;
}

export type FullRun = Run & { text: RunText };

export type RunRow = Omit<RunFigures, 'audiences' | 'build'> & { audiences: string; build: string };

export const figuresFrom = (row: RunRow): RunFigures => ({
  ...row,
  audiences: JSON.parse(row.audiences),
  build: JSON.parse(row.build),
});

export function saveRun(db: Database, run: Run): void {
  db.run(
    'INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    [run.id, run.at, run.source, run.privacy, JSON.stringify(run.audiences), JSON.stringify(run.build), run.outcome],
    [run.stop, run.calls, run.tokens_in, run.tokens_out, run.cost, run.duration_ms],
  );
  for (const span of run.spans) {
    db.run(
      'INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      [run.id, span.step, span.tool, span.attempt, span.outcome],
      [span.tokens_in, span.tokens_out, span.cost, span.started_ms, span.duration_ms],
    );
  }
  if (run.text) saveText(db, run.id, run.text, run.spans);
}

function saveText(db: Database, id: string, { question, topic, ...rest }: RunText, spans: Span[]): void {
  db.run('INSERT INTO run_questions VALUES (?, ?, ?)', id, question, topic ?? null);
  db.run(
    'INSERT INTO run_texts VALUES (?, ?)',
    id,
    JSON.stringify({ ...rest, details: spans.map(({ detail }) => detail) }),
  );
}

/** With all its text. Anything that shows a run to someone other than its asker goes through `viewRun`. */
export function loadRun(db: Database, id: string): Run | undefined {
  const row = db.get<RunRow>('SELECT * FROM runs WHERE id = ?', id);
  if (!row) return undefined;
  const stored = db.get<{ question: string; content: string }>(
    'SELECT question, content FROM run_questions JOIN run_texts USING (run_id) WHERE run_id = ?',
    id,
  );
  const { details, ...rest }: Omit<RunText, 'question'> & { details?: (SpanDetail | null)[] } = JSON.parse(
    stored?.content ?? '{}',
  );
  const spans = db
    .all<Span>('SELECT * FROM spans WHERE run_id = ? ORDER BY step', id)
    .map((span, index) => ({ ...span, detail: details?.[index] ?? undefined }));
  return { ...figuresFrom(row), spans, text: stored && { ...rest, question: stored.question } };
}

export const runsWithText = (db: Database, ids: string[]): FullRun[] =>
  ids.map((id) => loadRun(db, id)).filter((run): run is FullRun => !!run?.text);

export const latestRunId = (db: Database): string | undefined =>
  db.value("SELECT id FROM runs WHERE source <> 'eval' ORDER BY at DESC LIMIT 1");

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
