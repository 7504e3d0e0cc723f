import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { InputError, messageOf } from '../../support/errors.ts';
import { isDocument } from '../readers/read.ts';
import type { SkippedFile } from '../types.ts';
import type { Entry } from './source.ts';

/** Paths are relative to the policy folder. */
export interface Folder {
  files: Entry[];
  catalogs: Entry[];
  skipped: SkippedFile[];
}

const IGNORED = /^(\.|~\$|__MACOSX$|node_modules$)/;
const CATALOG = /^catalog(ue)?\.ya?ml$/i;
const OTHER_DOCUMENT_FORMAT = /\.(doc|odt|rtf|pages|pptx?|xlsx?|ods|csv|gdoc|zip)$/i;

const fileAt = (path: string, { size, mtimeMs, ctimeMs }: Stats): Entry => ({
  path,
  size,
  changedAt: ctimeMs,
  stamp: `${size}:${mtimeMs}:${ctimeMs}`,
});

/** Yields after each entry, so that a caller can let other work in. */
function* walk(dir: string, folder: Folder, prefix = '', ancestors: string[] = []): Generator<void> {
  if (!prefix && !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`There is no policy folder at ${dir}. Run "policybot init", or name one with --policies.`);
  }
  const real = realpathSync.native(`${dir}/${prefix}`);
  if (ancestors.includes(real)) return;
  for (const name of readdirSync(real).sort()) {
    if (IGNORED.test(name)) continue;
    const path = prefix + name;
    try {
      const stats = statSync(`${real}/${name}`);
      if (stats.isDirectory()) yield* walk(dir, folder, `${path}/`, [...ancestors, real]);
      else if (CATALOG.test(name)) folder.catalogs.push(fileAt(path, stats));
      else if (isDocument(name) && stats.isFile()) folder.files.push(fileAt(path, stats));
      else if (OTHER_DOCUMENT_FORMAT.test(name)) {
        folder.skipped.push({
          path,
          reason: 'this format is not read. Save it as Word (.docx), PDF, HTML or Markdown',
        });
      }
    } catch (error) {
      // A catalogue that cannot be opened, such as a link whose target has moved, is not the same as none.
      if (CATALOG.test(name)) folder.catalogs.push({ path, size: 0, changedAt: 0, stamp: 'unreadable' });
      folder.skipped.push({ path, reason: `it cannot be opened: ${messageOf(error)}` });
    }
    yield;
  }
}

/** Pauses every few files, so that a serving bot keeps acknowledging Slack. */
export async function scanFolder(dir: string): Promise<Folder> {
  const folder: Folder = { files: [], catalogs: [], skipped: [] };
  let seen = 0;
  for (const _ of walk(dir, folder)) if (++seen % 50 === 0) await setImmediate();
  return folder;
}
