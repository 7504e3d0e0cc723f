import type { Database } from '../../store/database.ts';
import { fingerprint } from '../../support/ids.ts';
import { type Folder, scanFolder } from './folder.ts';

/** How long a changed file keeps its last good version. */
export interface GracePeriods {
  /** While it may still be being written. */
  settleMs: number;
  /** While it cannot be read. */
  brokenMs: number;
}

export const AT_ONCE: GracePeriods = { settleMs: 0, brokenMs: 0 };

export const folderStamp = ({ files, catalogs, skipped }: Folder): string =>
  fingerprint(JSON.stringify([[...files, ...catalogs].map(({ path, stamp }) => path + stamp), skipped]));

export const indexedStamp = (index: Database): string | undefined => index.value('SELECT stamp FROM folder');

export async function refreshIndex(index: Database, dir: string, grace = AT_ONCE): Promise<void> {
  const folder = await scanFolder(dir);
  if (folderStamp(folder) === indexedStamp(index)) return;
  // Parsers load only when there is something to parse.
  const { updateIndex } = await import('./update.ts');
  await updateIndex(index, dir, folder, grace);
}
