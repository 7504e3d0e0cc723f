import { APP, type Json, type Message, refuse } from '../types.ts';
import type { World } from '../world.ts';

export function permalink({ channel, ts, thread_ts }: Message): string {
  const thread = thread_ts && thread_ts !== ts ? `?thread_ts=${thread_ts}&cid=${channel}` : '';
  return `https://${APP.domain}.slack.com/archives/${channel}/p${ts.replace('.', '')}${thread}`;
}

export function chatMethods({ workspace, posts, messages }: World) {
  /** Posting also takes a user id or a channel's name. */
  function destination(target = '') {
    const user = workspace.users.get(target);
    if (user) return workspace.dmWith(user);
    if (workspace.channels.has(target)) return workspace.joinedChannel(target);
    const name = target.replace(/^#/, '');
    return workspace.joinedChannel([...workspace.channels.values()].find((c) => c.name === name)?.id);
  }

  const find = (channel: string, ts: string) =>
    workspace.visibleChannel(channel).byTs.get(ts) ?? refuse('message_not_found');

  function own({ channel, ts }: Json, otherwise: string): Message {
    const message = find(channel, ts);
    return message.bot_id === APP.botId ? message : refuse(otherwise);
  }

  const react = (on: boolean) => (args: Json) => {
    if (!/^[\w+'-]+(::skin-tone-[2-6])?$/.test(args.name ?? '')) refuse('invalid_name');
    void messages.react(find(workspace.joinedChannel(args.channel).id, args.timestamp), APP.botUserId, args.name, on);
    return {};
  };

  return {
    'chat.postMessage'(args: Json) {
      const { channel, ...message } = posts.post(destination(args.channel), args);
      return { channel, ts: message.ts, message };
    },
    'chat.postEphemeral'(args: Json) {
      const channel = destination(args.channel);
      const user = workspace.user(args.user);
      if (!channel.members.has(user.id)) refuse('user_not_in_channel');
      return { message_ts: posts.whisper(channel, user, args).ts };
    },
    'chat.update'(args: Json) {
      const message = own(args, 'cant_update_message');
      if (args.text?.length > 4000) refuse('msg_too_long');
      posts.update(message, args);
      return { channel: message.channel, ts: message.ts, text: message.text, message };
    },
    'chat.delete'(args: Json) {
      void messages.remove(own(args, 'cant_delete_message'));
      return { channel: args.channel, ts: args.ts };
    },
    'chat.getPermalink': ({ channel, message_ts }: Json) => ({
      channel,
      permalink: permalink(find(channel, message_ts)),
    }),
    'reactions.add': react(true),
    'reactions.remove': react(false),
  };
}
