import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openDatabase } from '../../src/store/open.ts';
import { groupBy } from '../../src/support/lists.ts';
import { packagePath } from '../../src/support/package.ts';
import { seeded } from '../random.ts';
import { cites, drops, fails, startClaude } from '../servers/claude/index.ts';
import { type Fault, type Message, startSlack } from '../servers/slack/index.ts';

const FAULTS: Fault[] = [
  { status: 429, retryAfter: 0 },
  { status: 500 },
  { status: 500, after: true },
  { drop: 'before' },
  { drop: 'after' },
];

/** Questions, votes and corrections against a real `serve` process, while Slack and Claude misbehave and it is killed. */
export async function faultRun({
  dir,
  events,
  kills,
  seed,
}: {
  dir: string;
  events: number;
  kills: number;
  seed: number;
}) {
  const random = seeded(seed);
  // People draw from their own numbers, so what they do does not hang on how many calls the bot has made by then.
  const script = seeded(seed + 1);
  const pick = <Item>(items: Item[], from = random) => items[Math.floor(from() * items.length)]!;
  const slack = await startSlack({ autoRetry: true, record: false, rateLimits: false });
  const claude = await startClaude(
    (request) => {
      if (request.model.includes('haiku')) return fails(529);
      return random() < 0.1
        ? pick([fails(429, { retryAfter: 0.05 }), fails(500), drops()])
        : cites(request, [{ text: 'Yes.', quote: 'carry over' }]);
    },
    { latencyMs: 30, record: false },
  );
  const people = Array.from({ length: 40 }, (_, index) => slack.addPerson({ name: `p${index}` }));
  const channels = Array.from({ length: 10 }, (_, index) => slack.addChannel({ name: `c${index}`, members: people }));
  writeFileSync(join(dir, 'policybot.yml'), 'limits: { questions_per_hour: 100000, daily_usd: 100000 }');
  const env = { ...slack.variables(), ANTHROPIC_API_KEY: claude.apiKey, ANTHROPIC_BASE_URL: claude.url };

  let bot: ChildProcess | undefined;
  const kill = async () => bot?.kill('SIGKILL') && (await once(bot, 'exit'));
  async function restart() {
    await kill();
    await slack.until(() => !slack.connected);
    bot = spawn(process.execPath, [packagePath('dist/bin/main.js'), 'serve', '--policies', packagePath('policies')], {
      cwd: dir,
      env,
      stdio: 'ignore',
    });
    await slack.until(() => slack.connected, 30_000);
  }

  const questions: Promise<Message>[] = [];
  const feedback = new Map<string, Promise<unknown>>();
  async function act(number: number): Promise<void> {
    const person = pick(people, script);
    if (questions.length && script() < 0.3) {
      // On a busy machine, the first answer can take longer than the time between two kills.
      await slack.until(() => slack.botMessages().length, 60_000);
      const answer = pick(slack.botMessages(), script);
      const kind = script() < 0.5 ? 'vote' : 'correction';
      const key = `${kind} ${person.id} ${answer.ts}`;
      const give = () =>
        kind === 'vote'
          ? person.react(answer, '-1')
          : person.say(answer.channel, "that's wrong and outdated", { thread: answer });
      if (!feedback.has(key)) feedback.set(key, give());
      return;
    }
    const redelivered = script() < 0.3;
    const asked = person.mention(pick(channels, script), `Can I carry over leave, case ${number}?`);
    questions.push(
      asked.then(async (message) => (redelivered ? slack.redeliver(message).then(() => message) : message)),
    );
  }

  const db = openDatabase(join(dir, 'data'));
  // The bot cannot tell our kills from crashes, and sets aside a message that is in hand at the fourth.
  const isOnLastLife = () => db.value('SELECT 1 FROM inbox WHERE job IS NOT NULL AND crashes >= 3');

  try {
    await restart();
    slack.faults = (method) => (method !== 'apps.connections.open' && random() < 0.1 ? pick(FAULTS) : undefined);
    for (let number = 1; number <= events; number++) {
      await act(number);
      await setTimeout(script() * 30);
      if (number % Math.floor(events / kills)) continue;
      await slack.until(() => !isOnLastLife(), 120_000);
      await restart();
    }
    const asked = await Promise.all(questions);
    await Promise.all(feedback.values());
    const waiting =
      'SELECT (SELECT count(*) FROM inbox WHERE job IS NOT NULL) + (SELECT count(*) FROM outbox WHERE post IS NOT NULL)';
    await slack.until(() => db.value(waiting) === 0, 120_000);
    const answers = groupBy(slack.botMessages(), ({ thread_ts }) => thread_ts);
    const counts = asked.map(({ ts }) => answers.get(ts)?.length ?? 0);
    return {
      questions: asked.length,
      unanswered: counts.filter((count) => count === 0).length,
      answeredTwice: counts.filter((count) => count > 1).length,
      signals: feedback.size,
      signalsLost: feedback.size - db.value<number>('SELECT count(*) FROM signals')!,
    };
  } finally {
    db.close();
    await kill();
    await Promise.all([slack.close(), claude.close()]);
  }
}
