import * as z from 'zod';
import { readJsonLines } from '../src/evals/cases/formats.ts';

const labelled = z.object({
  question: z.string(),
  answer: z.string(),
  reply: z.string(),
  from: z.string(),
  label: z.string(),
});

export const readReplies = (path: string) =>
  readJsonLines(path).map(({ fields }) => {
    const item = labelled.parse(fields);
    return { ...item, fromAsker: item.from === 'asker', mentionsColleague: item.reply.includes('<@') };
  });
