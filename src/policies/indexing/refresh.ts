import type { Database } from '../../store/database.ts';
import type { DocumentSource } from '../sources/source.ts';
import { AT_ONCE, findChanges, needsUpdate } from './changes.ts';

/** Brings the index in line with the sources. If one cannot be listed, throws its error once the others are done. */
export async function refreshIndex(index: Database, sources: DocumentSource[], grace = AT_ONCE): Promise<void> {
  const changes = await findChanges(index, sources);
  if (needsUpdate(changes)) {
    // Parsers load only when there is something to parse.
    const { updateIndex } = await import('./update.ts');
    await updateIndex(index, changes, grace);
  }
  if (changes.failures.length) throw changes.failures[0];
}
