import type { Loopback } from '../http.ts';
import { BotPosts } from './bot-posts.ts';
import { Courier, type CourierOptions } from './courier.ts';
import { Messages } from './messages.ts';
import { ResponseUrls } from './response-urls.ts';
import { type Grants, manifestGrants } from './scopes.ts';
import { Sockets } from './socket.ts';
import { Views } from './views.ts';
import { Workspace } from './workspace.ts';

export interface SlackOptions extends Partial<Grants>, CourierOptions {
  /** Send the bot's own posts back to it as events, as Slack does. On unless switched off. */
  echo?: boolean;
  /** Keep `calls`; long benchmarks switch this off. */
  record?: boolean;
  /** Slack's clock, as its replies give it. */
  now?(): number;
  /** Refuse calls beyond each method's tier. On unless switched off. */
  rateLimits?: boolean;
  /** How long a trigger id lasts: Slack's three seconds, unless given. */
  triggerMs?: number;
  /** How long a submission's ack takes to change its modal. A `views.update` in that time is overtaken by it. */
  ackLagMs?: number;
}

export type World = ReturnType<typeof createWorld>;

/** Wires together the parts that the Web API and the people both act on. */
export function createWorld({ server, url }: Loopback, options: SlackOptions) {
  const manifest = manifestGrants();
  const { scopes = manifest.scopes, events = manifest.events, commands = manifest.commands } = options;
  const workspace = new Workspace({ scopes, events, commands });
  const sockets = new Sockets(server, url);
  const courier = new Courier(workspace, sockets, options);
  const messages = new Messages(workspace, courier, options.echo ?? true);
  const posts = new BotPosts(workspace, messages);
  const responseUrls = new ResponseUrls(url, posts, messages);
  return { workspace, sockets, courier, messages, posts, responseUrls, views: new Views(workspace, options) };
}
