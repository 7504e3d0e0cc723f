import { attempt } from './api.ts';
import { allBlocks, controlsOf } from './blocks/walk.ts';
import type { Channel } from './channel.ts';
import type { Delivery } from './courier.ts';
import { fullState } from './forms.ts';
import { APP, type Json, type Message, refuse, type View } from './types.ts';
import type { User } from './workspace.ts';
import type { World } from './world.ts';

export interface Submission extends Delivery {
  /** The ack's `response_action`; absent when the modal simply closed. */
  action?: 'errors' | 'update' | 'push' | 'clear';
  errors?: Record<string, string>;
  /** The modal that is showing afterwards. */
  view?: View;
}

/** Every button on a message or view, as the action that clicking it sends. */
export function buttonsOn(where: Message | View): Json[] {
  return allBlocks(where.blocks).flatMap((block) =>
    controlsOf(block).flatMap(({ confirm, ...element }) => {
      const ids = { type: element.type, action_id: element.action_id, block_id: block.block_id };
      if (element.type === 'feedback_buttons')
        return [element.positive_button, element.negative_button].map(({ text, value }) => ({ ...ids, text, value }));
      return element.type.endsWith('button') ? [{ ...element, ...ids }] : [];
    }),
  );
}

/** Builds one person's commands, actions and submissions, and applies what the app answers in its ack. */
export class Interactions {
  readonly #world: World;
  readonly #user: User;

  constructor(world: World, user: User) {
    this.#world = world;
    this.#user = user;
  }

  async command(channel: Channel, command: string, text: string): Promise<Delivery> {
    const { workspace, courier, responseUrls, views } = this.#world;
    const { commands, scopes } = workspace.grants;
    if (!commands.includes(command) || !scopes.includes('commands')) throw new Error(`The app has no ${command}`);
    const origin = { user: this.#user, channel };
    const delivery = await courier.interaction('slash_commands', {
      command,
      text,
      api_app_id: APP.appId,
      team_id: APP.teamId,
      team_domain: APP.domain,
      channel_id: channel.id,
      channel_name: channel.name,
      user_id: this.#user.id,
      user_name: this.#user.name.toLowerCase(),
      is_enterprise_install: 'false',
      response_url: responseUrls.issue(origin),
      trigger_id: views.newTrigger(this.#user),
    });
    const reply = delivery.response;
    if (reply?.text || reply?.blocks)
      attempt(workspace, 'command ack', reply, () => responseUrls.respond(origin, reply));
    return delivery;
  }

  act(where: Message | View, action: Json): Promise<Delivery> {
    const actions = [{ ...action, action_ts: this.#world.workspace.nextTs() }];
    if (where.type === 'message') return this.#send('block_actions', { actions, ...this.#onMessage(where) });
    const view = { ...where, state: fullState(where) };
    return this.#send('block_actions', { actions, view, container: { type: 'view', view_id: view.id } });
  }

  /** `state` is given apart from the view so that it can be forged. */
  async submit(view: View, state: View['state']): Promise<Submission> {
    const { hash } = view;
    const delivery = await this.#send('view_submission', { view: { ...view, state }, response_urls: [] });
    const reply = delivery.response ?? {};
    if (reply.response_action === 'update') await this.#world.views.ackLands(view, hash);
    if (delivery.acked) attempt(this.#world.workspace, 'view_submission ack', reply, () => this.#apply(view, reply));
    return { ...delivery, action: reply.response_action, errors: reply.errors, view: this.#user.modals.at(-1) };
  }

  async close(view: View): Promise<void> {
    this.#user.modals = this.#user.modals.filter((open) => open !== view);
    if (view.notify_on_close) await this.#send('view_closed', { view, is_cleared: false });
  }

  #apply(view: View, { response_action: action, errors, view: next }: Json): void {
    const user = this.#user;
    if (action === undefined) user.modals = user.modals.filter((open) => open !== view);
    else if (action === 'clear') user.modals = [];
    else if (action === 'update') this.#world.views.update(view, next);
    else if (action === 'push') this.#world.views.push(user, next);
    else if (action !== 'errors') refuse('invalid_response_action');
    else {
      // Slack can show an error only under an input. A forged view has no blocks to hold this against.
      const inputs = allBlocks(view.blocks).filter((block) => block.type === 'input');
      const stray = Object.keys(errors ?? {}).filter((id) => !inputs.some((block) => block.block_id === id));
      if (stray.length > 0 && view.blocks.length > 0) refuse('invalid_arguments', [`no input block: ${stray}`]);
    }
  }

  #onMessage(source: Message): Json {
    const { channel: id, ephemeral = false, ...message } = source;
    const channel = this.#world.workspace.channel(id);
    const place = { channel_id: id, message_ts: message.ts, thread_ts: message.thread_ts };
    return {
      container: { type: 'message', ...place, is_ephemeral: ephemeral },
      channel: { id, name: channel.name },
      // Slack keeps no copy of an ephemeral message, so it cannot send one back.
      message: ephemeral ? undefined : message,
      state: fullState(source),
      response_url: this.#world.responseUrls.issue({ user: this.#user, channel, message: source, clicked: true }),
    };
  }

  #send(type: string, fields: Json): Promise<Delivery> {
    const { id, name, teamId } = this.#user;
    return this.#world.courier.interaction('interactive', {
      type,
      api_app_id: APP.appId,
      team: { id: APP.teamId, domain: APP.domain },
      user: { id, name: name.toLowerCase(), username: name.toLowerCase(), team_id: teamId },
      is_enterprise_install: false,
      trigger_id: this.#world.views.newTrigger(this.#user),
      ...fields,
    });
  }
}
