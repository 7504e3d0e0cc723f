import * as z from 'zod';
import { gracePeriodsSchema } from './changes.ts';
import { indexLocationSchema } from './index-file.ts';

/** A file as it was when the indexer began to read it. */
export const suspectSchema = z.object({ path: z.string(), stamp: z.string(), size: z.number() });

/** What the indexing process is told. */
export const workerJobSchema = z.object({
  location: indexLocationSchema,
  grace: gracePeriodsSchema,
  /** Files that crashed or hung an earlier try. */
  setAside: z.array(suspectSchema),
});

export type Suspect = z.output<typeof suspectSchema>;
export type WorkerJob = z.output<typeof workerJobSchema>;
