import { writeSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { text } from 'node:stream/consumers';
import { jsonOf } from '../../support/json.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import { documentSources } from '../sources/all.ts';
import { findChanges } from './changes.ts';
import { openIndex } from './index-file.ts';
import type { Guard } from './update.ts';
import { updateIndex } from './update.ts';
import { workerJobSchema } from './worker-job.ts';

/** Answering comes first. At the lowest priority, a busy machine would make a sound file look as if it hung. */
const NICENESS = 5;
const TO_PARENT = 3;

setPriority(Math.max(getPriority(), NICENESS));
const { location, grace, setAside } = jsonOf(workerJobSchema).parse(await text(process.stdin));

/** Tells the parent which file is in hand, so that a crash or a hang can be laid at its door. */
const guard: Guard = async ({ path, stamp, size }, parse) => {
  if (setAside.some((suspect) => suspect.path === path && suspect.stamp === stamp))
    throw new UnreadableFile('reading it crashed the indexer, or took too long. Save it again, or split it');
  writeSync(TO_PARENT, `${JSON.stringify({ path, stamp, size })}\n`);
  return parse().finally(() => writeSync(TO_PARENT, '\n'));
};

const index = openIndex(location);
try {
  // The parent has listed the sources too, and reports those that cannot be listed.
  await updateIndex(index, await findChanges(index, documentSources(location)), grace, guard);
} finally {
  index.close();
}
