import { parentPort, workerData } from 'node:worker_threads';
import { type IndexLocation, openIndex } from './index-file.ts';
import { type Patience, refreshIndex } from './refresh.ts';

const { location, patience }: { location: IndexLocation; patience: Patience } = workerData;
const index = openIndex(location);
await refreshIndex(index, location.policiesDir, patience);
index.close();
parentPort?.close();
