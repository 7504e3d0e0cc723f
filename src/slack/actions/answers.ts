import type { App } from '@slack/bolt';
import * as z from 'zod';
import { phrasebookFor } from '../../agent/languages/phrasebook.ts';
import { profileOf, setProfile } from '../../conversations/people.ts';
import { exchangeOf, ownRunText } from '../../conversations/threads.ts';
import { Refusal } from '../../feedback/errors.ts';
import { mayVote, reasonSchema, shareRun } from '../../feedback/signals.ts';
import { countrySchema } from '../../policies/places.ts';
import { workerTypeSchema } from '../../policies/worker-types.ts';
import type { RunText } from '../../runs/run.ts';
import { loadRun } from '../../runs/runs.ts';
import { jsonOf } from '../../support/json.ts';
import type { Context } from '../context.ts';
import type { Vote } from '../events/jobs.ts';
import { offerToShare, whisper } from '../notify.ts';
import { phrasesOf } from '../views/answer.ts';
import { flagReceipt, previewMark, reasonForm } from '../views/notices.ts';
import { escapeText } from '../views/text.ts';
import type { Interaction, Listeners } from './router.ts';

const savedSchema = jsonOf(
  z.object({
    country: countrySchema.optional(),
    workerType: workerTypeSchema.optional(),
    language: z.string().regex(/^[a-z]{2,3}$/),
  }),
);

export function listenForCommand(app: App, { inbox }: Pick<Context, 'inbox'>): void {
  app.command('/policy', async ({ command, ack }) => {
    const { trigger_id: id, user_id: user, text } = command;
    inbox.add({
      key: `command ${id}`,
      lane: `command ${id}`,
      person: user,
      job: { type: 'command', id: `command ${id}`, user, text },
    });
    await ack({ text: "I'll answer in our DM." });
  });
}

export function ownRun(db: Context['db'], user: string, runId: string): RunText {
  const text = ownRunText(db, user, runId);
  if (!text) throw new Refusal('Only the person who asked can do that, while I still hold their question.');
  return text;
}

/** The buttons under an answer, and under the notices that follow a flag. */
export function answerListeners(context: Context): Listeners {
  const { db, review, inbox, outbox } = context;

  function vote(
    { id, user, at, channel }: Interaction,
    runId: string,
    how: Pick<Vote, 'vote' | 'withdrawn' | 'reason' | 'text'>,
  ): undefined {
    const exchange = exchangeOf(db, runId);
    if (!exchange || !mayVote(exchange, user, channel)) return;
    const job = { type: 'vote', channel: exchange.channel, user, runId, at, ...how } as const;
    inbox.add({ key: `click ${id}`, lane: `votes:${exchange.channel}`, person: user, job });
  }

  const say = ({ id, user }: Interaction, runId: string, text: string): undefined =>
    void whisper(context, runId, user, { key: `click ${id}`, text: escapeText(text) });

  return {
    buttons: {
      vote(click) {
        const [kind, runId = ''] = click.value.split(' ');
        return vote(click, runId, { vote: kind === 'up' ? 'up' : 'down' });
      },
      withdraw_vote(click) {
        vote(click, click.value, { vote: 'down', withdrawn: true });
        return click.channel === exchangeOf(db, click.value)?.channel
          ? say(click, click.value, 'Your 👎 is withdrawn.')
          : undefined;
      },
      add_reason: ({ value }) => ({ modal: reasonForm(value) }),
      offer_share(click) {
        ownRun(db, click.user, click.value);
        return void offerToShare(context, click.value, { key: click.id, anew: true });
      },
      share(click) {
        const [runId = '', mark] = click.value.split(' ');
        const status = shareRun(review, runId, click.user, (flags) => previewMark(flags) === mark);
        if (status === 'refused') throw new Refusal('Only the person who asked can share this.');
        const inDm = click.channel?.startsWith('D') && click.channel !== exchangeOf(db, runId)?.channel;
        if (status === 'changed') return void offerToShare(context, runId, { key: click.id, inDm });
        const receipt = flagReceipt(status, phrasesOf(loadRun(db, runId)?.text));
        if (inDm) return void outbox.post({ key: `shared ${click.value}`, channel: click.user, ...receipt });
        return void whisper(context, runId, click.user, { key: `shared ${click.value}`, ...receipt });
      },
      save_profile({ id, user, value, channel, thread }) {
        const { language, ...facts } = savedSchema.parse(value);
        const phrases = phrasebookFor(language);
        setProfile(db, user, { ...profileOf(db, user), ...facts });
        const text = escapeText(phrases.say('saved', { facts: phrases.profile(facts) }));
        if (channel) outbox.post({ key: `click ${id}`, channel, thread, text, onlyFor: user });
        return undefined;
      },
    },
    forms: {
      reason: (form) =>
        vote(form, String(form.about), {
          vote: 'down',
          reason: reasonSchema.safeParse(form.values.reason).data,
          text: form.values.comment?.trim() || undefined,
        }),
    },
  };
}
