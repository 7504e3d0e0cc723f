import { allBlocks, controlsOf } from './blocks/walk.ts';
import type { Channel } from './channel.ts';
import type { Delivery } from './courier.ts';
import { type Entry, enter, fill, formProblems, fullState, stateFor } from './forms.ts';
import { buttonsOn, Interactions, type Submission } from './interactions.ts';
import { APP, idOf, type Json, type Message, type Ref, type View } from './types.ts';
import type { User } from './workspace.ts';
import type { World } from './world.ts';

export interface SayOptions {
  /** Any message of the thread, or its `ts`. */
  thread?: string | { ts: string };
  subtype?: string;
  /** False stores the message and tells the app nothing until `slack.redeliver`. */
  deliver?: boolean;
}

type Where = Message | View | undefined;

const FILE = { id: 'F00000001', name: 'screenshot.png', mimetype: 'image/png' };

/** Someone in the workspace. Acts resolve once the app has acked, and reject when Slack would not let them happen. */
export class Person {
  readonly id: string;
  readonly name: string;
  /** Can be changed at any time, such as `guest`, `deactivated` or `profileFields`. */
  readonly account: User;
  readonly #world: World;
  readonly #interactions: Interactions;

  constructor(world: World, user: User) {
    this.id = user.id;
    this.name = user.name;
    this.account = user;
    this.#world = world;
    this.#interactions = new Interactions(world, user);
  }

  get home(): View | undefined {
    return this.account.home;
  }

  get modal(): View | undefined {
    return this.account.modals.at(-1);
  }

  get dmChannel(): Channel {
    return this.#world.workspace.dmWith(this.account);
  }

  get ephemerals(): Message[] {
    return [...this.account.ephemerals];
  }

  /** The messages in their channels and their own ephemerals, oldest first. */
  sees(channel?: Ref): Message[] {
    const { workspace } = this.#world;
    const channels = channel ? [workspace.channel(channel)] : [...workspace.channels.values()];
    const posted = channels.flatMap((one) => (one.members.has(this.id) ? [...one.byTs.values()] : []));
    const whispered = this.account.ephemerals.filter((message) => !channel || message.channel === idOf(channel));
    return [...posted, ...whispered].sort((a, b) => Number(a.ts) - Number(b.ts));
  }

  dm(text: string, options?: SayOptions): Promise<Message> {
    return this.say(this.dmChannel, text, options);
  }

  mention(channel: Ref, text: string, options?: SayOptions): Promise<Message> {
    return this.say(channel, `<@${APP.botUserId}> ${text}`.trimEnd(), options);
  }

  async say(channel: Ref, text: string, { thread, subtype, deliver = true }: SayOptions = {}): Promise<Message> {
    const { messages } = this.#world;
    const { teamId, bot } = this.account;
    const message = messages.post(this.#joined(channel), {
      user: this.id,
      text,
      team: teamId,
      thread_ts: typeof thread === 'object' ? thread.ts : thread,
      ...(teamId !== APP.teamId && { user_team: teamId, source_team: teamId }),
      ...(bot && { bot_id: `B${this.id.slice(1)}` }),
      ...(subtype && { subtype }),
      ...(subtype === 'file_share' && { files: [FILE] }),
    });
    if (deliver) await messages.announce(message);
    else messages.eventsOf(message);
    return message;
  }

  async edit(message: Message, text: string): Promise<Message> {
    if (message.user !== this.id) throw new Error(`${this.name} did not write that message`);
    await this.#world.messages.edit(this.#stored(message), { text });
    return message;
  }

  async remove(message: Message): Promise<void> {
    await this.#world.messages.remove(this.#stored(message));
  }

  async react(message: Message, name: string): Promise<Delivery> {
    return this.#world.messages.react(this.#stored(message), this.id, name, true);
  }

  async unreact(message: Message, name: string): Promise<Delivery> {
    return this.#world.messages.react(this.#stored(message), this.id, name, false);
  }

  async command(channel: Ref, command: string, text = ''): Promise<Delivery> {
    return this.#interactions.command(this.#joined(channel), command, text);
  }

  openHome(tab: 'home' | 'messages' = 'home'): Promise<Delivery> {
    const { courier, workspace } = this.#world;
    const place = { channel: this.dmChannel.id, tab, view: tab === 'home' ? this.home : undefined };
    return courier.event({ type: 'app_home_opened', user: this.id, ...place, event_ts: workspace.nextTs() });
  }

  /** Among buttons with that label or action id, `value` and `nth` (from 0) choose; otherwise it is the first. */
  async click(where: Where, name: string, { value, nth = 0 }: { value?: string; nth?: number } = {}) {
    const shown = this.#shown(where);
    const buttons = buttonsOn(shown);
    const named = buttons.filter((button) => button.action_id === name || button.text.text === name);
    const button = named.filter((one) => value === undefined || one.value === value)[nth];
    if (button) return this.#interactions.act(shown, button);
    const offered = buttons.map((one) => `[${one.text.text}] ${one.action_id}=${one.value}`).join(', ');
    throw new Error(`No button "${name}" among: ${offered || 'none'}`);
  }

  async select(where: Where, actionId: string, entry: Entry): Promise<Delivery> {
    const shown = this.#shown(where);
    for (const block of allBlocks(shown.blocks)) {
      const element = controlsOf(block).find((control) => control.action_id === actionId);
      if (!element) continue;
      if (shown.type !== 'message') enter(shown, block, element, entry);
      // A choice in an input block reaches the app only with the form, unless the block asks otherwise.
      if (block.type === 'input' && !block.dispatch_action) return { acked: false, ms: 0 };
      const action = { ...stateFor(element, entry), action_id: actionId, block_id: block.block_id };
      return this.#interactions.act(shown, action);
    }
    throw new Error(`No menu "${actionId}"`);
  }

  /** Fills in the top modal, by block id or label, and submits it. */
  async submit(entries: Record<string, Entry> = {}): Promise<Submission> {
    const view = this.modal;
    if (!view?.submit) throw new Error(`${this.name} has no modal with a submit button`);
    fill(view, entries);
    const problems = formProblems(view);
    if (problems.length > 0) throw new Error(`Slack would not send this form: ${problems.join('; ')}`);
    return this.#interactions.submit(view, fullState(view));
  }

  async closeModal(): Promise<void> {
    if (this.modal) await this.#interactions.close(this.modal);
  }

  /** Sends a click on a button that they were never shown, from an empty Home unless `where` is given. */
  forge(actionId: string, value?: string, where: Message | View = this.#blank('home')): Promise<Delivery> {
    const text = { type: 'plain_text', text: 'Forged' };
    return this.#interactions.act(where, { type: 'button', action_id: actionId, block_id: 'forged', text, value });
  }

  /** Submits a copy of someone else's modal, or a bare `{ callback_id, private_metadata, state }`, unchecked. */
  async forgeSubmit(given: Json, entries: Record<string, Entry> = {}): Promise<Submission> {
    const blank = this.#blank('modal');
    const view: View = { ...blank, ...structuredClone(given), id: blank.id };
    fill(view, entries);
    return this.#interactions.submit(view, { values: { ...view.state.values, ...fullState(view).values } });
  }

  #blank(type: View['type']): View {
    const id = this.#world.workspace.nextId('V');
    return { id, type, hash: '', blocks: [], callback_id: '', private_metadata: '', state: { values: {} } };
  }

  #joined(ref: Ref): Channel {
    const channel = this.#world.workspace.channel(ref);
    if (!channel.members.has(this.id)) throw new Error(`${this.name} is not in #${channel.name}`);
    return channel;
  }

  #stored(message: Message): Message {
    this.#joined(message.channel);
    return this.#world.workspace.message(message);
  }

  #shown(where: Where): Message | View {
    if (where?.type === 'message' && !where.ephemeral) return this.#stored(where);
    if (where && [this.home, this.modal, ...this.account.ephemerals].includes(where)) return where;
    throw new Error(`${this.name} cannot see that ${where?.type ?? 'view, which has not arrived'}`);
  }
}
