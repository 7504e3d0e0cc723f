import { folderSource } from './folder.ts';
import type { DocumentSource } from './source.ts';

/** Every source that is indexed. The indexing process builds the list again, so this takes only plain data. */
export const documentSources = ({ policiesDir }: { policiesDir: string }): DocumentSource[] => [
  folderSource(policiesDir),
];
