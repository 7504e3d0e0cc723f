import type { App } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import * as z from 'zod';
import { FormErrors, Refusal } from '../../feedback/errors.ts';
import type { Reviewer } from '../../feedback/types.ts';
import type { Background } from '../../support/background.ts';
import { LATE, orLate } from '../../support/deadline.ts';
import { newId } from '../../support/ids.ts';
import { jsonOf } from '../../support/json.ts';
import { millisecondsOf } from '../events/admit.ts';
import type { People } from '../people.ts';
import type { SlackApi } from '../transport/api.ts';
import { notice } from '../views/blocks.ts';
import { updateAfterAck, updateModal } from './modals.ts';

/** Slack gives an ack, and the trigger that opens a modal, three seconds. A click needs time for one more call. */
const PATIENCE_MS = { click: 750, form: 2500 };

export const ACCESS_UNCHECKED =
  "Slack didn't tell me which audiences you are in, so restricted items may be hidden. Please try again in a moment.";

const optionSchema = z.object({ value: z.string() });
const chosen = z.object({
  value: z.string().nullish(),
  selected_option: optionSchema.nullish(),
  selected_options: z.array(optionSchema).nullish(),
  selected_date: z.string().nullish(),
});
/** Several choices come as one text, a line each. */
const valueOfInput = ({ value, selected_option, selected_options, selected_date }: z.output<typeof chosen>) =>
  value ?? selected_option?.value ?? selected_date ?? selected_options?.map((option) => option.value).join('\n');

const bodySchema = z.object({
  user: z.object({ id: z.string() }),
  trigger_id: z.string().default(''),
  channel: z.object({ id: z.string() }).nullish(),
  message: z.object({ ts: z.string() }).nullish(),
  container: z.object({ thread_ts: z.string().optional() }).nullish(),
  actions: z.array(chosen.extend({ action_ts: z.string().optional() })).default([]),
  view: z
    .object({
      id: z.string(),
      type: z.string(),
      hash: z.string().optional(),
      private_metadata: z.string().default(''),
      state: z.object({ values: z.record(z.string(), z.record(z.string(), chosen)) }).optional(),
    })
    .nullish(),
});

/** A click or a submitted form, narrowed to what listeners use. */
export interface Interaction {
  user: string;
  /** Differs for each interaction. */
  id: string;
  at: number;
  /** The button's or menu's value. */
  value: string;
  channel?: string;
  messageTs?: string;
  thread?: string;
  viewId?: string;
  isForm: boolean;
  /** What the modal was opened about. */
  about: unknown;
  /** A form's values, by field. */
  values: Record<string, string | undefined>;
}

export interface ActionResult {
  modal?: ModalView;
  /** Whether the modal takes the place of the one that the button is in, if it is in one. */
  replace?: boolean;
  /** For a form: slow work, whose result takes the place of `modal`. */
  nextModal?(): Promise<ModalView>;
  /** Work that follows the ack. */
  later?(): Promise<unknown>;
}

export type Listener = (interaction: Interaction) => ActionResult | undefined | Promise<ActionResult | undefined>;

export interface Listeners {
  buttons: Record<string, Listener>;
  forms: Record<string, Listener>;
}

function narrow(raw: unknown): Interaction & { inModal: boolean; viewHash?: string } {
  const { user, trigger_id, channel, message, container, actions, view } = bodySchema.parse(raw);
  const fields = Object.entries(view?.state?.values ?? {}).map(([name, inputs]) => [
    name,
    Object.values(inputs).map(valueOfInput)[0],
  ]);
  return {
    user: user.id,
    id: trigger_id,
    at: millisecondsOf(actions[0]?.action_ts),
    value: actions.map(valueOfInput)[0] ?? '',
    channel: channel?.id,
    messageTs: message?.ts,
    thread: container?.thread_ts,
    viewId: view?.id,
    viewHash: view?.hash,
    isForm: !actions.length,
    inModal: view?.type === 'modal',
    about: jsonOf(z.unknown()).safeParse(view?.private_metadata).data,
    values: Object.fromEntries(fields),
  };
}

/** A form stays open, with what was typed in it. */
export function tryAgain({ isForm, values }: Pick<Interaction, 'isForm' | 'values'>, why: string): Error {
  const text = `${why} Please try again in a moment.`;
  const field = isForm && Object.keys(values).at(-1);
  return field ? new FormErrors({ [field]: text }) : new Refusal(text);
}

export type ReviewListener = (interaction: Interaction, reviewer: Reviewer) => ReturnType<Listener>;

/** Membership of the review channel is checked on each action, whatever the person was shown. */
export const forReviewers =
  (people: People, listener: ReviewListener): Listener =>
  async (interaction) => {
    const lookUp = people.reviewer(interaction.user);
    const reviewer = await (interaction.isForm ? orLate(PATIENCE_MS.form, lookUp) : lookUp);
    if (reviewer === 'no') throw new Refusal('Only members of the review channel can do that.');
    if (reviewer === 'unknown' || reviewer === LATE)
      throw tryAgain(interaction, "Slack didn't tell me in time whether you are a reviewer.");
    try {
      return await listener(interaction, reviewer);
    } catch (error) {
      const mayBeWhy = error instanceof Refusal && reviewer.isAccessUnchecked;
      throw mayBeWhy ? new Refusal(`${error.message} ${ACCESS_UNCHECKED}`) : error;
    }
  };

export const forAllReviewers = (people: People, listeners: Record<string, ReviewListener>): Record<string, Listener> =>
  Object.fromEntries(Object.entries(listeners).map(([id, listener]) => [id, forReviewers(people, listener)]));

async function resultOf(listener: Listener, interaction: Interaction): Promise<ActionResult> {
  try {
    return (await listener(interaction)) ?? {};
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { modal: notice('Not done', error.message) };
  }
}

/** For a modal that says to wait: if the work fails, it must not go on saying so. */
async function orApologise<Result>(work: Promise<Result>, show: (view: ModalView) => Promise<unknown>) {
  try {
    return await work;
  } catch (error) {
    await show(notice('Not done', 'Something went wrong on my side. Please try again.'));
    throw error;
  }
}

/** A listener that is slow gets a modal at once, while the trigger lasts, and its result is shown there. */
async function onClick(api: SlackApi, listener: Listener, body: unknown, ack: () => Promise<void>): Promise<void> {
  const click = narrow(body);
  const { views } = api.quick;
  const open = (view: ModalView) => (click.inModal ? views.push : views.open)({ trigger_id: click.id, view });
  const work = resultOf(listener, click);
  const isSlow = (await orLate(PATIENCE_MS.click, work)) === LATE;
  await ack();
  const waiting = isSlow ? (await open(notice('One moment', 'Checking with Slack…'))).view?.id : undefined;
  const show = (view: ModalView) => (waiting ? updateModal(api, waiting, view) : open(view));

  const { modal, replace, later } = await orApologise(work, show);
  const replaced = replace && click.inModal ? click.viewId : undefined;
  if (modal && replaced) await updateModal(api, replaced, modal);
  if (waiting || (modal && !replaced)) await show(modal ?? notice('Done', 'You can close this.'));
  await later?.();
}

/** Each listener stores what it changes before the person is told that it is done. */
export function route(app: App, api: SlackApi, { buttons, forms }: Listeners): void {
  for (const [id, listener] of Object.entries(buttons)) {
    // Ids must differ within a block, so several buttons with one listener carry a suffix.
    app.action(new RegExp(`^${id}(#|$)`), ({ body, ack }) => onClick(api, listener, body, ack));
  }
  for (const [id, listener] of Object.entries(forms)) {
    app.view(id, async ({ body, ack }) => {
      try {
        const form = narrow(body);
        const { modal: view, nextModal, later } = await resultOf(listener, form);
        await (view ? ack({ response_action: 'update', view }) : ack());
        const show = (next: ModalView) => updateAfterAck(api, { id: form.viewId ?? '', hash: form.viewHash }, next);
        if (nextModal) await show(await orApologise(nextModal(), show));
        await later?.();
      } catch (error) {
        if (!(error instanceof FormErrors)) throw error;
        await ack({ response_action: 'errors', errors: error.errors });
      }
    });
  }
}

/** Lets a bot that is stopping wait for the clicks and forms in hand. Bolt still reports what they throw. */
export function trackInteractions(app: App, background: Background): void {
  app.use(({ next }) => {
    const work = next();
    void background.run(newId(), () => work.catch(() => {}));
    return work;
  });
}
