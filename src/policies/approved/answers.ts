import * as z from 'zod';
import type { Database } from '../../store/database.ts';
import { newId } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import { ruleSchema } from '../types.ts';

const names = z.array(z.string());

/** What is published. An empty list means no limit, as for a document. */
export const answerTextSchema = z.object({
  id: z.string().refine((id) => isApprovedId(id), 'is not the id of an approved answer'),
  question: z.string().min(1),
  /** Other ways to ask it, which help search. */
  wordings: names,
  answer: z.string().min(1),
  countries: names,
  workerTypes: names,
  audience: names,
  /** Its last day. */
  expires: z.iso.date().optional(),
  replaces: z.array(ruleSchema),
});

export const publishedAnswerSchema = answerTextSchema.extend({
  approvedOn: z.iso.date(),
  /** A document has new words on its question, which no reviewer has looked at yet. */
  isContested: z.boolean().optional(),
});

const approvedAnswerSchema = publishedAnswerSchema.extend({
  retired: z.boolean(),
  /** When someone last said that it holds. */
  confirmedAt: z.number(),
  caseId: z.string(),
  /** Whether a document says the same. `newly` is since it was last confirmed. */
  inDocuments: z.enum(['no', 'newly', 'yes']),
  isOwnerAsked: z.boolean(),
  /** The ids of the documents' rules on its question, when it was last confirmed. */
  knownRules: names,
});

export type AnswerText = z.output<typeof answerTextSchema>;
export type PublishedAnswer = z.output<typeof publishedAnswerSchema>;
export type ApprovedAnswer = z.output<typeof approvedAnswerSchema>;

const storedAnswer = jsonOf(approvedAnswerSchema);

export const isApprovedId = (id: string): boolean => /^answer-[\da-f]{8}$/.test(id);

export const newAnswerId = (): string => `answer-${newId().slice(-8)}`;

/** Retired ones too, the latest first. */
export const approvedAnswers = (db: Database): ApprovedAnswer[] =>
  db
    .column("SELECT content FROM approved_answers ORDER BY content ->> 'confirmedAt' DESC, id")
    .map((row) => storedAnswer.parse(row));

export const approvedAnswer = (db: Database, id: string): ApprovedAnswer | undefined =>
  storedAnswer.optional().parse(db.value('SELECT content FROM approved_answers WHERE id = ?', id));

export function saveApprovedAnswer(db: Database, answer: ApprovedAnswer): void {
  db.run('INSERT OR REPLACE INTO approved_answers (id, content) VALUES (?, ?)', answer.id, JSON.stringify(answer));
}
