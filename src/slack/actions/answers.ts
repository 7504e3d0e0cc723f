import type { App } from '@slack/bolt';
import * as z from 'zod';
import { threadOfThought } from '../../agent/subject.ts';
import { problemWithQuestion } from '../../conversations/answer.ts';
import { exchangeOf } from '../../conversations/threads.ts';
import { Refusal } from '../../feedback/desk.ts';
import { REASONS, shareRun } from '../../feedback/signals.ts';
import { loadRun } from '../../runs/runs.ts';
import type { Context } from '../context.ts';
import type { Vote } from '../events/jobs.ts';
import { offerToShare, whisper } from '../news.ts';
import { routeTo } from '../views/answer.ts';
import { askPersonForm, flagReceipt, handedQuestion, previewMark, reasonForm } from '../views/notices.ts';
import { escapeText } from '../views/text.ts';
import type { Interaction, Listeners } from './router.ts';

const reasonSchema = z
  .enum(Object.keys(REASONS) as (keyof typeof REASONS)[])
  .optional()
  .catch(undefined);

export function listenForCommand(app: App, { inbox }: Context): void {
  app.command('/policy', async ({ command, ack }) => {
    const problem = problemWithQuestion(command.text);
    if (problem) return ack({ text: escapeText(problem) });
    const { trigger_id: id, user_id: user, text } = command;
    inbox.add({
      key: `command ${id}`,
      lane: `command ${id}`,
      person: user,
      job: { type: 'command', id: `command ${id}`, user, text },
    });
    await ack({ text: "I'm looking that up, and will answer in our DM." });
  });
}

/** The buttons under an answer, and under the notices that follow a flag. */
export function answerListeners(context: Context): Listeners {
  const { desk, inbox, outbox, settings } = context;
  const { db } = desk.bot;

  function vote(
    { id, user, at, channel }: Interaction,
    runId: string,
    how: Pick<Vote, 'vote' | 'withdrawn' | 'reason' | 'text'>,
  ): undefined {
    const exchange = exchangeOf(db, runId);
    const isElsewhere = channel
      ? channel !== exchange?.channel
      : exchange?.channel.startsWith('D') && exchange.asker !== user;
    if (!exchange || isElsewhere) return;
    const job = { type: 'vote', channel: exchange.channel, user, runId, at, ...how } as const;
    inbox.add({ key: `click ${id}`, lane: `votes:${exchange.channel}`, person: user, job });
  }

  const say = ({ id, user }: Interaction, runId: string, text: string): undefined =>
    void whisper(context, runId, user, { key: `click ${id}`, text: escapeText(text) });

  function ownRun(user: string, runId: string) {
    const text = loadRun(db, runId)?.text;
    if (!text || exchangeOf(db, runId)?.asker !== user)
      throw new Refusal('Only the person who asked can do that, while I still hold their question.');
    return text;
  }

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
        ownRun(click.user, click.value);
        return void offerToShare(context, click.value, { key: click.id });
      },
      share(click) {
        const [runId = '', mark] = click.value.split(' ');
        const status = shareRun(desk, runId, click.user, (flags) => previewMark(flags) === mark);
        if (status === 'refused') throw new Refusal('Only the person who asked can share this.');
        const inDm = click.channel?.startsWith('D') && click.channel !== exchangeOf(db, runId)?.channel;
        if (status === 'changed') return void offerToShare(context, runId, { key: click.id, inDm });
        if (inDm)
          return void outbox.post({ key: `shared ${click.value}`, channel: click.user, ...flagReceipt(status) });
        return void whisper(context, runId, click.user, { key: `shared ${click.value}`, ...flagReceipt(status) });
      },
      ask_person(click) {
        const run = ownRun(click.user, click.value);
        const { owner } = run.answer;
        if (routeTo(run.answer, settings))
          return { modal: askPersonForm(click.value, owner, threadOfThought(run).reverse().join('\n')) };
        return say(
          click,
          click.value,
          `The people to ask are: ${owner}. I have no way to reach them in Slack, so I've sent nothing.`,
        );
      },
    },
    forms: {
      ask_person(form) {
        const runId = String(form.about);
        const { answer } = ownRun(form.user, runId);
        const channel = routeTo(answer, settings);
        if (!channel) throw new Refusal('I no longer have a way to reach them in Slack.');
        const question = form.values.question ?? '';
        outbox.post({
          key: `handed ${runId} ${question}`,
          channel,
          about: runId,
          ...handedQuestion(form.user, question),
        });
        return say(form, runId, `I've passed your question to ${answer.owner}. They will reply to you directly.`);
      },
      reason: (form) =>
        vote(form, String(form.about), {
          vote: 'down',
          reason: reasonSchema.parse(form.values.reason),
          text: form.values.comment?.trim() || undefined,
        }),
    },
  };
}
