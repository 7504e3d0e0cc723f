import { AT_ONCE, findChanges } from '../src/policies/indexing/changes.ts';
import { updateIndex } from '../src/policies/indexing/update.ts';
import type { DocumentSource } from '../src/policies/sources/source.ts';
import type { Database } from '../src/store/database.ts';

/** Indexes without a child process, which could not be handed a source made in a test and is slow to start. */
export async function indexHere(index: Database, sources: DocumentSource[]): Promise<void> {
  const changes = await findChanges(index, sources);
  await updateIndex(index, changes, AT_ONCE, (_, parse) => parse());
  if (changes.failures.length) throw changes.failures[0];
}
