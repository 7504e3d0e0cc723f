import type { Database } from '../../store/database.ts';
import { unique } from '../../support/lists.ts';
import { withoutExtension } from '../paths.ts';
import { sketchOf } from '../resemblance.ts';
import { termsOfWords, wordsOf } from '../search/terms.ts';
import type { ParsedFile } from '../sources/source.ts';
import type { PolicyDocument, SkippedFile } from '../types.ts';
import { type FileRow, integerList } from './tables.ts';

type FileKey = Pick<FileRow, 'source' | 'path'>;
type StampedFile = FileKey & Pick<FileRow, 'stamp'>;

/** Clears the stamp, so that an update that is cut short is taken up again. */
export function startSource(index: Database, name: string): void {
  index.run(
    "INSERT INTO sources (name, stamp, skipped) VALUES (?, '', '[]') ON CONFLICT DO UPDATE SET stamp = ''",
    name,
  );
}

export function finishSource(index: Database, name: string, stamp: string, skipped: SkippedFile[]): void {
  index.run('UPDATE sources SET stamp = ?, skipped = ? WHERE name = ?', stamp, JSON.stringify(skipped), name);
}

export function removeSource(index: Database, name: string): void {
  for (const path of fileStamps(index, name).keys()) removeFile(index, { source: name, path });
  index.run('DELETE FROM sources WHERE name = ?', name);
}

/** The stamp of each file that is indexed from one source, by path. */
export function fileStamps(index: Database, source: string): Map<string, string> {
  const rows = index.all<Pick<FileRow, 'path' | 'stamp'>>('SELECT path, stamp FROM files WHERE source = ?', source);
  return new Map(rows.map(({ path, stamp }) => [path, stamp]));
}

function removePassages(index: Database, file: FileKey): void {
  const old = index.get<FileRow>('SELECT * FROM files WHERE path = @path AND source = @source', file);
  if (!old) return;
  const range = [old.first_passage, old.first_passage + integerList.parse(old.lengths).length - 1];
  index.run('DELETE FROM passages WHERE id BETWEEN ? AND ?', ...range);
  index.run('DELETE FROM terms WHERE rowid BETWEEN ? AND ?', ...range);
}

export function removeFile(index: Database, file: FileKey): void {
  removePassages(index, file);
  index.run('DELETE FROM files WHERE path = @path AND source = @source', file);
}

export function withholdFile(index: Database, file: StampedFile, problem: string, remains?: PolicyDocument): void {
  removePassages(index, file);
  index.run(
    `INSERT INTO files (path, source, stamp, problem, document, first_passage, lengths)
     VALUES (@path, @source, @stamp, @problem, @remains, 0, '[]')
     ON CONFLICT DO UPDATE SET stamp = @stamp, problem = @problem, lengths = '[]',
     document = iif(document ->> 'hash' <> '', document, coalesce(@remains, document))`,
    { ...file, problem, remains: remains ? JSON.stringify(remains) : null },
  );
}

/** `knownWords` saves offering the same word to SQLite for every file. */
export function storeFile(
  index: Database,
  file: StampedFile,
  { document, passages }: ParsedFile,
  knownWords: Set<string>,
): void {
  removePassages(index, file);
  const first = (index.value<number>('SELECT max(id) FROM passages') ?? 0) + 1;
  const otherNames = document.approved?.wordings ?? withoutExtension(document.path).split('/').slice(-2);
  const name = unique(wordsOf([document.title, ...otherNames].join(' ')));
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
    index.run('INSERT INTO passages (id, content) VALUES (?, ?)', first + offset, JSON.stringify(passage));
    index.run('INSERT INTO terms (rowid, heading, body) VALUES (?, ?, ?)', first + offset, ...terms);
    return body.length;
  });
  index.run('INSERT OR IGNORE INTO words (word) SELECT value FROM json_each(?)', JSON.stringify(newWords));
  index.run(
    `INSERT INTO files (path, source, stamp, problem, document, first_passage, lengths, sketch)
     VALUES (@path, @source, @stamp, NULL, @document, @first, @lengths, @sketch)
     ON CONFLICT DO UPDATE SET stamp = @stamp, problem = NULL, document = @document,
     first_passage = @first, lengths = @lengths, sketch = @sketch`,
    {
      ...file,
      document: JSON.stringify(document),
      first,
      lengths: JSON.stringify(lengths),
      sketch: sketchOf(passages),
    },
  );
}
