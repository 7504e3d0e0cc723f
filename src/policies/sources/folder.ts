import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scanFolder } from './folder-scan.ts';
import type { DocumentSource } from './source.ts';

/** The policy folder, described by its catalogue. */
export function folderSource(dir: string): DocumentSource {
  return {
    name: 'folder',
    async list() {
      const folder = await scanFolder(dir);
      const metadata = {
        stamp: folder.catalogs.map(({ path, stamp }) => path + stamp).join(),
        changedAt: Math.max(0, ...folder.catalogs.map(({ changedAt }) => changedAt)),
        load: async () => (await import('./catalog.ts')).describeFolder(dir, folder),
      };
      return { entries: folder.files, skipped: folder.skipped, metadata };
    },
    read: async (path) => readFileSync(join(dir, path)),
  };
}
