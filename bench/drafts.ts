import PQueue from 'p-queue';
import * as z from 'zod';
import { checkByCode } from '../src/agent/checks/answer.ts';
import { readAgain } from '../src/agent/checks/second-read.ts';
import type { Evidence } from '../src/agent/citations.ts';
import { openInquiry } from '../src/agent/inquiry.ts';
import { print } from '../src/cli/output/terminal.ts';
import { readMessage } from '../src/conversations/answer.ts';
import type { Bot } from '../src/conversations/bot.ts';
import { readJsonLines } from '../src/evals/cases/formats.ts';
import { excerptsOf, rowLabel } from '../src/policies/sentences.ts';
import type { Shelf } from '../src/policies/shelf.ts';
import { groupBy, sum } from '../src/support/lists.ts';
import { dollars } from '../src/support/text.ts';
import { askOf } from './questions.ts';
import { printTable } from './tools.ts';

const labelled = z.object({
  id: z.string(),
  q: z.string(),
  country: z.string(),
  worker_type: z.string(),
  label: z.enum(['right', 'wrong']),
  text: z.string(),
  /** `words` are in the sentence or row, or are a row's label. */
  cites: z.array(z.object({ doc: z.string(), words: z.string() })),
});

type Draft = z.output<typeof labelled>;

function evidenceFor(shelf: Shelf, { id, cites }: Draft): Evidence[] {
  const found = cites.map(({ doc, words }) => {
    const all = shelf
      .read(doc)
      .flatMap((passage) => excerptsOf(passage.text).map((excerpt, index) => ({ passage, excerpt, index })));
    const cited =
      all.find(({ excerpt }) => rowLabel(excerpt).trim() === words) ??
      all.find(({ excerpt }) => excerpt.text.includes(words));
    if (!cited) throw new Error(`${id} cites "${words}", which ${doc} does not have.`);
    return cited;
  });
  return [...groupBy(found, ({ passage }) => passage.id).values()].flatMap((some) =>
    some
      .slice(0, 1)
      .map(({ passage }) => ({ passage, excerpts: some.map(({ index }) => index).sort((a, b) => a - b) })),
  );
}

async function check(bot: Bot, label: Draft) {
  const profile = { country: label.country || undefined, workerType: label.worker_type || undefined };
  const { reading, shelf, trace } = await readMessage(bot, { ...askOf(label.q), profile }, { mayUseModel: false });
  const task = { question: label.q, history: [], profile, inChannel: false, shelf };
  const inquiry = openInquiry(task, reading, bot.config, trace);
  inquiry.retrieval.firstSearch();
  const draft = { text: label.text, evidence: evidenceFor(shelf, label), inventedSources: [] };
  const findings = checkByCode(inquiry, draft);
  const read = bot.config.claude && !findings.problems.length ? await readAgain(inquiry, draft, findings) : undefined;
  const byRead = typeof read === 'object' ? read.problems : [];
  return { label, byCode: findings.problems, byRead, failed: typeof read === 'string', cost: trace.totals.cost };
}

/** Puts labelled drafts through the code's checks and, with a key, the second read. */
export async function measureDrafts(bot: Bot, file: string): Promise<void> {
  const drafts = readJsonLines(file).map(({ fields }) => labelled.parse(fields));
  const results = await new PQueue({ concurrency: 4 }).addAll(drafts.map((draft) => () => check(bot, draft)));
  const rows = [...groupBy(results, ({ label }) => label.label)].map(([label, some]) => {
    const stopped = (by: 'byCode' | 'byRead') => some.filter((result) => result[by].length).length;
    const failed = some.filter((result) => result.failed).length;
    return [label, some.length, stopped('byCode'), bot.config.claude ? stopped('byRead') : 'not run', failed];
  });
  printTable('Checking drafts', ['Label', 'Drafts', 'Stopped by code', 'Then by the second read', 'Unread'], rows);
  print(`\nAll cost ${dollars(sum(results.map(({ cost }) => cost)))}.`);
  for (const { label, byCode, byRead } of results.filter(({ label }) => label.label === 'right'))
    for (const problem of [...byCode, ...byRead].slice(0, 1)) print(`Right, and stopped: ${label.id} ${problem}`);
}
