import type { Audiences } from '../../runs/runs.ts';
import type { Database } from '../../store/database.ts';
import { type Case, caseShape } from './schema.ts';

export interface Origin {
  /** The runs whose wording the case still shares. Erasing one of them erases the case. */
  wordedLike: string[];
  /** One of those was private, so the case never leaves the database. */
  privateWording: boolean;
  erased?: boolean;
}

export interface PromotedCase {
  case: Case;
  /** Goes up with each change, so that an edit made on an old copy is refused. */
  version: number;
  retired: boolean;
  audiences: Audiences;
  origin: Origin;
  createdAt: number;
}

interface Row {
  content: string;
  version: number;
  retired: number;
  audiences: string;
  origin: string;
  created_at: number;
}

const fromRow = (row: Row): PromotedCase => ({
  case: JSON.parse(row.content),
  version: row.version,
  retired: !!row.retired,
  audiences: JSON.parse(row.audiences),
  origin: JSON.parse(row.origin),
  createdAt: row.created_at,
});

export const promotedCases = (db: Database): PromotedCase[] =>
  db.all<Row>('SELECT * FROM cases ORDER BY created_at, id').map(fromRow);

export function savePromotedCase(
  db: Database,
  { case: item, version, retired, audiences, origin, createdAt }: PromotedCase,
): void {
  const [content, ...rest] = [item, audiences, origin].map((value) => JSON.stringify(value));
  db.run(
    'INSERT OR REPLACE INTO cases VALUES (?, ?, ?, ?, ?, ?, ?)',
    item.id,
    content,
    version,
    Number(retired),
    rest,
    createdAt,
  );
}

/** The id stays behind, retired, so that an exported copy of the case cannot bring it back. */
export function erasePromotedCase(db: Database, entry: PromotedCase): void {
  const origin = { wordedLike: [], privateWording: false, erased: true };
  savePromotedCase(db, { ...entry, case: caseShape.parse({ id: entry.case.id }), origin, retired: true });
}
