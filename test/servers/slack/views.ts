import { viewProblems } from './blocks/check.ts';
import { withIds } from './blocks/walk.ts';
import { APP, type Json, refuse, type View } from './types.ts';
import type { User, Workspace } from './workspace.ts';

const TRIGGER_MS = 3000;
const ACK_LAG_MS = 25;
const MAX_STACK = 3;

/** Home tabs, modal stacks and the trigger ids that open modals. */
export class Views {
  readonly #workspace: Workspace;
  readonly #triggers = new Map<string, { user: User; expires: number; used?: true }>();
  readonly #owners = new Map<string, User>();
  readonly #awaitingAck = new Map<View, () => void>();
  readonly #triggerMs: number;
  readonly #ackLagMs: number;

  constructor(workspace: Workspace, { triggerMs = TRIGGER_MS, ackLagMs = ACK_LAG_MS }) {
    this.#triggerMs = triggerMs;
    this.#ackLagMs = ackLagMs;
    this.#workspace = workspace;
  }

  newTrigger(user: User): string {
    const id = `${this.#workspace.nextTs()}.trigger`;
    this.#triggers.set(id, { user, expires: performance.now() + this.#triggerMs });
    return id;
  }

  exchange(triggerId: string): User {
    const trigger = this.#triggers.get(triggerId) ?? refuse('invalid_trigger_id');
    if (trigger.used) refuse('exchanged_trigger_id');
    if (performance.now() > trigger.expires) refuse('expired_trigger_id');
    trigger.used = true;
    return trigger.user;
  }

  publish(user: User, given: Json, hash?: string): View {
    user.home = user.home ? this.update(user.home, given, hash) : this.#create(user, given, 'home');
    return user.home;
  }

  open(user: User, given: Json): View {
    const view = this.#create(user, given, 'modal');
    user.modals = [view];
    return view;
  }

  push(user: User, given: Json): View {
    const below = user.modals.at(-1) ?? refuse('not_found');
    if (user.modals.length >= MAX_STACK) refuse('push_limit_reached');
    const view = this.#create(user, given, 'modal');
    user.modals.push(Object.assign(view, { root_view_id: below.root_view_id, previous_view_id: below.id }));
    return view;
  }

  /** Resolves when the ack of a view submitted with this hash lands: after its lag, or just after an update that it overtakes. */
  async ackLands(view: View, hash: string): Promise<void> {
    if (view.hash !== hash) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      timer = setTimeout(resolve, this.#ackLagMs);
      this.#awaitingAck.set(view, resolve);
    });
    clearTimeout(timer);
    this.#awaitingAck.delete(view);
  }

  /** As in Slack, an input whose ids stay the same keeps what the person put in it. */
  update(view: View, given: Json, hash?: string): View {
    if (hash && hash !== view.hash) refuse('hash_conflict');
    Object.assign(view, this.#content(given, view.type));
    const kept = ([blockId]: [string, Json]) => view.blocks.some((block) => block.block_id === blockId);
    view.state = { values: Object.fromEntries(Object.entries(view.state.values).filter(kept)) };
    this.#awaitingAck.get(view)?.();
    return view;
  }

  /** Only a view that is still open can be found. */
  find({ view_id, external_id }: Json): View {
    const id = view_id ?? external_id;
    const user = this.#owners.get(id);
    const open = user ? [user.home, ...user.modals] : [];
    return open.find((view) => view?.id === id || view?.external_id === id) ?? refuse('not_found');
  }

  #create(user: User, given: Json, type: View['type']): View {
    const id = this.#workspace.nextId('V');
    const ids = { id, root_view_id: id, team_id: APP.teamId, app_id: APP.appId, bot_id: APP.botId };
    const view = { ...this.#content(given, type), ...ids, state: { values: {} } };
    this.#owners.set(id, user);
    if (given.external_id) this.#owners.set(given.external_id, user);
    return view;
  }

  #content(given: Json, type: View['type']) {
    const problems = given?.type === type ? viewProblems(given, this.#workspace.refusedBlockTypes) : [`not a ${type}`];
    if (problems.length > 0) refuse('invalid_arguments', problems);
    const blocks = withIds(given.blocks, (prefix) => this.#workspace.nextId(prefix));
    const unset = { callback_id: '', private_metadata: '', submit: null, close: null, notify_on_close: false };
    return { ...unset, ...given, type, blocks, hash: this.#workspace.nextTs() };
  }
}
