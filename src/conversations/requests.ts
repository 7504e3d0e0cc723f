import { stepsOver } from '../store/batches.ts';
import type { Database } from '../store/database.ts';
import { DAY_MS, workingDaysSince } from '../support/dates.ts';
import type { Bot } from './bot.ts';

const WORKING_DAYS_BEFORE_REMINDER = 2;
/** For so long, "any update?" can still be about a request that is closed. */
const RECENT_MS = 14 * DAY_MS;
const MOST_SHOWN = 5;

/** A question that its asker passed to a person. */
export interface PersonRequest {
  id: number;
  run_id: string;
  asker: string;
  /** Replies go to the asker's DM: in this thread, if they asked in one there. */
  dm_thread: string | null;
  language: string;
  /** As the asker knows them. */
  owner: string;
  /** A channel or a person. */
  sent_to: string;
  /** `waiting` is for the owner, and `answered` for the asker. */
  status: 'waiting' | 'answered' | 'closed';
  claimed_by: string | null;
  /** When it took that status. */
  changed_at: number;
  reminded: number;
}

export interface RequestMessage {
  id: number;
  request_id: number;
  from_asker: number;
  text: string;
}

type Store = Pick<Bot, 'db' | 'now'>;

export const requestById = (db: Database, id: number): PersonRequest | undefined =>
  db.get('SELECT * FROM requests WHERE id = ?', id);

/** Oldest first. The first is the question. */
export const messagesOf = (db: Database, requestId: number): RequestMessage[] =>
  db.all('SELECT * FROM request_messages WHERE request_id = ? ORDER BY id', requestId);

export const replyById = (db: Database, id: number): RequestMessage | undefined =>
  db.get('SELECT * FROM request_messages WHERE id = ? AND NOT from_asker', id);

export const questionOfRequest = (db: Database, { id }: PersonRequest): string => messagesOf(db, id)[0]?.text ?? '';

/** One with the same words that is still going on. */
export const repeatedRequest = (db: Database, runId: string, question: string): PersonRequest | undefined =>
  db
    .all<PersonRequest>("SELECT * FROM requests WHERE run_id = ? AND status <> 'closed'", runId)
    .find((request) => questionOfRequest(db, request) === question);

export function openRequest(
  store: Store,
  request: Pick<PersonRequest, 'run_id' | 'asker' | 'dm_thread' | 'language' | 'owner' | 'sent_to'>,
  question: string,
): PersonRequest {
  const opened = store.db.get<PersonRequest>(
    `INSERT INTO requests (run_id, asker, dm_thread, language, owner, sent_to, status, changed_at)
     VALUES (@run_id, @asker, @dm_thread, @language, @owner, @sent_to, 'waiting', @at) RETURNING *`,
    { ...request, at: store.now() },
  ) as PersonRequest;
  return addMessage(store, opened, { author: opened.asker, fromAsker: true, text: question }).request;
}

function save(db: Database, request: PersonRequest): PersonRequest {
  db.run(
    'UPDATE requests SET status = @status, claimed_by = @claimed_by, changed_at = @changed_at, reminded = @reminded WHERE id = @id',
    request,
  );
  return request;
}

/** The asker's message puts it back with the owner, even once closed. Whoever replies has thereby claimed it. */
export function addMessage(
  { db, now }: Store,
  request: PersonRequest,
  { author, fromAsker, text }: { author: string; fromAsker: boolean; text: string },
) {
  const sql = 'INSERT INTO request_messages (request_id, from_asker, text) VALUES (?, ?, ?) RETURNING *';
  const message = db.get<RequestMessage>(sql, request.id, Number(fromAsker), text) as RequestMessage;
  if (fromAsker && request.status === 'waiting') return { message, request };
  const change = fromAsker ? ({ status: 'waiting' } as const) : ({ status: 'answered', claimed_by: author } as const);
  return { message, request: save(db, { ...request, ...change, changed_at: now(), reminded: 0 }) };
}

export const claimRequest = (db: Database, request: PersonRequest, person: string): PersonRequest =>
  save(db, { ...request, claimed_by: person });

export const closeRequest = ({ db, now }: Store, request: PersonRequest): PersonRequest =>
  save(db, { ...request, status: 'closed', changed_at: now() });

/** A person's open requests, or else the last that was closed. */
export function latestRequestsOf({ db, now }: Store, asker: string): PersonRequest[] {
  const all = db.all<PersonRequest>('SELECT * FROM requests WHERE asker = ? ORDER BY changed_at DESC, id DESC', asker);
  const open = all.filter(({ status }) => status !== 'closed');
  return open.length
    ? open.slice(0, MOST_SHOWN)
    : all.slice(0, 1).filter(({ changed_at }) => now() - changed_at < RECENT_MS);
}

/** Those that have waited too long for their owner, each returned once for each wait. */
export function takeOverdueRequests({ db, now, timeZone }: Store & Pick<Bot, 'timeZone'>): PersonRequest[] {
  const days = WORKING_DAYS_BEFORE_REMINDER;
  return db
    .all<PersonRequest>("SELECT * FROM requests WHERE status = 'waiting' AND NOT reminded")
    .filter(({ changed_at }) => workingDaysSince(changed_at, now(), days, timeZone) === days)
    .map((request) => save(db, { ...request, reminded: 1 }));
}

export function eraseRequest(db: Database, id: number): void {
  db.run('DELETE FROM request_messages WHERE request_id = ?', id);
  db.run('DELETE FROM requests WHERE id = ?', id);
}

export function eraseRequestsOn(db: Database, runId: string): void {
  for (const id of db.column<number>('SELECT id FROM requests WHERE run_id = ?', runId)) eraseRequest(db, id);
}

/** Those that they made. Those that they claimed are anyone's again. */
export function eraseRequestsOf(db: Database, person: string): void {
  for (const id of db.column<number>('SELECT id FROM requests WHERE asker = ?', person)) eraseRequest(db, id);
  db.run('UPDATE requests SET claimed_by = NULL WHERE claimed_by = ?', person);
}

export const eraseRequestsBefore = (db: Database, cutoff: number): Generator<void> =>
  stepsOver(db.column<number>('SELECT id FROM requests WHERE changed_at < ?', cutoff), (id) => eraseRequest(db, id));

export const wordsSentBy = (db: Database, asker: string): string[] =>
  db.column(
    `SELECT text FROM requests JOIN request_messages ON request_id = requests.id
     WHERE asker = ? AND from_asker ORDER BY request_messages.id DESC`,
    asker,
  );
