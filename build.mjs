// Loading a few files instead of two hundred halves the start-up time of every command.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundled = ['zod'];
const worker = 'src/policies/indexing/worker.ts';
const common = { bundle: true, format: 'esm', platform: 'node', target: 'node20.19', packages: 'external' };

rmSync('dist', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: { main: 'src/cli/main.ts', worker, keeper: 'src/store/keeper-thread.ts' },
  // As deep as the folders of src/, so that both find the package's files in the same way.
  outdir: 'dist/bin',
  splitting: true,
  alias: Object.fromEntries(bundled.map((name) => [name, fileURLToPath(import.meta.resolve(name))])),
});
writeFileSync('dist/indexer.json', JSON.stringify(await describeIndexer()));

/** What decides an index's content. Bundling leaves out comments, types and the code that indexing never calls. */
async function describeIndexer() {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: [worker],
    // Storage decides nothing about what is stored, and it changes with every migration.
    external: ['./src/store/*'],
    minifyWhitespace: true,
    tsconfigRaw: {},
    metafile: true,
    write: false,
  });
  // Metadata names countries in the gazetteer's words.
  const code = createHash('sha256').update(outputFiles[0].contents).update(readFileSync('assets/places.txt'));
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports);
  const packages = imports.map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  const libraries = packages.filter((name) => !/^(\.|node:|better-sqlite3$)/.test(name));
  return { code: code.digest('hex'), libraries: [...new Set(libraries)].sort() };
}
