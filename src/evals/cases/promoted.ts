import * as z from 'zod';
import { audiencesSchema } from '../../runs/run.ts';
import type { Database } from '../../store/database.ts';
import { jsonOf } from '../../support/json.ts';
import { caseShape, storedCaseSchema } from './schema.ts';

export const originSchema = z.object({
  /** The runs whose wording the case still shares. Erasing one of them erases the case. */
  wordedLike: z.array(z.string()),
  /** One of those was private, so the case never leaves the database. */
  privateWording: z.boolean(),
  erased: z.boolean().optional(),
});
export type Origin = z.output<typeof originSchema>;

const caseRow = z.object({
  case: jsonOf(storedCaseSchema),
  /** Goes up with each change, so that an edit made on an old copy is refused. */
  version: z.int(),
  retired: z.int().transform(Boolean),
  audiences: jsonOf(audiencesSchema),
  origin: jsonOf(originSchema),
  createdAt: z.number(),
});
export type PromotedCase = z.output<typeof caseRow>;

export function promotedCases(db: Database): PromotedCase[] {
  const rows = db.all(
    `SELECT content AS "case", version, retired, audiences, origin, created_at AS createdAt
     FROM cases ORDER BY created_at, id`,
  );
  return rows.map((row) => caseRow.parse(row));
}

export function savePromotedCase(db: Database, entry: PromotedCase): void {
  db.run(
    `INSERT OR REPLACE INTO cases (id, content, version, retired, audiences, origin, created_at)
     VALUES (?, ?, ?, ?, ?, ?, ?)`,
    entry.case.id,
    JSON.stringify(entry.case),
    entry.version,
    Number(entry.retired),
    JSON.stringify(entry.audiences),
    JSON.stringify(entry.origin),
    entry.createdAt,
  );
}

/** The id stays behind, retired, so that an exported copy of the case cannot bring it back. */
export function erasePromotedCase(db: Database, entry: PromotedCase): void {
  const origin = { wordedLike: [], privateWording: false, erased: true };
  savePromotedCase(db, { ...entry, case: caseShape.parse({ id: entry.case.id }), origin, retired: true });
}
