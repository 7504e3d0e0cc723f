import { constants, setPriority } from 'node:os';
import { type IndexLocation, openIndex } from './index-file.ts';
import { type Patience, refreshIndex } from './refresh.ts';

// Answering comes first.
setPriority(constants.priority.PRIORITY_LOW);

const { location, patience }: { location: IndexLocation; patience: Patience } = JSON.parse(process.argv[2] ?? '');
const index = openIndex(location);
await refreshIndex(index, location.policiesDir, patience);
index.close();
