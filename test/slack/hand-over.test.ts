import { expect, test } from 'vitest';
import type { Message } from '../servers/slack/index.ts';
import { type Workspace, workspace } from './workspace.ts';

const CARRY_OVER = 'How much leave can I carry over?';
const settings = { owners: { default: 'CHELP' } };
const PASSED_ON = expect.stringContaining("I've passed your question to People Team");
const NOT_SENT = expect.stringMatching(/was not sent\. Please contact People Team/);

const shown = (messages: Message[]) => messages.map(({ channel, text }) => [channel, text]);

async function askPerson(w: Workspace, answer: Message, who = w.ana) {
  await w.opens(who, answer, 'Ask a person');
  await who.submit();
}

test('"Ask a person" is confirmed only once Slack has taken the post, across a restart too', async () => {
  const w = await workspace({ settings });
  w.slack.addChannel({ id: 'CHELP', name: 'help' });
  const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  w.slack.fail('chat.postMessage', { status: 500 }, Infinity);
  await askPerson(w, answer);
  await w.slack.until(() => w.logs.some((line) => line.includes('will_retry')));
  await w.restart(() => {
    expect(w.ana.ephemerals).toEqual([]);
    w.slack.heal();
  });
  await w.idle();
  expect([w.slack.botMessages('CHELP').length, w.ana.ephemerals.map(w.text)]).toEqual([1, [PASSED_ON]]);

  expect(await w.after(() => askPerson(w, answer))).toEqual([]);
  expect(w.ana.ephemerals.map(w.text)).toEqual([PASSED_ON, PASSED_ON]);
});

test('if Slack refuses it, each asker is told, reviewers are told once, and it can be sent again', async () => {
  const w = await workspace({ settings });
  Object.assign(w.allowed, { errors: true, refusals: true });
  const help = w.slack.addChannel({ id: 'CHELP', name: 'help', bot: false });
  const anas = await w.answerTo(() => w.ana.dm(CARRY_OVER));
  const bens = await w.answerTo(() => w.ben.mention(w.general, CARRY_OVER));

  await w.after(() => askPerson(w, anas));
  expect(shown(w.slack.botMessages(w.ana.dmChannel).slice(1))).toEqual([[w.ana.dmChannel.id, NOT_SENT]]);
  await w.restart();
  expect(shown(await w.after(() => askPerson(w, bens, w.ben)))).toEqual([[w.ben.dmChannel.id, NOT_SENT]]);
  expect(w.ben.ephemerals.map(w.text)).toEqual([NOT_SENT]);
  const notices = w.slack.botMessages(w.review).map(({ text }) => text);
  expect(notices).toEqual([expect.stringContaining('/invite @policybot in <#CHELP>')]);
  expect(notices[0]).not.toMatch(new RegExp(`carry|${w.ana.id}`));

  help.add(w.slack.botUserId);
  expect(shown(await w.after(() => askPerson(w, anas)))).toEqual([
    ['CHELP', expect.any(String)],
    [w.ana.dmChannel.id, PASSED_ON],
  ]);
});
