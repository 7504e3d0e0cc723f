import * as z from 'zod';
import type { Exchange } from '../../conversations/threads.ts';
import { noteRule, noteToldAlso, peopleTold, rulesToldBy, settleTold } from '../../conversations/told.ts';
import type { Viewer } from '../../conversations/visibility.ts';
import { mayView, reviewerIn } from '../../conversations/visibility.ts';
import { isApprovedId } from '../../policies/approved/answers.ts';
import { spellRule } from '../../policies/rules.ts';
import type { Access, Passage, Rule } from '../../policies/types.ts';
import { ruleSchema } from '../../policies/types.ts';
import type { Audiences } from '../../runs/run.ts';
import { audiencesNow } from '../../runs/runs.ts';
import type { Database } from '../../store/database.ts';
import { fingerprint } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import { count } from '../../support/text.ts';
import { audit } from '../audit.ts';
import { Refusal } from '../errors.ts';
import type { ReviewContext, Reviewer } from '../types.ts';

const names = z.array(z.string());

const termsSchema = z.object({
  /** The bot gave a wrong answer, or a right one that no longer holds. */
  cause: z.enum(['wrong', 'changed']),
  ruleIds: z.array(z.int()),
  scope: z.object({ countries: names, workerTypes: names }),
  /** The policies' words, and never an asker's or an answer's: those may be private. */
  before: names,
  /** Absent when nothing has taken its place. */
  after: z
    .object({
      rule: ruleSchema,
      passage: z.string(),
      url: z.string().optional(),
      approvedOn: z.string().optional(),
      expires: z.string().optional(),
    })
    .optional(),
  documents: names,
});

export type RecallTerms = z.output<typeof termsSchema>;

/** An offer to tell the people who were told something that does not hold. Reviewers see only how many they are. */
export interface Recall extends RecallTerms {
  id: number;
  people: number;
  openedAt: number;
  /** Changes with the message, so that what is sent is what the reviewer saw. */
  mark: string;
}

/** One person to tell. Their run says where. */
export interface Recipient {
  recallId: number;
  asker: string;
  runId: string;
  before: string[];
}

interface Row {
  id: number;
  content: string;
  people: number;
  opened_at: number;
}

const storedTerms = jsonOf(termsSchema);

const fromRow = ({ id, content, people, opened_at }: Row): Recall => ({
  ...storedTerms.parse(content),
  id,
  people,
  openedAt: opened_at,
  mark: fingerprint(content),
});

export function recallById(db: Database, id: number): Recall | undefined {
  const row = db.get<Row>('SELECT * FROM recalls WHERE id = ?', id);
  return row && fromRow(row);
}

export function openRecall(db: Database, key: string): Recall | undefined {
  const row = db.get<Row>('SELECT * FROM recalls WHERE key = ?', key);
  return row && fromRow(row);
}

export const openRecallKeys = (db: Database): string[] => db.column('SELECT key FROM recalls WHERE key IS NOT NULL');

export function withdrawRecall(db: Database, key: string): void {
  db.run('DELETE FROM recalls WHERE key = ?', key);
}

/** Opens the offer under this key, or brings it up to date. With nobody to tell, there is none. */
export function offerRecall({ db, now }: Pick<ReviewContext, 'db' | 'now'>, key: string, terms: RecallTerms): void {
  const people = peopleTold(db, terms, terms.after?.rule).length;
  if (!people) {
    withdrawRecall(db, key);
    return;
  }
  db.run(
    `INSERT INTO recalls (key, content, people, opened_at) VALUES (@key, @content, @people, @at)
     ON CONFLICT DO UPDATE SET content = @content, people = @people`,
    { key, content: JSON.stringify(termsSchema.parse(terms)), people, at: now() },
  );
}

export const audiencesOfRecall = (db: Database, { documents }: RecallTerms): Audiences =>
  audiencesNow(db, [], documents);

/** Those that wait for a reviewer, the widest first. */
export const recallsFor = (db: Database, viewer: Viewer): Recall[] =>
  db
    .all<Row>('SELECT * FROM recalls WHERE key IS NOT NULL ORDER BY people DESC, id')
    .map(fromRow)
    .filter((recall) => mayView(viewer, { audiences: audiencesOfRecall(db, recall) }));

/** With the count as it is now. */
export function recallFor(db: Database, id: number, viewer: Viewer): Recall {
  const recall = recallsFor(db, viewer).find((open) => open.id === id);
  if (!recall) throw new Refusal('This has been dealt with, or is about a document that you cannot read.');
  return { ...recall, people: peopleTold(db, recall, recall.after?.rule).length };
}

function close(context: ReviewContext, recall: Recall): void {
  settleTold(context.db, recall);
  context.db.run('UPDATE recalls SET key = NULL, people = ? WHERE id = ?', recall.people, recall.id);
}

/** `tell` queues one person's message, in the transaction that closes the offer. */
export function sendRecall(
  context: ReviewContext,
  seen: Pick<Recall, 'id' | 'mark'>,
  reviewer: Reviewer,
  tell: (recipient: Recipient) => void,
): number {
  const { db } = context;
  return db.writeDurably(() => {
    const recall = recallFor(db, seen.id, reviewer.viewer);
    if (recall.mark !== seen.mark)
      throw new Refusal('The rule has changed again since you opened this. Open it afresh.');
    for (const { asker, runId } of peopleTold(db, recall, recall.after?.rule)) {
      const before = rulesToldBy(db, runId, recall.ruleIds).map(spellRule).filter(Boolean);
      tell({ recallId: recall.id, asker, runId, before });
    }
    close(context, recall);
    audit(context, reviewer.id, 'recall_sent', count(recall.people, 'person', 'people'));
    return recall.people;
  });
}

export function dismissRecall(context: ReviewContext, id: number, reviewer: Reviewer): void {
  context.db.writeDurably(() => {
    const recall = recallFor(context.db, id, reviewer.viewer);
    close(context, recall);
    audit(context, reviewer.id, 'recall_dismissed', count(recall.people, 'person', 'people'));
  });
}

/** From now on this run counts as having given the new rule, so that its asker hears if that changes too. */
export function noteRetold(db: Database, runId: string, { after }: Pick<RecallTerms, 'after'>): void {
  if (after?.rule.doc) noteToldAlso(db, noteRule(db, after.rule, after.passage), [runId]);
}

/**
 * Where one person is told, by what they may read today: where they asked, or in their DM if a channel may no longer
 * hear it. Undefined for someone who is not to be told.
 */
export function placeToTell(db: Database, recall: Recall, exchange: Exchange, access: Access) {
  const audiences = audiencesOfRecall(db, recall);
  const isOwnDocument = (id: string) => !access.onlyDocuments || access.onlyDocuments.includes(id) || isApprovedId(id);
  if (!mayView(reviewerIn(access.audiences), { audiences }) || !recall.documents.every(isOwnDocument)) return undefined;
  const isDm = exchange.channel.startsWith('D');
  return isDm || !audiences.length
    ? { channel: exchange.channel, thread: exchange.thread ?? undefined, isDm, audiences }
    : { channel: exchange.asker, isDm: true, audiences };
}

export const afterOf = (passage: Passage, rule: Rule): RecallTerms['after'] => ({
  rule,
  passage: passage.text,
  url: passage.document.url,
  approvedOn: passage.document.approved?.on,
  expires: passage.document.expires,
});
