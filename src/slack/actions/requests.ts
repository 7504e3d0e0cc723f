import { messageForOwner, routeTo } from '../../conversations/owners.ts';
import type { PersonRequest } from '../../conversations/requests.ts';
import { claimRequest, closeRequest, messagesOf, requestById } from '../../conversations/requests.ts';
import { FormErrors, Refusal } from '../../feedback/errors.ts';
import type { Context } from '../context.ts';
import { whisper } from '../notify.ts';
import { handOver, redrawCard, sendBack, sendReply, toAskerOf } from '../requests.ts';
import { modal } from '../views/blocks.ts';
import { askPersonForm, messageForm, requestStatus } from '../views/requests.ts';
import { escapeText } from '../views/text.ts';
import { ownRun } from './answers.ts';
import type { Interaction, Listeners } from './router.ts';
import { tryAgain } from './router.ts';

const GONE = 'I no longer hold this request. Its asker erased it, or it is too old.';

/** For whoever it was sent to. Anyone can read a public channel, but only its members may act for it. */
export async function requestToHandle(
  { db, people }: Pick<Context, 'db' | 'people'>,
  id: number,
  { user, isForm, values }: Interaction,
): Promise<PersonRequest> {
  const to = requestById(db, id)?.sent_to;
  if (!to) throw new Refusal(GONE);
  const isTheirs = /^[UW]/.test(to) ? to === user : await people.isIn(to, user);
  if (isTheirs === 'unknown')
    throw tryAgain({ isForm, values }, "Slack didn't tell me in time whether this request is yours.");
  if (!isTheirs) throw new Refusal('Only the people whom this was sent to can do that.');
  // It may have moved on while Slack was asked.
  const request = requestById(db, id);
  if (!request) throw new Refusal(GONE);
  return request;
}

function wordsIn({ values }: Interaction, name: string): string {
  const words = values[name]?.trim();
  if (!words) throw new FormErrors({ [name]: 'Write a message.' });
  return words;
}

/** "Ask a person", from both sides. */
export function requestListeners(context: Context): Listeners {
  const { db, bot, outbox, settings } = context;

  function ownRequest(user: string, id: unknown): PersonRequest {
    const request = requestById(db, Number(id));
    if (request?.asker !== user) throw new Refusal(request ? 'Only the person who asked can do that.' : GONE);
    return request;
  }

  function close(before: PersonRequest, key: string): undefined {
    if (before.status === 'closed') return;
    db.writeDurably(() => {
      const request = closeRequest(bot, before);
      redrawCard(context, request, key);
      outbox.post({ key: `closed ${key}`, ...toAskerOf(request), ...requestStatus(db, request, bot.timeZone) });
    });
  }

  return {
    buttons: {
      ask_person({ id, user, value: runId }) {
        const run = ownRun(db, user, runId);
        const { owner } = run.answer;
        if (routeTo(run.answer, settings.owners)) return { modal: askPersonForm(runId, owner, messageForOwner(run)) };
        const text = `The people to ask are: ${owner}. I have no way to reach them in Slack, so I've sent nothing.`;
        return void whisper(context, runId, user, { key: `click ${id}`, text: escapeText(text) });
      },
      request_status: ({ user, value }) => ({
        modal: modal('Your question', requestStatus(db, ownRequest(user, value), bot.timeZone).blocks),
      }),
      answer_back({ user, value }) {
        const request = ownRequest(user, value);
        return { modal: messageForm(request, messagesOf(db, request.id), 'asker'), replace: true };
      },
      settle_request: ({ id, user, value }) => close(ownRequest(user, value), id),
      async claim_request(click) {
        const request = await requestToHandle(context, Number(click.value), click);
        return void db.writeDurably(() => redrawCard(context, claimRequest(db, request, click.user), click.id));
      },
      async reply_to_request(click) {
        const request = await requestToHandle(context, Number(click.value), click);
        return { modal: messageForm(request, messagesOf(db, request.id), 'owner') };
      },
      close_request: async (click) => close(await requestToHandle(context, Number(click.value), click), click.id),
    },
    forms: {
      ask_person(form) {
        const runId = String(form.about);
        const run = ownRun(db, form.user, runId);
        const to = routeTo(run.answer, settings.owners);
        if (!to) throw new Refusal('I no longer have a way to reach them in Slack.');
        return void handOver(context, {
          key: form.id,
          asker: form.user,
          runId,
          run,
          to,
          question: wordsIn(form, 'question'),
        });
      },
      async reply_to_request(form) {
        const request = await requestToHandle(context, Number(form.about), form);
        return void sendReply(context, request, form.user, wordsIn(form, 'message'));
      },
      answer_back: (form) => void sendBack(context, ownRequest(form.user, form.about), wordsIn(form, 'message')),
    },
  };
}
