import { blockProblems, TOO_LONG } from './blocks/check.ts';
import { withIds } from './blocks/walk.ts';
import type { Channel } from './channel.ts';
import type { Messages } from './messages.ts';
import { pinged } from './pings.ts';
import { APP, type Json, type Message, refuse } from './types.ts';
import type { User, Workspace } from './workspace.ts';

const AUTHOR = { user: APP.botUserId, bot_id: APP.botId, app_id: APP.appId, team: APP.teamId };

/** What the bot writes, whether through the Web API, a response URL or an ack. */
export class BotPosts {
  readonly #workspace: Workspace;
  readonly #messages: Messages;

  constructor(workspace: Workspace, messages: Messages) {
    this.#workspace = workspace;
    this.#messages = messages;
  }

  post(channel: Channel, args: Json): Message {
    if (channel.archived) refuse('is_archived');
    const broadcast = args.reply_broadcast && args.thread_ts ? { subtype: 'thread_broadcast' } : {};
    const fields = { ...AUTHOR, ...this.#content(args), ...broadcast, thread_ts: args.thread_ts };
    const message = this.#messages.post(channel, fields);
    this.#notePings(message, args);
    void this.#messages.announce(message);
    return message;
  }

  whisper(channel: Channel, user: User, args: Json): Message {
    const place = { channel: channel.id, ts: this.#workspace.nextTs(), thread_ts: args.thread_ts };
    const message: Message = { type: 'message', ...AUTHOR, ...this.#content(args), ...place, ephemeral: true };
    user.ephemerals.push(message);
    return message;
  }

  /** Blocks that are not sent again are removed; metadata stays. */
  update(message: Message, args: Json): void {
    const content = { blocks: undefined, ...this.#content(args) };
    if (message.ephemeral) Object.assign(message, content);
    else {
      this.#notePings(message, args);
      void this.#messages.edit(message, content);
    }
  }

  #content({ text = '', blocks, markdown_text, attachments, metadata }: Json): Json & { text: string } {
    if (markdown_text && (text || blocks)) refuse('markdown_text_conflict');
    const shown = markdown_text ? [{ type: 'markdown', text: markdown_text }] : (blocks ?? []);
    const problems = blockProblems(shown, 'message', this.#workspace.refusedBlockTypes);
    if (problems.length > 0)
      refuse(problems.every((problem) => problem.startsWith(TOO_LONG)) ? TOO_LONG : 'invalid_blocks', problems);
    if (!text && shown.length === 0 && !attachments?.length) refuse('no_text');
    if (metadata && !(metadata.event_type && typeof metadata.event_payload === 'object'))
      refuse('invalid_metadata_format');
    return {
      text: text.slice(0, 40_000),
      ...(shown.length > 0 && { blocks: withIds(shown, (prefix) => this.#workspace.nextId(prefix)) }),
      ...(attachments && { attachments }),
      ...(metadata && { metadata }),
    };
  }

  #notePings({ channel, ts }: Message, args: Json): void {
    const isName = (name: string) => [...this.#workspace.users.values()].some((u) => u.name.toLowerCase() === name);
    for (const who of pinged(args, isName)) this.#workspace.pings.push({ who, channel, ts });
  }
}
