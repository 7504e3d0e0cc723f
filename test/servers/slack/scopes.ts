import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const HISTORY = ['channels:history', 'groups:history', 'im:history', 'mpim:history'];
const READ = ['channels:read', 'groups:read', 'im:read', 'mpim:read'];

/** Where a method lists several scopes, the kind of conversation decides which one it needs. */
export const METHOD_SCOPES: Record<string, string[]> = {
  'apps.connections.open': [],
  'auth.test': [],
  'chat.delete': ['chat:write'],
  'chat.getPermalink': [],
  'chat.postEphemeral': ['chat:write'],
  'chat.postMessage': ['chat:write'],
  'chat.update': ['chat:write'],
  'conversations.history': HISTORY,
  'conversations.info': READ,
  'conversations.members': READ,
  'conversations.open': ['im:write'],
  'conversations.replies': HISTORY,
  'reactions.add': ['reactions:write'],
  'reactions.remove': ['reactions:write'],
  'usergroups.list': ['usergroups:read'],
  'usergroups.users.list': ['usergroups:read'],
  'users.conversations': READ,
  'users.info': ['users:read'],
  'users.profile.get': ['users.profile:read'],
  'views.open': [],
  'views.publish': [],
  'views.push': [],
  'views.update': [],
};

export const EVENT_SCOPES: Record<string, string[]> = {
  app_home_opened: [],
  app_mention: ['app_mentions:read'],
  'message.channels': ['channels:history'],
  'message.groups': ['groups:history'],
  'message.im': ['im:history'],
  'message.mpim': ['mpim:history'],
  reaction_added: ['reactions:read'],
  reaction_removed: ['reactions:read'],
};

export interface Grants {
  scopes: string[];
  events: string[];
  commands: string[];
}

export function manifestGrants(): Grants {
  const manifest = parse(readFileSync(new URL('../../../manifest.yml', import.meta.url), 'utf8'));
  return {
    scopes: manifest.oauth_config.scopes.bot,
    events: manifest.settings.event_subscriptions.bot_events,
    commands: (manifest.features.slash_commands ?? []).map((entry: { command: string }) => entry.command),
  };
}

export function receives({ events, scopes }: Grants, event: { type?: string; channel_type?: string }): boolean {
  const place = { im: 'im', mpim: 'mpim', group: 'groups' }[event.channel_type ?? ''] ?? 'channels';
  const name = event.type === 'message' ? `message.${place}` : String(event.type);
  return events.includes(name) && (EVENT_SCOPES[name] ?? []).every((scope) => scopes.includes(scope));
}
