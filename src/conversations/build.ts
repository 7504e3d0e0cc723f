import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promptVersion, usesModel } from '../agent/agents.ts';
import type { Build } from '../runs/run.ts';
import { fingerprint } from '../support/ids.ts';
import { once } from '../support/lists.ts';
import { packagePath, VERSION } from '../support/package.ts';
import type { Bot } from './bot.ts';

/** The release, and a hash of its code and word lists: a version number alone misses local changes. */
const codeVersion = once(() => {
  const folders = ['dist/bin', 'assets'].map(packagePath);
  const hashes = folders.flatMap((folder) =>
    readdirSync(folder, 'utf8')
      .filter((name) => /\.(js|txt)$/.test(name))
      .sort()
      .map((name) => fingerprint(readFileSync(join(folder, name)))),
  );
  return `${VERSION}+${fingerprint(hashes.join()).slice(0, 7)}`;
});

export function buildOf({ agent, config, library }: Bot): Build {
  return {
    code: codeVersion(),
    agent,
    model: usesModel(agent) ? config.model : 'none',
    prompt: promptVersion(agent, config),
    policies: library.version,
    glossary: library.glossaryVersion,
  };
}
