// npm run bench:replies -- [LABELLED.jsonl...]
import * as z from 'zod';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { classifyByRules } from '../src/feedback/replies.ts';
import { share } from '../src/support/lists.ts';
import { percent } from '../src/support/text.ts';
import { printTable } from './tools.ts';

const labelled = z.object({
  question: z.string(),
  answer: z.string(),
  reply: z.string(),
  from: z.string(),
  label: z.string(),
});
const files =
  process.argv.length > 2
    ? process.argv.slice(2)
    : ['dev', 'dev-2', 'held-out'].map((name) => `bench/data/replies-${name}.jsonl`);

const rows = files.map((file) => {
  const replies = readJsonLines(file).map(({ fields }) => {
    const item = labelled.parse(fields);
    return {
      ...item,
      kind: classifyByRules({
        ...item,
        fromAsker: item.from === 'asker',
        mentionsColleague: item.reply.includes('<@'),
      }),
    };
  });
  const agreed = (items: typeof replies) =>
    percent(
      share(items, ({ kind, label }) => kind === label),
      1,
    );
  if (process.env.SHOW_ERRORS)
    for (const { kind, label, reply } of replies)
      if (kind !== label) console.error(`${label} taken for ${kind}: ${reply}`);
  const corrections = (by: 'kind' | 'label') => replies.filter((item) => item[by] === 'correction');
  return [file, replies.length, agreed(corrections('kind')), agreed(corrections('label')), agreed(replies)];
});
printTable('Finding corrections without a key', ['Replies', 'Count', 'Precision', 'Recall', 'All three kinds'], rows);
