import { constants, setPriority } from 'node:os';
import { jsonOf } from '../../support/json.ts';
import { documentSources } from '../sources/all.ts';
import { openIndex } from './index-file.ts';
import { refreshIndex } from './refresh.ts';
import { workerJobSchema } from './worker-job.ts';

// Answering comes first.
setPriority(constants.priority.PRIORITY_LOW);

const { location, grace } = jsonOf(workerJobSchema).parse(process.argv[2]);
const index = openIndex(location);
try {
  await refreshIndex(index, documentSources(location), grace);
} finally {
  index.close();
}
