import { createRequire } from 'node:module';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { InputError, messageOf } from '../support/errors.ts';

/** An install can succeed without better-sqlite3's binary, and a change of Node leaves one that cannot be loaded. */
export function requireSqliteBinary(): void {
  try {
    new Sqlite(':memory:').close();
  } catch (error) {
    const fault = messageOf(error).startsWith('Could not locate the bindings file')
      ? 'is missing: npm did not run its install script'
      : `was not built for this Node (${process.version}) or this machine`;
    // Only the package.json beside the node_modules that holds it can allow the script.
    const installedIn = join(createRequire(import.meta.url).resolve('better-sqlite3/package.json'), '../../..');
    throw new InputError(
      [
        `The binary of better-sqlite3 ${fault}. To build it, run:`,
        `  cd "${installedIn}"`,
        '  npm pkg set allowScripts.better-sqlite3=true --json',
        '  npm rebuild better-sqlite3 --ignore-scripts=false',
      ].join('\n'),
    );
  }
}
