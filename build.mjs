// Loading a few files instead of two hundred halves the start-up time of every command.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundled = ['zod'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { main: 'src/cli/main.ts', worker: 'src/policies/indexing/worker.ts' },
  // As deep as the folders of src/, so that both find the package's files in the same way.
  outdir: 'dist/bin',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.12',
  packages: 'external',
  alias: Object.fromEntries(bundled.map((name) => [name, fileURLToPath(import.meta.resolve(name))])),
});
