import { type Channel, countBefore } from '../channel.ts';
import { APP, type Json, type Message, refuse } from '../types.ts';
import type { World } from '../world.ts';

const SCOPE_PREFIX = { channel: 'channels', group: 'groups', im: 'im', mpim: 'mpim' };
const TYPE_NAMES = { channel: 'public_channel', group: 'private_channel', im: 'im', mpim: 'mpim' };

const limitOf = (args: Json) => Math.min(Number(args.limit) || 100, 1000);
const next = (position?: string | number) => ({
  response_metadata: { next_cursor: position === undefined ? '' : btoa(`next:${position}`) },
});

function positionIn(cursor: string): string {
  return /^next:([\d.]+)$/.exec(Buffer.from(cursor, 'base64').toString())?.[1] ?? refuse('invalid_cursor');
}

function pageOf<Item>(all: Item[], args: Json) {
  const start = args.cursor ? Number(positionIn(args.cursor)) : 0;
  const end = start + limitOf(args);
  return { items: all.slice(start, end), ...next(end < all.length ? end : undefined) };
}

/** The indexes of the first message in the span asked for, and of the one after its last. */
function span(messages: Message[], { oldest, latest, inclusive }: Json): [number, number] {
  if (Number.isNaN(Number(oldest ?? 0))) refuse('invalid_ts_oldest');
  if (Number.isNaN(Number(latest ?? 0))) refuse('invalid_ts_latest');
  return [
    oldest ? countBefore(messages, oldest, !inclusive) : 0,
    latest ? countBefore(messages, latest, Boolean(inclusive)) : messages.length,
  ];
}

function page(messages: Message[], following: Message | undefined, args: Json) {
  const shown = messages.map(({ channel, metadata, ...message }) => ({
    ...message,
    metadata: args.include_all_metadata ? metadata : metadata && { event_type: metadata.event_type },
  }));
  return { messages: shown, has_more: following !== undefined, ...next(following?.ts) };
}

function describe(channel: Channel): Json {
  const common = { id: channel.id, is_im: channel.type === 'im', is_archived: channel.archived };
  if (channel.type === 'im') return { ...common, user: [...channel.members].find((id) => id !== APP.botUserId) };
  return {
    ...common,
    name: channel.name,
    is_channel: channel.type !== 'mpim',
    is_mpim: channel.type === 'mpim',
    is_private: channel.type !== 'channel',
    is_member: channel.hasBot,
    is_shared: channel.shared,
    is_ext_shared: channel.shared,
    is_pending_ext_shared: false,
    num_members: channel.members.size,
  };
}

export function conversationMethods({ workspace }: World) {
  function permitted(id: string, access: 'read' | 'history'): Channel {
    const channel = access === 'read' ? workspace.visibleChannel(id) : workspace.joinedChannel(id);
    workspace.requireScope(`${SCOPE_PREFIX[channel.type]}:${access}`);
    return channel;
  }

  return {
    'conversations.open'({ users = '' }: Json) {
      if (users.includes(',')) workspace.requireScope('mpim:write');
      const user = workspace.user(users || refuse('users_list_not_supplied'));
      if (user.deactivated) refuse('user_disabled');
      if (user.bot) refuse('cannot_dm_bot');
      return { channel: { id: workspace.dmWith(user).id } };
    },
    'conversations.info': (args: Json) => ({ channel: describe(permitted(args.channel, 'read')) }),
    'conversations.members'(args: Json) {
      const { items, ...rest } = pageOf([...permitted(args.channel, 'read').members], args);
      return { members: items, ...rest };
    },
    /** Of someone's private conversations, it lists only those that the bot is in too. */
    'users.conversations'(args: Json) {
      const { id } = workspace.user(args.user ?? APP.botUserId);
      if (Number(args.limit) > 999) refuse('invalid_limit');
      const names: string[] = (args.types ?? 'public_channel').split(',');
      const types = (Object.keys(TYPE_NAMES) as Channel['type'][]).filter((type) => names.includes(TYPE_NAMES[type]));
      if (types.length < names.length) refuse('invalid_types');
      for (const type of types) workspace.requireScope(`${SCOPE_PREFIX[type]}:read`);
      const theirs = [...workspace.channels.values()].filter(
        ({ type, members, hasBot }) => types.includes(type) && members.has(id) && (hasBot || type === 'channel'),
      );
      const { items, ...rest } = pageOf(theirs, args);
      return { channels: items.map(describe), ...rest };
    },
    'conversations.history'(args: Json) {
      const all = permitted(args.channel, 'history').topLevel;
      const [first, last] = span(all, args);
      const end = args.cursor ? countBefore(all, positionIn(args.cursor), true) : last;
      const start = Math.max(first, end - limitOf(args));
      return page(all.slice(start, end).reverse(), start > first ? all[start - 1] : undefined, args);
    },
    'conversations.replies'(args: Json) {
      const channel = permitted(args.channel, 'history');
      const parent = channel.byTs.get(args.ts) ?? refuse('thread_not_found');
      const all = channel.repliesTo(parent.ts);
      const [first, last] = span(all, args);
      const start = args.cursor ? countBefore(all, positionIn(args.cursor)) : first;
      const end = Math.min(last, start + limitOf(args));
      // The parent heads every page, whatever span was asked for.
      return page([parent, ...all.slice(start, end)], end < last ? all[end] : undefined, args);
    },
  };
}
