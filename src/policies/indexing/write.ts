import type { Database } from '../../store/database.ts';
import { unique } from '../../support/lists.ts';
import { termsOfWords, wordsOf } from '../search/terms.ts';
import type { PolicyDocument } from '../types.ts';
import { withoutExtension } from './folder.ts';
import type { FileRow } from './index-file.ts';
import type { ParsedFile } from './parse-file.ts';

function removePassages(index: Database, path: string): void {
  const old = index.get<FileRow>('SELECT * FROM files WHERE path = ?', path);
  if (!old) return;
  const range = [old.first_passage, old.first_passage + JSON.parse(old.lengths).length - 1];
  index.run('DELETE FROM passages WHERE id BETWEEN ? AND ?', ...range);
  index.run('DELETE FROM terms WHERE rowid BETWEEN ? AND ?', ...range);
}

export function removeFile(index: Database, path: string): void {
  removePassages(index, path);
  index.run('DELETE FROM files WHERE path = ?', path);
}

export function withholdFile(
  index: Database,
  file: { path: string; stamp: string },
  problem: string,
  remains?: PolicyDocument,
): void {
  removePassages(index, file.path);
  index.run(
    `INSERT INTO files VALUES (@path, @stamp, @problem, @remains, 0, '[]')
     ON CONFLICT DO UPDATE SET stamp = @stamp, problem = @problem, lengths = '[]',
     document = iif(document ->> 'hash' <> '', document, coalesce(@remains, document))`,
    { ...file, problem, remains: remains ? JSON.stringify(remains) : null },
  );
}

/** `knownWords` saves offering the same word to SQLite for every file. */
export function storeFile(
  index: Database,
  stamp: string,
  { document, passages }: ParsedFile,
  knownWords: Set<string>,
): void {
  removePassages(index, document.path);
  const first = (index.value<number>('SELECT max(id) FROM passages') ?? 0) + 1;
  const name = unique(wordsOf(`${document.title} ${withoutExtension(document.path).split('/').slice(-2).join(' ')}`));
  const newWords: string[] = [];
  const lengths = passages.map((passage, offset) => {
    const heading = [...name, ...(passage.anchor ? wordsOf(passage.section.replace(/, page \d+$/, '')) : [])];
    const body = wordsOf(passage.text);
    for (const word of [...heading, ...body]) {
      if (knownWords.has(word)) continue;
      knownWords.add(word);
      if (/^\p{L}{3,30}$/u.test(word)) newWords.push(word);
    }
    const terms = [heading, body].map((words) => termsOfWords(words).join(' '));
    index.run('INSERT INTO passages VALUES (?, ?)', first + offset, JSON.stringify(passage));
    index.run('INSERT INTO terms (rowid, heading, body) VALUES (?, ?, ?)', first + offset, ...terms);
    return body.length;
  });
  index.run('INSERT OR IGNORE INTO words SELECT value FROM json_each(?)', JSON.stringify(newWords));
  const row = [document.path, stamp, JSON.stringify(document), first, JSON.stringify(lengths)];
  index.run('INSERT OR REPLACE INTO files VALUES (?, ?, NULL, ?, ?, ?)', ...row);
}
