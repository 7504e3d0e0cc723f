// The whole loop, with the real bot and a local stand-in for Slack. The people are fictional; the answers are computed.

import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { startServing } from '../src/cli/commands/serve.ts';
import { indent, print, styled } from '../src/cli/output/terminal.ts';
import { openProject } from '../src/cli/project.ts';
import { WEEKDAYS } from '../src/report/schedule.ts';
import { wallClock } from '../src/support/dates.ts';
import { packagePath } from '../src/support/package.ts';
import { type Message, type Person, startSlack } from '../test/servers/slack/index.ts';

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 86_400_000;
const [givenData] = process.argv.slice(2);
const data = givenData ?? packagePath('data/demo');
if (!givenData) rmSync(data, { recursive: true, force: true });

// The bot starts "last week", so that moving the clock on to now brings the weekly report due.
let clockOffset = -WEEK_MS;
const now = () => Date.now() + clockOffset;
const slack = await startSlack({ now });
const [ana, ben, cara, dan, rita, omar] = slack.addPeople('Ana', 'Ben', 'Cara', 'Dan', 'Rita', 'Omar');
const general = slack.addChannel({ name: 'general', members: [ana, ben, cara, dan, rita, omar] });
slack.addChannel({ id: 'CREVIEW', name: 'policy-review', private: true, members: [rita, omar] });
const reports = slack.addChannel({ id: 'CREPORT', name: 'people-team', members: [rita, omar] });

const folders = { policies: packagePath('policies'), evals: packagePath('evals'), data };
const project = await openProject(folders, {
  dir: packagePath('demo'),
  variables: slack.variables(),
  now,
});
// The bot looks each minute for a report that is due, so none may be due until the last scene.
const [date = '', time = ''] = wallClock(Date.now() - MINUTE_MS, project.settings.time_zone).split(' ');
Object.assign(project.settings.report, { day: WEEKDAYS.at(new Date(date).getUTCDay() - 1), time });
const quiet = () => {};
const bot = await startServing(project, {
  info: quiet,
  warn: quiet,
  error: (fields, event) => console.error(event, fields),
});
await bot.runJobs();

const scene = (title: string) =>
  print(`\n${styled('bold', `── ${title} ${'─'.repeat(Math.max(2, 76 - title.length))}`)}`);
const does = (who: Person, what: string) => print(`\n${styled('green', who.name)} ${what}`);
const shows = (label: string, shown: Message | Person['home']) =>
  print(
    `\n  ${styled('dim', label)}\n${indent(
      slack
        .render(shown)
        .replaceAll('\u2060', '')
        .replace(/\n{2,}/g, '\n'),
      '  │ ',
    )}`,
  );

const shown = new Set<Message>();
/** Waits for the bot, then prints what it has said since last time. */
async function botSays(): Promise<Message[]> {
  await slack.settled();
  await bot.viewsIdle();
  await bot.idle();
  const whispers = [ana, ben, cara, dan].flatMap((person) =>
    person.ephemerals.map((message) => ({ message, where: `only ${person.name} sees this` })),
  );
  const places = new Map([
    [general.id, '#general'],
    ['CREVIEW', '#policy-review'],
    [reports.id, '#people-team'],
    ...[ana, ben].map(({ dmChannel, name }) => [dmChannel.id, `${name}'s DM`] as const),
  ]);
  const posts = slack.botMessages().map((message) => ({
    message,
    where: `${places.get(message.channel)}${(message.thread_ts ?? message.ts) !== message.ts ? ', in the thread' : ''}`,
  }));
  const fresh = [...posts, ...whispers].filter(({ message }) => !shown.has(message));
  for (const { message, where } of fresh) {
    shown.add(message);
    shows(`policybot (${where})`, message);
  }
  return fresh.map(({ message }) => message);
}

function engineerRuns(args: string[], linesShown: RegExp): void {
  const options = Object.entries(folders).flatMap(([name, path]) => [`--${name}`, path]);
  const run = { cwd: packagePath('demo'), env: {}, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] } as const;
  const output = execFileSync(process.execPath, [packagePath('dist/bin/main.js'), ...args, ...options], {
    ...run,
    stdio: [...run.stdio],
  });
  print(
    `\n$ policybot ${args.join(' ')}\n${indent(
      output
        .trim()
        .split('\n')
        .filter((line) => linesShown.test(line))
        .join('\n'),
    )}`,
  );
}

async function asks(
  who: Person,
  question: string,
  how: (text: string) => Promise<Message>,
  where: string,
): Promise<Message> {
  does(who, `${where}: ${question}`);
  await how(question);
  return (await botSays())[0]!;
}

async function opensCard(reviewer: Person): Promise<void> {
  await reviewer.openHome();
  await reviewer.click(
    await slack.until(() => slack.render(reviewer.home).includes('[Review]') && reviewer.home),
    'Review',
  );
  await slack.until(() => reviewer.modal);
}

async function submits(reviewer: Person, entries?: Parameters<Person['submit']>[0]): Promise<void> {
  const { errors } = await reviewer.submit(entries);
  if (errors) throw new Error(`The form was refused: ${JSON.stringify(errors)}`);
}

print('policybot, with no Slack workspace and no Anthropic key. The company and its people are fictional.');
print('Without a key the bot quotes the policies. With one, Claude writes the answers and code checks them.');

scene('The engineer sets a baseline');
engineerRuns(['eval'], /^(Build|Pass rate|Gate)/);
engineerRuns(['baseline', 'set', '--by', 'demo'], /./);
clockOffset = -20 * MINUTE_MS;

scene('Employees ask');
await asks(ben, 'How many days of carryover leave can a UK contractor take?', (text) => ben.dm(text), 'in a DM');
const hotel = await asks(
  ana,
  "what's the hotel cap in London?",
  (text) => ana.mention(general, text),
  'in #general, to @policybot',
);
await asks(ana, 'and in Berlin?', (text) => ana.say(general, text, { thread: hotel }), 'in the thread');
await ben.react(hotel, '+1');
await asks(ben, 'Can I bring my dog in?', (text) => ben.mention(general, text), 'in #general, to @policybot');

scene('An answer is wrong, since nobody has updated the document');
await asks(ben, 'What is the learning allowance in the UK?', (text) => ben.dm(text), 'in a DM');
const flagged = await asks(
  ana,
  'How much is the UK learning allowance?',
  (text) => ana.mention(general, text),
  'in #general, to @policybot',
);
does(ana, 'reacts with 👎');
await ana.react(flagged, '-1');
const correction = "that's out of date, it went up to £1,500";
await asks(dan, correction, (text) => dan.say(general, text, { thread: flagged }), 'in the thread');

scene('Two reviewers mend it');
await opensCard(rita);
does(rita, "opens the bot's Home tab, and clicks Review");
shows('the card', rita.modal);
does(rita, 'chooses "The bot was wrong", writes the right answer, and ticks the row that it replaces');
await submits(rita, { verdict: 'wrong' });
const [oldRow] = rita.modal!.blocks.find(({ block_id }) => block_id === 'replaces')!.element.options;
await submits(rita, { answer: 'The learning allowance in the UK is £1,500 a year.', replaces: [oldRow.value] });
shows('the top of the form, before she saves it', { ...rita.modal!, blocks: rita.modal!.blocks.slice(0, 5) });
await submits(rita);
await opensCard(omar);
does(omar, "gives the same verdict, without seeing Rita's, and is then shown her text");
await submits(omar, { verdict: 'wrong' });
shows('what Omar approves', omar.modal);
await submits(omar);
shows('what he sees next', omar.modal);
await botSays();

scene('Everyone gets the right answer');
await asks(
  cara,
  "I'm in Manchester. What's my training budget?",
  (text) => cara.mention(general, text),
  'in #general, to @policybot',
);
does(omar, 'taps "Tell 1 person". He is never shown that it is Ben');
await omar.click(omar.modal, 'Tell 1 person');
await botSays();

scene('The weekly report');
clockOffset = 0;
await bot.runJobs();
await bot.idle();
for (const details of slack.botMessages(reports).slice(1)) shown.add(details);
await botSays();

await bot.stop();
await project.close();
await slack.close();

scene('Your turn');
print(`
Ask your own question:   npx policybot ask "Can I expense a client dinner including wine?"
Use your own handbook:   npx policybot ask --policies path/to/folder "your question"
Look at this demo:       npx policybot dashboard --data data/demo
Connect Slack:           npx policybot init ../my-policybot, then follow docs/setup.md`);
