import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as z from 'zod';
import { fingerprint } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import { once } from '../../support/lists.ts';
import { packagePath, readPackageFile } from '../../support/package.ts';

/** Written by build.mjs: a hash of the indexer's code, and the libraries that it imports. */
const indexerFile = jsonOf(z.object({ code: z.string(), libraries: z.array(z.string()) }));

const manifestFile = jsonOf(
  z.object({ version: z.string(), dependencies: z.record(z.string(), z.string()).default({}) }),
);

/** Looks where Node would. `require.resolve` cannot, since many libraries don't export their package.json. */
function manifestPath(library: string, importer: string): string | undefined {
  const folders = createRequire(importer).resolve.paths(library) ?? [];
  const path = folders.map((folder) => join(folder, library, 'package.json')).find(existsSync);
  return path && realpathSync.native(path);
}

/** These libraries and all that they depend on. Installing picks the versions, so the build cannot know them. */
function installedVersions(libraries: string[]): string[] {
  const versions = new Map<string, string>();
  const visit = (library: string, importer: string) => {
    const path = manifestPath(library, importer);
    if (!path || versions.has(path)) return;
    const { version, dependencies } = manifestFile.parse(readFileSync(path, 'utf8'));
    versions.set(path, `${library}@${version}`);
    for (const dependency of Object.keys(dependencies)) visit(dependency, path);
  };
  for (const library of libraries) visit(library, packagePath('package.json'));
  return [...versions.values()];
}

/** Of the files as they are now. Changes whenever the same documents might be indexed differently. */
export function installedIndexerVersion(): string {
  const { code, libraries } = indexerFile.parse(readPackageFile('dist/indexer.json'));
  return fingerprint([code, ...installedVersions(libraries)].join());
}

/** Of the files that this process started from. */
export const indexerVersion = once(installedIndexerVersion);
