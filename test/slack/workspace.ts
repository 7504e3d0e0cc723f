import { expect, onTestFinished } from 'vitest';
import { startServing } from '../../src/cli/commands/serve.ts';
import { openProject } from '../../src/cli/project.ts';
import { type Files, folder, HANDBOOK, keyFor, writeFiles } from '../harness.ts';
import type { Claude } from '../servers/claude/index.ts';
import { type Message, type Person, type SlackOptions, startSlack } from '../servers/slack/index.ts';

/** In place of Slack's three seconds, which a busy machine can miss. Tests of slowness hold a call instead. */
const PATIENT = { ackTimeoutMs: 30_000, triggerMs: 30_000 };

export interface Setup {
  files?: Files;
  settings?: object;
  claude?: Claude;
  http?: boolean;
  slack?: SlackOptions;
  /** The bot's clock at the start, and Slack's unless that has its own. It stands still until a test moves it. */
  at?: string;
}

/** The local Slack with its people and channels, and a project folder. Nothing is serving yet. */
export async function emptyWorkspace({ files = HANDBOOK, settings, claude, http, slack: options }: Setup = {}) {
  const slack = await startSlack({ ...PATIENT, ...options });
  onTestFinished(() => slack.close());
  const [ana, ben, rita, omar] = slack.addPeople('Ana', 'Ben', 'Rita', 'Omar');
  const general = slack.addChannel({ name: 'general', members: [ana, ben, rita, omar] });
  const review = slack.addChannel({ id: 'CREVIEW', name: 'review', private: true, members: [rita, omar] });
  const reports = slack.addChannel({ id: 'CREPORT', name: 'reports', members: [ana, rita, omar] });
  const dir = folder(files, { review: { channel: review.id }, ...settings });
  const env = { ...keyFor(claude), ...slack.variables({ http }) };
  return { slack, ana, ben, rita, omar, general, review, reports, dir, env };
}

export type Workspace = Awaited<ReturnType<typeof workspace>>;

/** The real bot, through real Bolt. A test fails if the bot logs an error, or sends what Slack would refuse. */
export async function workspace(setup: Setup = {}) {
  let clock = setup.at ? Date.parse(setup.at) : undefined;
  const world = await emptyWorkspace({ ...setup, slack: { now: () => clock ?? Date.now(), ...setup.slack } });
  const { slack, dir, env } = world;
  const logs: string[] = [];
  const errors: string[] = [];
  const allowed = { errors: false, refusals: false };
  const record = (fields: object, event: string) => void logs.push(JSON.stringify({ event, ...fields }));
  const log = {
    info: record,
    warn: record,
    error: (fields: object, event: string) => void errors.push(JSON.stringify({ event, ...fields })),
  };

  const grace = { settleMs: 150, brokenMs: 1500 };

  async function start() {
    const project = await openProject({}, { dir, variables: { ...env }, now: () => clock ?? Date.now() });
    const serving = await startServing(project, log, grace);
    if (setup.http) slack.deliverTo(`http://127.0.0.1:${serving.port}/slack/events`);
    return { project, serving };
  }
  let running = await start();
  const stop = () => running.serving.stop().then(() => running.project.close());
  onTestFinished(async () => {
    await stop();
    if (!allowed.errors) expect(errors).toEqual([]);
    if (!allowed.refusals) expect(slack.refusals).toEqual([]);
  });

  const viewsIdle = () => running.serving.viewsIdle();
  const idle = () => Promise.all([slack.settled(), viewsIdle()]).then(() => running.serving.idle());
  /** What the bot posts in response to an act. */
  async function after(act: () => Promise<unknown>): Promise<Message[]> {
    const before = slack.botMessages().length;
    await act();
    await idle();
    return slack.botMessages().slice(before);
  }
  async function answerTo(act: () => Promise<unknown>): Promise<Message> {
    const posted = await after(act);
    expect(posted).toHaveLength(1);
    return posted[0]!;
  }
  /** Waits until an act has changed what a person sees. */
  async function sees(person: Person, surface: 'home' | 'modal', act: () => Promise<unknown>): Promise<string> {
    const published = () =>
      slack.calls.filter(({ method, args }) =>
        surface === 'home'
          ? method === 'views.publish' && args.user_id === person.id
          : /views\.(open|push|update)/.test(method),
      ).length;
    await viewsIdle();
    const before = published();
    await act();
    await slack.until(() => published() > before);
    await viewsIdle();
    return slack.render(person[surface]);
  }

  return {
    ...world,
    logs,
    errors,
    allowed,
    grace,
    idle,
    viewsIdle,
    after,
    answerTo,
    /** The reply to a DM, whatever else the bot posts meanwhile. */
    async asks(person: Person, question: string): Promise<string> {
      const posted = await after(() => person.dm(question));
      return posted
        .flatMap((message) => (message.channel === person.dmChannel.id ? slack.render(message) : []))
        .join('\n');
    },
    text: slack.render,
    home: (person: Person) => sees(person, 'home', () => person.openHome()),
    /** Clicks a button in Home that leads to another list. */
    tab: (person: Person, name: string) => sees(person, 'home', () => person.click(person.home, `go#${name}`)),
    opens: (
      person: Person,
      where: Parameters<Person['click']>[0],
      label: string,
      which?: Parameters<Person['click']>[2],
    ) => sees(person, 'modal', () => person.click(where, label, which)),
    get project() {
      return running.project;
    },
    get port() {
      return running.serving.port;
    },
    scrub: () => running.serving.scrub(),
    chores: () => running.serving.runJobs().then(idle),
    setClock(time: string | number) {
      clock = new Date(time).getTime();
    },
    async restart(whileDown?: () => unknown) {
      await stop();
      await whileDown?.();
      running = await start();
    },
  };
}

/** Writes policy files, and waits until the bot has read them and done what follows. */
export async function changePolicies(w: Workspace, files: Files): Promise<void> {
  const { library } = w.project.bot;
  const state = () => library.version + JSON.stringify(library.skipped);
  const before = state();
  writeFiles(w.dir, files);
  await w.slack.until(() => state() !== before, 60_000);
  await w.chores();
}

/** One of the small handbook's files, with some words changed. */
export const edited = (name: string, from: string, to: string): Files => ({
  [`policies/${name}.md`]: String(HANDBOOK[`policies/${name}.md`]).replace(from, to),
});
