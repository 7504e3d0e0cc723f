import Sqlite from 'better-sqlite3';
import { MIGRATIONS } from '../src/store/migrations.ts';

/** For each table: the folder of `src/` that alone writes it, and what a row is. */
export const TABLES: Record<string, [folder: string, row: string]> = {
  runs: ['runs', 'The figures of one run. They outlive its text.'],
  spans: ['runs', 'One step of a run, without its text.'],
  run_questions: ['runs', "A run's question. A `topic` marks it as a gap."],
  run_texts: [
    'runs',
    "The rest of a run's text, as JSON: earlier turns, the answer and each span's detail. `padding` keeps it on pages that SQLite never copies.",
  ],
  spending: ['claude', 'What models have cost on one day, for the daily cap.'],
  glossary: ['policies', 'A word that a reviewer taught search.'],
  approved_answers: ['policies', 'An answer that the team approved, as JSON. Retired ones stay.'],
  known_documents: ['policies', 'A document that has been indexed, and the last restriction that it was seen with.'],
  served_folder: [
    'policies',
    'The policy folder that was last served. Commands on other folders leave `known_documents` alone.',
  ],
  permalinks: ['conversations', 'A message in a channel whose text has expired, and its run.'],
  turns: [
    'conversations',
    'Where in Slack a run was asked and answered. An edit leaves the old row `replaced_by` the new run.',
  ],
  run_history: ['conversations', 'A run that repeats another as an earlier turn, so that erasure can find the copy.'],
  cited_rules: ['conversations', 'A sentence, row or approved answer that someone was told, as it then stood.'],
  told: ['conversations', 'A rule that a run in Slack cited, and whose rules that run applied.'],
  told_backlog: ['conversations', 'A run from before `told` existed, until the serving bot has entered it there.'],
  doubts: ['conversations', 'A run whose answer a reviewer found wrong. The same answer carries a warning.'],
  requests: ['conversations', 'A question passed on with "Ask a person", and where it stands.'],
  request_messages: ['conversations', 'What the asker or the owner sent in a request.'],
  profiles: ['conversations', 'The country and worker type that a person has set.'],
  welcomes: ['conversations', 'A person who needs no welcome any more.'],
  eval_runs: ['evals', 'One run of the suite.'],
  eval_cases: ['evals', 'A case as it stood in one eval run.'],
  trials: ['evals', 'One graded answer to a case.'],
  baselines: ['evals', "An eval run that was made its agent's baseline. The latest counts."],
  cases: ['evals', 'A case that reviewers wrote or changed.'],
  case_sources: ['evals', "What a case's documents said when it was last sound."],
  first_passes: ['evals', 'The eval run in which a promoted case first passed.'],
  labels: ['evals', 'A reviewed answer, for calibrating the judge.'],
  signals: ['feedback', "A person's vote on an answer, or one of their corrections."],
  candidates: ['feedback', 'An item in the review queue.'],
  candidate_runs: ['feedback', 'A flagged run that belongs to an item.'],
  reviews: ['feedback', "One reviewer's verdict on an item."],
  recalls: ['feedback', 'An offer to tell people that a rule has changed. Its `key` is cleared once it is taken up.'],
  audit: ['feedback', "A reviewer's decision."],
  inbox: ['slack', 'An event that Slack was told we have. Its `job` is cleared once it is done.'],
  outbox: ['slack', 'Something to post. Its `post` is cleared once it is sent.'],
  report_slots: ['report', 'A week that has had its report.'],
};

interface Column {
  name: string;
  type: string;
  notnull: number;
  pk: number;
}

/** The text of `docs/schema.md`, from a database that has had every migration. */
export function schemaPage(): string {
  const db = new Sqlite(':memory:');
  for (const { sql } of MIGRATIONS) db.exec(sql);
  const names = db
    .prepare<[], string>(
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name",
    )
    .pluck()
    .all();
  const sections = names.map((table) => {
    const [folder, row] = TABLES[table] ?? [];
    if (!row) throw new Error(`Describe the table "${table}" in scripts/schema-page.ts.`);
    const columns = (db.pragma(`table_info(${table})`) as Column[]).map(
      ({ name, type, notnull, pk }) => `| \`${name}\` | ${type} | ${pk ? 'key' : notnull ? '' : 'may be null'} |`,
    );
    return [
      `## ${table}`,
      '',
      `${row} Written by \`${folder}/\`.`,
      '',
      '| Column | Type | |',
      '| --- | --- | --- |',
      ...columns,
    ].join('\n');
  });
  db.close();
  const opening = `# Schema

The tables of \`policybot.db\`, through migration \`${MIGRATIONS.at(-1)?.name}\`. \`npm run docs:schema\` writes this page from
[the migrations](../src/store/migrations.ts), and a test fails when it is out of date. The table \`migrations\` lists those
that have run. Times are milliseconds since 1970.`;
  return `${[opening, ...sections].join('\n\n')}\n`;
}
