import { answerQuestion } from '../src/conversations/answer.ts';
import { packagePath } from '../src/support/package.ts';
import { cites, fails, json, startClaude } from '../test/servers/claude/index.ts';
import { benchProject, ms, printTable, repeat } from './tools.ts';

const LATENCY_MS = 300;

/** With the expansion, three sub-questions take six calls in a row, or four when they run side by side. */
export async function designs(): Promise<void> {
  const rows = [];
  for (const serial of [false, true]) {
    const plan = json({ sub_questions: ['hotel cap', 'annual leave', 'notice period'] });
    const claude = await startClaude(
      (request) => (request.tools ? cites(request, [{ text: 'See the policy.', quote: ' ' }]) : plan),
      { latencyMs: LATENCY_MS, serial },
    );
    claude.when({ model: 'haiku' }).respondWith(() => fails(529));
    const { bot } = await benchProject(
      { policies: packagePath('policies') },
      { ANTHROPIC_API_KEY: claude.apiKey, ANTHROPIC_BASE_URL: claude.url },
    );
    const time = (agent: 'pipeline' | 'parallel') =>
      repeat(3, () =>
        answerQuestion(
          { ...bot, agent },
          { question: 'Hotels, leave and notice?', source: 'eval', access: { audiences: [] }, profile: {} },
        ),
      );
    rows.push([serial ? 'queues requests' : 'concurrent', ms(await time('pipeline')), ms(await time('parallel'))]);
    await claude.close();
  }
  printTable(
    `Three sub-questions, scripted model, ${LATENCY_MS} ms a call (7 calls in a row, or 5)`,
    ['Server', 'pipeline', 'parallel'],
    rows,
  );
}
