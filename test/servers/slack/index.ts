import { listen } from '../http.ts';
import { Api, type Call } from './api.ts';
import type { Channel } from './channel.ts';
import type { DeliverOptions } from './courier.ts';
import type { Chaos, Fault } from './faults.ts';
import { permalink } from './methods/chat.ts';
import { Person } from './person.ts';
import { render } from './render.ts';
import { APP, idOf, type Json, type Message, type Ref } from './types.ts';
import { createWorld, type SlackOptions } from './world.ts';

export { blockProblems, type Surface, viewProblems } from './blocks/check.ts';
export type { Delivery } from './courier.ts';
export type { Submission } from './interactions.ts';
export { METHOD_TIERS } from './rate-limits.ts';
export { EVENT_SCOPES, METHOD_SCOPES, manifestGrants } from './scopes.ts';
export type { Refusal, View } from './types.ts';
export type { Call, Channel, Fault, Message, Person, SlackOptions };
export { render };

export interface PersonDetails {
  name: string;
  id?: string;
  guest?: boolean;
  /** From another organisation, through Slack Connect. */
  external?: boolean;
  tz?: string;
  /** Custom profile values by field id. */
  profileFields?: Record<string, string>;
}

export interface ChannelDetails {
  name: string;
  id?: string;
  private?: boolean;
  shared?: boolean;
  members?: Ref[];
  /** False leaves the bot out. */
  bot?: boolean;
}

export type Slack = Awaited<ReturnType<typeof startSlack>>;

const POLL_MS = 5;

/** A loopback Slack workspace with the app installed as `manifest.yml` describes it. */
export async function startSlack(options: SlackOptions = {}) {
  const loopback = await listen((request, body, response): Promise<void> => {
    response.setHeader('date', new Date(options.now?.() ?? Date.now()).toUTCString());
    return api.handle(request, body, response);
  });
  const world = createWorld(loopback, options);
  const api: Api = new Api(world, options);
  const { workspace, courier, sockets, messages } = world;

  const apiUrl = `${loopback.url}/api/`;
  const addPerson = ({ external, ...details }: PersonDetails) =>
    new Person(world, workspace.addUser({ ...details, teamId: external ? 'T000OTHER' : APP.teamId }));

  return {
    ...APP,
    apiUrl,
    /** The environment in which a bot serves this workspace, over Socket Mode unless `http`. */
    variables: ({ http = false } = {}) => ({
      SLACK_BOT_TOKEN: APP.botToken,
      ...(http ? { SLACK_SIGNING_SECRET: APP.signingSecret } : { SLACK_APP_TOKEN: APP.appToken }),
      SLACK_API_URL: apiUrl,
      PORT: '0',
      LISTEN_HOST: '127.0.0.1',
    }),
    async close(): Promise<void> {
      courier.close();
      await sockets.close();
      await loopback.close();
    },

    addPerson,
    addPeople: <const Names extends string[]>(...names: Names) =>
      names.map((name) => addPerson({ name })) as { [Position in keyof Names]: Person },
    /** Another app's bot. It acts as a person does, and its messages carry a `bot_id`. */
    addBot: (name = 'otherbot') => new Person(world, workspace.addUser({ name, bot: true })),
    addChannel({ name, id, members = [], bot = true, ...kind }: ChannelDetails): Channel {
      const channel = workspace.addChannel(name, kind.private ? 'group' : 'channel', id);
      channel.shared = kind.shared ?? false;
      channel.add(...members, ...(bot ? [APP.botUserId] : []));
      return channel;
    },
    addGroupDm(...members: Ref[]): Channel {
      const channel = workspace.addChannel('mpdm', 'mpim');
      channel.add(...members, APP.botUserId);
      return channel;
    },
    addUserGroup({ members, id = workspace.nextId('S') }: { members: Ref[]; id?: string }) {
      const group = { id, members: new Set(members.map(idOf)) };
      workspace.groups.set(id, group);
      return group;
    },
    refuseBlockType: (type: string) => void workspace.refusedBlockTypes.add(type),

    /** Switches to signed HTTP; `undefined` switches back to Socket Mode. */
    deliverTo: (url: string | undefined) => courier.deliverTo(url),
    deliver: (event: Json, how?: DeliverOptions) => courier.event(event, how),
    eventsOf: (message: Message) => messages.eventsOf(message),
    /** Sends a message's events again under the same event ids. */
    redeliver: (message: Message, { retry = 1 } = {}) => messages.announce(message, retry),
    /** The `message_changed` that follows a link preview. */
    unfurl: (message: Message, url = 'https://example.com/') =>
      messages.change(message, { attachments: [{ id: 1, from_url: url, title: 'Preview' }] }),
    /** The `message_changed` with nothing changed that a parent gets after a reply. */
    touch: (message: Message) => messages.change(message, {}),
    /** Resolves when no event is waiting for its ack. */
    settled: () => courier.settled(),
    get connected(): boolean {
      return sockets.connected;
    },
    disconnectSocket(how: { refuseReconnects?: number; refusal?: Fault; abrupt?: boolean } = {}): void {
      api.faults.plan('apps.connections.open', how.refusal ?? { error: 'internal_error' }, how.refuseReconnects ?? 0);
      sockets.disconnect(how.abrupt);
    },

    calls: api.calls,
    /** Everything refused on its merits; faults that a test asked for are left out. */
    refusals: workspace.refusals,
    pings: workspace.pings,
    botMessages: (channel?: Ref) => (channel ? workspace.channel(channel) : workspace).fromBot.slice(),
    replies: (to: Message) =>
      workspace
        .channel(to.channel)
        .repliesTo(to.thread_ts ?? to.ts)
        .slice(),
    permalink,
    /** As the exported `render`, with names in place of ids. */
    render: (shown: Json | undefined) =>
      render(shown, (id) => (workspace.users.get(id) ?? workspace.channels.get(id))?.name),
    /** Hears each call after it takes effect and before the app gets its response. Returns a way to stop. */
    onCall(listener: (call: Call) => void): () => void {
      api.listeners.add(listener);
      return () => void api.listeners.delete(listener);
    },
    async until<T>(look: () => T | Promise<T>, timeoutMs = 30_000): Promise<Exclude<NonNullable<T>, false>> {
      // Tests move the other clocks.
      const deadline = process.uptime() + timeoutMs / 1000;
      for (;;) {
        const value = await look();
        if (value) return value as Exclude<NonNullable<T>, false>;
        if (process.uptime() > deadline) break;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
      const refused = workspace.refusals.slice(-3).map((r) => `\nRefused ${r.method}: ${r.error} ${r.problems}`);
      throw new Error(`Waited ${timeoutMs} ms for ${look}${refused.join('')}`);
    },

    /** `method` may also be `response_url`, and `times` may be Infinity. */
    fail: (method: string, fault: Fault, times = 1) => api.faults.plan(method, fault, times),
    /** Keeps calls to a method waiting. Returns what lets them go on. */
    hold: (method: string) => api.faults.hold(method),
    get faults(): Chaos | undefined {
      return api.faults.chaos;
    },
    set faults(chaos: Chaos | undefined) {
      api.faults.chaos = chaos;
    },
    heal: () => api.faults.heal(),
  };
}
