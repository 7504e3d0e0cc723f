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
const [ana, ben, rita, omar] = slack.addPeople('Ana', 'Ben', 'Rita', 'Omar');
const general = slack.addChannel({ name: 'general', members: [ana, ben, rita, omar] });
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
  await bot.idle();
  const whispers = [ana, ben].flatMap((person) =>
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

scene('An answer is flagged');
const flagged = await asks(
  ana,
  'How big is the Lark pot in the UK?',
  (text) => ana.mention(general, text),
  'in #general, to @policybot',
);
does(ana, 'reacts with 👎');
await ana.react(flagged, '-1');
const correction = "that's wrong, it's what we call the learning allowance and it's £1,000";
await asks(ben, correction, (text) => ben.say(general, text, { thread: flagged }), 'in the thread');

scene('Two reviewers agree');
await opensCard(rita);
does(rita, "opens the bot's Home tab, and clicks Review");
shows('the card', rita.modal);
does(rita, 'teaches search that "Lark pot" means "learning allowance"');
await rita.click(rita.modal, 'Teach search a word');
await slack.until(() => rita.modal?.callback_id === 'teach');
await rita.submit({ say: 'Lark pot', means: 'learning allowance' });
shows(
  'the new answer, at once',
  await slack.until(() => slack.render(rita.modal).includes('The answer now') && rita.modal),
);
await rita.closeModal();
does(rita, 'chooses "The bot was wrong", and saves the case as it comes filled in');
await rita.submit({ verdict: 'wrong' });
shows('the case form', rita.modal);
const { errors } = await rita.submit();
if (errors) throw new Error(`The case was refused: ${JSON.stringify(errors)}`);
await opensCard(omar);
does(omar, "gives the same verdict, without seeing Rita's");
await omar.submit({ verdict: 'wrong' });
shows('what Omar sees', omar.modal);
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
