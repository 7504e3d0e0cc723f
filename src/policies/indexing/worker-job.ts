import * as z from 'zod';
import { gracePeriodsSchema } from './changes.ts';
import { indexLocationSchema } from './index-file.ts';

/** What a serving bot tells its indexing process. */
export const workerJobSchema = z.object({ location: indexLocationSchema, grace: gracePeriodsSchema });

export type WorkerJob = z.output<typeof workerJobSchema>;
