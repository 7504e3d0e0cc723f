import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { jsonOf } from '../../support/json.ts';
import { packagePath } from '../../support/package.ts';
import { type Suspect, suspectSchema, type WorkerJob } from './worker-job.ts';

const MEMORY_MB = 1024;
/** For one file. A PDF of 120 pages takes a few seconds. */
const TIME_LIMIT = { ms: 30_000, msPerMegabyte: 5000 };
/** The indexer says which file it is about to read, and an empty line when it has. */
const fileInHand = jsonOf(suspectSchema);

export interface ChildOptions {
  signal?: AbortSignal;
  timeLimit?: typeof TIME_LIMIT;
}

/** Resolves to the file that the indexer crashed or hung on, if it did. */
async function runOnce(job: WorkerJob, { signal, timeLimit = TIME_LIMIT }: ChildOptions): Promise<Suspect | undefined> {
  const args = [`--max-old-space-size=${MEMORY_MB}`, packagePath('dist/bin/worker.js')];
  const child = spawn(process.execPath, args, {
    signal,
    killSignal: 'SIGKILL',
    stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
  });
  child.stdin?.on('error', () => {}).end(JSON.stringify(job));

  let inHand: Suspect | undefined;
  let timer: NodeJS.Timeout | undefined;
  let complaint = '';
  child.stderr?.on('data', (chunk) => {
    complaint = (complaint + chunk).slice(-2000);
  });
  createInterface({ input: child.stdio[3] as NodeJS.ReadableStream }).on('line', (line) => {
    clearTimeout(timer);
    inHand = fileInHand.safeParse(line).data;
    if (inHand)
      timer = setTimeout(() => child.kill('SIGKILL'), timeLimit.ms + (timeLimit.msPerMegabyte * inHand.size) / 2 ** 20);
  });
  const [code, killedBy] = await once(child, 'close').finally(() => clearTimeout(timer));
  if (code === 0) return undefined;
  // Ctrl-C and a shutdown reach the child too, and say nothing of the file.
  if (inHand && killedBy !== 'SIGINT' && killedBy !== 'SIGTERM') return inHand;
  throw new Error(`The indexer failed. ${complaint}`);
}

/**
 * Indexes in a process of its own, so that the parsers' time, memory and crashes stay off the caller. A file that
 * crashes or hangs that process is withheld until it changes, and the rest are indexed without it.
 */
export async function indexInChild(job: Omit<WorkerJob, 'setAside'>, options: ChildOptions = {}): Promise<void> {
  const setAside: Suspect[] = [];
  for (;;) {
    const suspect = await runOnce({ ...job, setAside }, options);
    if (!suspect) return;
    setAside.push(suspect);
  }
}
