import { basename, dirname, join } from 'node:path';
import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { messageOf } from '../../support/errors.ts';
import { readTextFile } from '../../support/text.ts';
import { BadMetadata, FOR_FOLDER, fieldsOf, parseYaml } from '../indexing/metadata.ts';
import { foldersOf, withoutExtension } from '../paths.ts';
import type { Folder } from './folder-scan.ts';
import type { Descriptions } from './source.ts';

const entryList = z
  .array(z.looseObject({ file: z.string().optional(), path: z.string().optional() }))
  .transform((entries) =>
    entries.map(({ file, path, ...fields }) => [file ?? path ?? String(fields.id), fields] as const),
  );
const entryMap = z
  .record(z.string(), z.union([z.record(z.string(), z.unknown()), z.literal('')]))
  .transform(Object.entries);
const entries = z.union([entryList, entryMap]);
const catalogSchema = z.union([
  z.strictObject({ documents: entryList }).transform(({ documents }) => documents),
  z
    .strictObject({ documents: entryMap })
    .refine(({ documents }) => documents.length > 0)
    .transform(({ documents }) => documents),
  entries,
  z.null().transform(() => []),
]);

const normalise = (path: string) =>
  path
    .trim()
    .normalize()
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/^\.?\/|\/$/g, '');

/** The names that an entry can use for a file, most general first: its folders, then the file itself. */
function namesOf(path: string): string[] {
  const name = normalise(path);
  return [...foldersOf(name), withoutExtension(name), name];
}

/** Metadata for files that cannot carry front matter. An entry names a file or a whole folder. */
function readCatalog(dir: string, file: string, paths: string[]): Descriptions {
  const parsed = catalogSchema.safeParse(parseYaml(readTextFile(join(dir, file)), file));
  if (!parsed.success) throw new BadMetadata(`${file} should map each file's path to its "key: value" lines`);
  const byName = new Map<string, unknown[]>();
  for (const [name, fields] of parsed.data)
    byName.set(normalise(name), [...(byName.get(normalise(name)) ?? []), fields || {}]);
  const known = new Set(paths.flatMap(namesOf));
  const strays = [...byName.keys()].filter((name) => !known.has(name));
  const restrictedStrays = strays.filter((name) => /"aud\w+":/i.test(JSON.stringify(byName.get(name))));

  return {
    strays: strays.map((path) => ({ path, reason: 'it has an entry in the catalogue, but no such file exists' })),
    layersFor(path) {
      const names = namesOf(path);
      const folders = foldersOf(normalise(path));
      const layers = names.flatMap((name) =>
        (byName.get(name) ?? []).map((entry) => ({
          ...fieldsOf(entry, `its entry in ${file}`),
          ...(folders.includes(name) && { [FOR_FOLDER]: true }),
        })),
      );
      // A restricted file that was moved or renamed must not become open to everyone.
      const stem = (name: string) => withoutExtension(basename(name));
      const isNear = (a: string, b: string) => a.includes(b) || distance(a, b) <= 2;
      const couldBeFolder = (stray: string) =>
        stray === withoutExtension(stray) && path.includes('/') && !layers.length;
      const lost = restrictedStrays.find(
        (stray) => couldBeFolder(stray) || names.some((name) => isNear(stem(name), stem(stray))),
      );
      if (lost && !layers.some((fields) => 'audience' in fields)) {
        throw new BadMetadata(`${file} restricts "${lost}", which does not exist and may mean this file`);
      }
      return layers;
    },
  };
}

const NO_CATALOG: Descriptions = { strays: [], layersFor: () => [] };

const refuseAll = (why: string): Descriptions => ({
  strays: [],
  layersFor() {
    throw new BadMetadata(why);
  },
});

/** What the folder's catalogue says. A file that an unread catalogue might restrict is refused. */
export function describeFolder(dir: string, { catalogs, files }: Folder): Descriptions {
  const [catalog, second] = catalogs.filter(({ path }) => !path.includes('/'));
  if (second) return refuseAll(`there is both a ${catalog?.path} and a ${second.path}. Merge them`);
  const paths = files.map(({ path }) => path);
  let descriptions: Descriptions;
  try {
    descriptions = catalog ? readCatalog(dir, catalog.path, paths) : NO_CATALOG;
  } catch (error) {
    return refuseAll(messageOf(error));
  }
  return {
    strays: descriptions.strays,
    layersFor(path) {
      const nested = catalogs.find((other) => other !== catalog && path.startsWith(`${dirname(other.path)}/`));
      if (!nested) return descriptions.layersFor(path);
      throw new BadMetadata(
        `${nested.path} is not read. Move its entries to catalog.yml at the top of the policy folder`,
      );
    },
  };
}
