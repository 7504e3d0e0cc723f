import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { saveExchange } from '../../src/conversations/threads.ts';
import { forgetPerson } from '../../src/privacy/erase.ts';
import { loadRun, saveRun } from '../../src/runs/runs.ts';
import { openDatabase } from '../../src/store/open.ts';
import { emptyLog, scrub } from '../../src/store/scrub.ts';
import { bytesIn, folder, open } from '../harness.ts';
import { seeded } from '../random.ts';

const PEOPLE = 20;
const person = (number: number) => `UPERSON${String(number).padStart(3, '0')}`;

/** Thousands of runs of every size, so that SQLite has moved rows between pages many times. */
async function crowded(seed: number) {
  const dir = folder();
  const { bot, ask } = await open(dir);
  const { run } = await ask('Meal cap?');
  const random = seeded(seed);
  let made = 0;
  function add(asker = person(Math.floor(random() * PEOPLE))): string {
    const id = `run${String(++made).padStart(6, '0')}`;
    const words = (most: number) => `said-${asker} `.repeat(1 + Math.floor(random() * most));
    const text = { ...run.text, question: words(12), answer: { ...run.text.answer, text: words(600) } };
    saveRun(bot.db, { ...run, id, text });
    saveExchange(bot.db, { run_id: id, at: made, asker, channel: `D${asker}`, thread: null, question_ts: id }, []);
    return id;
  }
  bot.db.write(() => Array.from({ length: 1500 }, () => add()));
  const holds = (asker: string) => bytesIn(join(dir, 'data')).includes(asker);
  return { dir, db: bot.db, add, holds };
}

test('deleting rows leaves stray copies in the file, and a scrub leaves none', async () => {
  const { db, holds } = await crowded(2);
  const erased = Array.from({ length: PEOPLE - 4 }, (_, number) => person(number));
  for (const asker of erased) await forgetPerson(db, asker, () => {});
  await emptyLog(db, 0);
  expect(erased.some(holds)).toBe(true);

  expect(await scrub(db, 0)).toBe(true);
  expect(erased.filter(holds)).toEqual([]);
  expect(holds(person(PEOPLE - 1))).toBe(true);
});

test('what is written during a scrub is kept, and the tables are as they were', async () => {
  const { db, add } = await crowded(3);
  const shape = () =>
    db
      .column<string>('SELECT name FROM sqlite_schema ORDER BY replace(name, ?, ?)', '_b', '')
      .map((name) => name.replace(/_b$/, ''));
  const before = shape().sort();
  const expected = new Map(
    db.all<{ run_id: string; at: number }>('SELECT * FROM turns').map((row) => [row.run_id, row.at]),
  );

  let isDone = false;
  const scrubbing = scrub(db, 0).finally(() => (isDone = true));
  const random = seeded(4);
  for (let round = 0; !isDone; round++) {
    const [changed, removed] = [1, 2].map(() => [...expected.keys()][Math.floor(random() * expected.size)]!);
    db.run('UPDATE turns SET at = ? WHERE run_id = ?', -round, changed);
    expected.set(changed!, -round || 0);
    db.run('DELETE FROM turns WHERE run_id = ?', removed);
    expected.delete(removed!);
    const id = db.write(add);
    expected.set(id, Number(id.slice(3)));
    await setImmediate();
  }
  await scrubbing;
  expect(
    db.all<{ run_id: string; at: number }>('SELECT * FROM turns ORDER BY rowid').map((row) => [row.run_id, row.at]),
  ).toEqual([...expected]);
  expect([shape().sort(), db.verify()]).toEqual([before, true]);
  expect(loadRun(db, [...expected.keys()].at(-1)!)?.text?.question).toContain('said-');
});

test('a scrub that was cut short loses nothing, and the next one clears up after it', async () => {
  const { dir, db } = await crowded(5);
  const other = openDatabase(join(dir, 'data'));
  const isHalfway = () => db.value("SELECT 1 FROM sqlite_schema WHERE name GLOB '*_next' OR name GLOB '*_old'");
  const cutShort = scrub(other, 0).catch(() => 'cut short');
  while (!isHalfway()) await setImmediate();
  other.close();
  expect(await cutShort).toBe('cut short');
  expect(await scrub(db, 0)).toBe(true);
  expect([isHalfway(), db.value('SELECT count(*) FROM turns')]).toEqual([undefined, 1500]);
});

test('a reader that holds old pages never makes the log wait with the write lock', async () => {
  const { dir, db, add } = await crowded(6);
  const reader = openDatabase(join(dir, 'data'));
  onTestFinished(() => reader.close());
  reader.sqlite.exec('BEGIN; SELECT count(*) FROM turns');
  db.write(add);
  expect(await emptyLog(db, 0)).toBe(false);
  reader.sqlite.exec('COMMIT');
  expect(await emptyLog(db, 0)).toBe(true);
});

test('a durable write syncs its commit, and others do not', async () => {
  const { db } = (await open(folder())).bot;
  const level = () => db.sqlite.pragma('synchronous', { simple: true });
  expect([db.writeDurably(level), db.write(level)]).toEqual([2, 1]);
});
