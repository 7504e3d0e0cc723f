// npm run bench:replies -- [LABELLED.jsonl...]

import { share } from '../src/support/lists.ts';
import { percent } from '../src/support/text.ts';
import { kindOfReply } from '../src/understanding/rules/replies.ts';
import { cuesIn } from '../src/understanding/rules/reply-cues.ts';
import { readReplies } from './labelled-replies.ts';
import { printTable } from './tools.ts';

const given = process.argv.slice(2);
const rows = (given.length ? given : ['bench/data/replies-dev.jsonl', 'bench/data/replies-held-out.jsonl']).map(
  (file) => {
    const replies = readReplies(file).map((reply) => ({ label: reply.label, kind: kindOfReply(cuesIn(reply)) }));
    const agreed = (items: typeof replies) =>
      percent(
        share(items, ({ kind, label }) => kind === label),
        1,
      );
    const corrections = (by: 'kind' | 'label') => replies.filter((item) => item[by] === 'correction');
    return [file, replies.length, agreed(corrections('kind')), agreed(corrections('label')), agreed(replies)];
  },
);
printTable('Finding corrections without a key', ['Replies', 'Count', 'Precision', 'Recall', 'All three kinds'], rows);
