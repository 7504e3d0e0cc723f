import type { App } from '@slack/bolt';
import type { ModalView } from '@slack/types';
import * as z from 'zod';
import { FormErrors, Refusal } from '../../feedback/errors.ts';
import type { Reviewer } from '../../feedback/types.ts';
import { jsonOf } from '../../support/json.ts';
import { millisecondsOf } from '../events/admit.ts';
import type { People } from '../people.ts';
import type { SlackApi } from '../transport/api.ts';
import { notice } from '../views/blocks.ts';

const chosen = z.object({ value: z.string().nullish(), selected_option: z.object({ value: z.string() }).nullish() });
const valueOfInput = ({ value, selected_option }: z.output<typeof chosen>) => value ?? selected_option?.value;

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
  /** Whether the modal takes the place of the one that the button is in. */
  replace?: boolean;
  /** Work that follows the ack. */
  later?(): Promise<unknown>;
}

export type Listener = (interaction: Interaction) => ActionResult | undefined | Promise<ActionResult | undefined>;

export interface Listeners {
  buttons: Record<string, Listener>;
  forms: Record<string, Listener>;
}

function narrow(raw: unknown): Interaction & { inModal: boolean } {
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
    isForm: !actions.length,
    inModal: view?.type === 'modal',
    about: jsonOf(z.unknown()).safeParse(view?.private_metadata).data,
    values: Object.fromEntries(fields),
  };
}

/** Membership of the review channel is checked on each action, whatever the person was shown. */
export const forReviewers =
  (people: People, listener: (interaction: Interaction, reviewer: Reviewer) => ReturnType<Listener>): Listener =>
  async (interaction) => {
    const reviewer = await people.reviewer(interaction.user);
    if (reviewer === 'no') throw new Refusal('Only members of the review channel can do that.');
    if (reviewer === 'unknown') {
      // A form stays open, with what was typed in it.
      const text = "Slack didn't tell me in time whether you are a reviewer. Please try again in a moment.";
      const field = interaction.isForm && Object.keys(interaction.values).at(-1);
      throw field ? new FormErrors({ [field]: text }) : new Refusal(text);
    }
    return listener(interaction, reviewer);
  };

async function resultOf(listener: Listener, interaction: Interaction): Promise<ActionResult> {
  try {
    return (await listener(interaction)) ?? {};
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { modal: notice('Not done', error.message) };
  }
}

/** Each listener stores what it changes before Slack gets the ack. */
export function route(app: App, api: SlackApi, { buttons, forms }: Listeners): void {
  for (const [id, listener] of Object.entries(buttons)) {
    // Ids must differ within a block, so several buttons with one listener carry a suffix.
    app.action(new RegExp(`^${id}(#|$)`), async ({ body, ack }) => {
      const interaction = narrow(body);
      const { modal: view, replace, later } = await resultOf(listener, interaction);
      await ack();
      const { views } = api.quick;
      if (view && replace && interaction.viewId) await views.update({ view_id: interaction.viewId, view });
      else if (view) await (interaction.inModal ? views.push : views.open)({ trigger_id: interaction.id, view });
      await later?.();
    });
  }
  for (const [id, listener] of Object.entries(forms)) {
    app.view(id, async ({ body, ack }) => {
      try {
        const { modal: view, later } = await resultOf(listener, narrow(body));
        await (view ? ack({ response_action: 'update', view }) : ack());
        await later?.();
      } catch (error) {
        if (!(error instanceof FormErrors)) throw error;
        await ack({ response_action: 'errors', errors: error.errors });
      }
    });
  }
}
