import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { packagePath } from '../src/support/package.ts';
import { startSlack } from '../test/servers/slack/index.ts';
import { handbook, questionAt } from './corpus.ts';
import { MAIN, scratch } from './tools.ts';

/** The local Slack, sending signed HTTP to a bot in a process of its own. */
export async function launch(bot: 'bare' | 'ours', { settings = '', env = {}, prepare = (_dir: string) => {} } = {}) {
  const slack = await startSlack({ record: false, echo: false, rateLimits: false });
  const people = Array.from({ length: 1000 }, (_, index) => slack.addPerson({ name: `p${index}` }));
  slack.addChannel({ id: 'CREPORT', name: 'reports' });
  const dir = scratch();
  cpSync(handbook, join(dir, 'policies'), { recursive: true });
  writeFileSync(join(dir, 'policybot.yml'), `limits: { questions_per_hour: 100000, daily_usd: 100000 }\n${settings}`);
  prepare(dir);
  const child = spawn(process.execPath, bot === 'ours' ? [MAIN, 'serve'] : [packagePath('bench/bare-bolt.mjs')], {
    cwd: dir,
    env: { ...slack.variables({ http: true }), ...env },
  });
  const lines = createInterface({ input: child.stderr });
  const port = await new Promise((resolve) =>
    lines.on('line', (line) => line.includes('"port"') && resolve(JSON.parse(line).port)),
  );
  slack.deliverTo(`http://127.0.0.1:${port}/slack/events`);

  let posted = 0;
  slack.onCall(({ method }) => void (method === 'chat.postMessage' && posted++));
  let asked = 0;
  async function ask() {
    const message = await people[asked % people.length]!.dm(`${questionAt(asked)} (${asked++})`, { deliver: false });
    return slack.deliver({ ...message, type: 'message' });
  }
  return {
    slack,
    dir,
    people,
    ask,
    /** Resolves when the bot logs this event. */
    logs: (event: string) =>
      new Promise((resolve) => lines.on('line', (line) => line.includes(`"${event}"`) && resolve(line))),
    answered: () => slack.until(() => posted >= asked, 600_000),
    megabytes: () => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024),
    async stop() {
      child.kill('SIGKILL');
      await once(child, 'exit');
      await slack.close();
    },
  };
}

export type Running = Awaited<ReturnType<typeof launch>>;
