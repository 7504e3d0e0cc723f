import Sqlite from 'better-sqlite3';

/** The simplest peer: every word of the question, stemmed, joined by OR. It returns positions in `texts`, best first. */
export function plainFts5(texts: string[]): (question: string) => number[] {
  const db = new Sqlite(':memory:');
  db.exec("CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'porter')");
  const insert = db.prepare('INSERT INTO texts (rowid, text) VALUES (?, ?)');
  for (const [position, text] of texts.entries()) insert.run(position, text);
  const select = db
    .prepare<[string], number>('SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 30')
    .pluck();
  return (question) => select.all((question.match(/\w+/g) ?? ['_']).map((word) => `"${word}"`).join(' OR '));
}
