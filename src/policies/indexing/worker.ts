import { constants, setPriority } from 'node:os';
import { type IndexLocation, openIndex } from './index-file.ts';
import { type GracePeriods, refreshIndex } from './refresh.ts';

// Answering comes first.
setPriority(constants.priority.PRIORITY_LOW);

const { location, grace }: { location: IndexLocation; grace: GracePeriods } = JSON.parse(process.argv[2] ?? '');
const index = openIndex(location);
await refreshIndex(index, location.policiesDir, grace);
index.close();
