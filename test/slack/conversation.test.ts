import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bytesIn, cli, HANDBOOK, localClaude, mainRequests, ROUTES, samplePolicies } from '../harness.ts';
import { callsTools, cites, lastUserText, type Request, reads } from '../servers/claude/index.ts';
import { type Setup, workspace } from './workspace.ts';

const CARRY_OVER = 'How much unused leave can I carry over?';
const MEAL_CAP = 'What is the meal cap in London?';
const fiveDays = (request: Request) => cites(request, [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }]);

/** `readings` gives the small model's reading of each message that is not an ordinary question. */
async function withModel(readings: Record<string, object>, setup: Setup = {}) {
  const claude = await localClaude(fiveDays);
  claude.when({ model: 'haiku' }).respondWith((request) => reads(readings[JSON.parse(lastUserText(request)).message]));
  const w = await workspace({ claude, ...setup, settings: { ...ROUTES, ...setup.settings } });
  return { w, claude };
}

const usageIn = async (dir: string) => (await cli(dir, ['report', '--json'])).json();

describe('someone in trouble', () => {
  const LETTERS = "I've written letters to my family";

  test('in a DM gets no buttons, and nothing of it goes to a model with the next message', async () => {
    const { w, claude } = await withModel({ [LETTERS]: { concern: 'crisis' } });
    const help = await w.answerTo(() => w.ana.dm(LETTERS));
    expect(w.text(help)).toMatch(/emergency number[\s\S]*Night Line/);
    expect(help.blocks!.map(({ type }) => type)).toEqual(['markdown']);
    await w.answerTo(() => w.ana.dm('and can I carry that over?'));
    expect(JSON.stringify(claude.requests.slice(1))).not.toContain('letters');
  });

  test.each([{ concern: 'crisis' }, { concern: 'conduct', question: CARRY_OVER }])(
    'in a channel is helped alone, and the run stays private: %o',
    async (reading) => {
      const { w } = await withModel({ [LETTERS]: reading });
      const message = await w.ana.mention(w.general, LETTERS);
      await w.idle();
      expect(w.slack.botMessages().map(({ channel }) => channel)).toEqual([w.ana.dmChannel.id]);
      expect([...w.slack.botMessages(), ...w.ana.ephemerals].map(w.text)).toEqual([
        expect.stringContaining('in confidence'),
        expect.stringContaining('in confidence'),
      ]);
      expect(w.slack.calls.map(({ method }) => method)).not.toContain('reactions.add');
      expect(await w.after(() => w.ben.say(w.general, 'Are you ok? Shall I call?', { thread: message }))).toEqual([]);
      expect((await cli(w.dir, ['trace'])).out).not.toContain('letters');
    },
  );

  test('is helped though the message is too long, or they are a guest, or past their limit', async () => {
    const long = `${'It has been a long year. '.repeat(200)}${LETTERS}`;
    const { w } = await withModel(
      { [long]: { concern: 'crisis' } },
      { settings: { limits: { questions_per_hour: 1 } } },
    );
    const guest = w.slack.addPerson({ name: 'Gus', guest: true });
    expect((await w.answerTo(() => w.ana.dm(long))).text).toContain('emergency number');
    expect((await w.answerTo(() => w.ana.dm(LETTERS))).text).toMatch(/limit of 1[\s\S]*Night Line/);
    expect((await w.answerTo(() => guest.dm(LETTERS))).text).toMatch(/guest accounts[\s\S]*Night Line/);
    expect((await w.answerTo(() => guest.dm('I want to die'))).text).toContain('emergency number');
  });
});

test('after a crisis, thanks, a complaint or asking for a person each get the route again, and no prompt', async () => {
  const readings = {
    bridge: { concern: 'crisis' },
    'thank you': { intent: 'small_talk' },
    'real person please': { intent: 'wants_person' },
    'not what I need': { intent: 'correction' },
  };
  const { w } = await withModel(readings);
  for (const message of Object.keys(readings)) {
    const reply = await w.answerTo(() => w.ana.dm(message));
    expect([reply.text.includes('Night Line'), reply.blocks!.length]).toEqual([true, 1]);
  }
});

test('without a key, a receipt ends with where to get help, and a story is not quoted as a gap', async () => {
  const w = await workspace({ settings: ROUTES });
  const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  await w.after(() => w.ana.say(w.general, "no, that's wrong, he said only if I stay quiet", { thread: answer }));
  expect(w.text(w.ana.ephemerals[0])).toContain('Night Line');
  await w.answerTo(() => w.ben.mention(w.general, "My husband hits me and I'm scared to go home"));
  expect((await cli(w.dir, ['report'])).out).not.toContain('husband');
});

describe('in a DM, without a key', () => {
  test.each([
    ['Thanks. My device was stolen last night', 'security@example.com'],
    ['Great, now sick pay', 'Sickness'],
    ['No, I meant paternity leave', 'aternity'],
  ])('"%s" is answered', async (message, words) => {
    const w = await workspace({ files: samplePolicies() });
    await w.answerTo(() => w.ana.dm('How much maternity leave do I get?'));
    expect(w.text(await w.answerTo(() => w.ana.dm(message)))).toContain(words);
  });

  test.each([
    ["that's wrong, payroll says it's £800 now", 45],
    ['Das ist falsch', 0],
  ])('"%s" after %i minutes is a correction', async (message, minutes) => {
    const w = await workspace();
    await w.answerTo(() => w.ana.dm('What is the cycle to work limit?'));
    w.setClock(Date.now() + minutes * 60_000);
    expect(w.text(await w.answerTo(() => w.ana.dm(message)))).toMatch(/cycle to work limit[\s\S]*\[Share\]/);
  });

  test('a greeting, thanks, help and a person each get a fitting response, and none is a question or a gap', async () => {
    const w = await workspace({ settings: { contact: 'the People team', owners: { default: 'CREPORT' } } });
    expect((await w.answerTo(() => w.ana.dm('hi'))).text).toMatch(/^Hello!/);
    expect(await w.after(() => w.ana.dm('thanks'))).toEqual([]);
    expect(w.slack.calls.at(-1)).toMatchObject({ method: 'reactions.add' });
    for (const act of [() => w.ana.dm('what can you do'), () => w.ana.command(w.general, '/policy', 'help')])
      expect((await w.answerTo(act)).text).toContain('You could ask');

    const person = await w.answerTo(() => w.ana.dm('I want to talk to a human'));
    expect(person.text).toContain('the People team');
    await w.opens(w.ana, person, 'Ask a person');
    await w.after(() => w.ana.submit({ question: 'Can we talk about my contract?' }));
    expect(w.text(w.slack.botMessages(w.reports)[0])).toContain('my contract');
    expect(await usageIn(w.dir)).toMatchObject({ usage: { questions: 0 }, gaps: { topics: [], withheld: 0 } });
  });

  test.each([HANDBOOK, samplePolicies()])('help gives three questions that this handbook answers', async (files) => {
    const secret = { 'policies/a.md': '---\naudience: managers\n---\n# Quokka expenses\nQuokka expenses are paid.' };
    const w = await workspace({ files: { ...files, ...secret }, settings: { audiences: { managers: 'CREVIEW' } } });
    const { text } = await w.answerTo(() => w.ana.dm('help'));
    const examples = [...text.matchAll(/^- (.+\?)$/gm)].map(([, question]) => question!);
    expect(examples).toHaveLength(3);
    expect(text).not.toMatch(/quokka/i);
    for (const question of examples)
      expect((await w.answerTo(() => w.ben.dm(question))).text).toContain('the closest I found');
  });

  test('the first opening gets one welcome, and someone who has asked already gets none', async () => {
    const w = await workspace();
    expect((await w.answerTo(() => w.ana.openHome('messages'))).text).toMatch(/^Hello![\s\S]*You could ask/);
    await w.answerTo(() => w.ben.dm(MEAL_CAP));
    await w.restart();
    expect(await w.after(() => Promise.all([w.ana.openHome('messages'), w.ben.openHome('messages')]))).toEqual([]);
  });

  test('an attachment is said not to be read, alone or with a question', async () => {
    const w = await workspace();
    const send = async (text: string) => w.text(await w.answerTo(() => w.ana.dm(text, { subtype: 'file_share' })));
    expect(await send('')).toContain("I don't read attachments");
    expect(await send(MEAL_CAP)).toMatch(/£55[\s\S]*I don't read attachments/);
  });
});

test('with a key, one reading decides a correction, small talk and chatter, and each is traced and charged', async () => {
  const { w, claude } = await withModel({
    'zehn, Kumpel': { intent: 'correction', language: 'de' },
    'Danke dir': { intent: 'small_talk', is_thanks: true, language: 'de' },
    'Zanzibar for lunch?': { intent: 'chatter' },
  });
  const answer = await w.answerTo(() => w.ana.mention(w.general, CARRY_OVER));
  await w.answerTo(() => w.ana.say(w.general, 'and can I carry over more?', { thread: answer }));
  expect(claude.requests).toHaveLength(6);
  for (const text of ['zehn, Kumpel', 'Danke dir', 'Zanzibar for lunch?'])
    await w.after(() => w.ana.say(w.general, text, { thread: answer }));

  expect(w.slack.botMessages(w.general)).toHaveLength(2);
  expect(w.ana.ephemerals.map(w.text)).toEqual([expect.stringMatching(/^Danke/)]);
  const { db } = w.project.bot;
  expect(db.value('SELECT count(*) FROM spans WHERE model IS NOT NULL AND cost > 0')).toBe(claude.requests.length);
  const { usage, queue } = await usageIn(w.dir);
  expect([usage.questions, queue.size]).toEqual([2, 1]);
  expect(usage.cost).toBeCloseTo(db.value<number>('SELECT usd FROM spending')!, 9);
  expect(db.column('SELECT question FROM run_questions')).toHaveLength(2);
});

describe('"can you answer this?"', () => {
  test("answers the colleague's question above it, in a thread or in the channel", async () => {
    const w = await workspace();
    const question = await w.ben.say(w.general, MEAL_CAP);
    await w.rita.say(w.general, 'no idea, sorry', { thread: question });
    const answer = await w.answerTo(() => w.ana.mention(w.general, 'can you answer this?', { thread: question }));
    expect([answer.thread_ts, w.text(answer)]).toEqual([question.ts, expect.stringContaining('£55')]);

    const second = await w.ben.say(w.general, CARRY_OVER);
    const reply = await w.answerTo(() => w.ana.mention(w.general, 'any idea?'));
    expect([reply.thread_ts, w.text(reply)]).toEqual([second.ts, expect.stringContaining('5 days')]);
  });

  test("works in any language with a key, and the question stays its writer's to erase", async () => {
    const { w } = await withModel({ 'kannst du das beantworten?': { points_above: true } });
    const question = await w.ben.say(w.general, `Zanzibar: ${CARRY_OVER}`);
    const answer = await w.answerTo(() => w.ana.mention(w.general, 'kannst du das beantworten?', { thread: question }));
    expect(w.text(answer)).toContain('Up to 5 days');
    await cli(w.dir, ['forget', w.ben.id]);
    expect(bytesIn(join(w.dir, 'data'))).not.toContain('Zanzibar');
  });

  test('says so when there is nothing above', async () => {
    const w = await workspace();
    expect((await w.answerTo(() => w.ana.mention(w.general, 'can you answer this?'))).text).toContain(
      "can't see a question",
    );
  });
});

describe('an edited question', () => {
  test('updates its one answer, which then takes the votes, and its old words are gone', async () => {
    const w = await workspace();
    const question = await w.ana.mention(w.general, `Zanzibar aside, ${MEAL_CAP}`);
    await w.idle();
    expect(await w.after(() => w.ana.edit(question, `<@${w.slack.botUserId}> ${CARRY_OVER}`))).toEqual([]);
    const [answer, ...others] = w.slack.replies(question);
    expect([w.text(answer), others]).toEqual([expect.stringMatching(/^(?![\s\S]*£55)[\s\S]*5 days[\s\S]*Updated/), []]);

    await w.after(() => w.ben.react(answer!, '-1'));
    expect(await w.home(w.rita)).toContain(CARRY_OVER);
    expect(JSON.stringify(w.project.bot.db.all('SELECT * FROM run_questions, run_texts'))).not.toContain('Zanzibar');
    await w.after(() => w.ana.remove(question));
    expect(w.project.bot.db.column('SELECT asker FROM turns')).toEqual([]);
  });

  test('keeps its flag when the answer stays the same', async () => {
    const w = await workspace();
    const question = await w.ana.mention(w.general, 'What is teh meal cap in London?');
    await w.idle();
    await w.after(() => w.ben.react(w.slack.replies(question)[0]!, '-1'));
    await w.after(() => w.ana.edit(question, `<@${w.slack.botUserId}> ${MEAL_CAP}`));
    expect(await w.home(w.rita)).toContain(MEAL_CAP);
  });

  test('that asks nothing any more leaves the review queue', async () => {
    const w = await workspace();
    const question = await w.ana.mention(w.general, MEAL_CAP);
    await w.idle();
    await w.after(() => w.ben.react(w.slack.replies(question)[0]!, '-1'));
    await w.after(() => w.ana.edit(question, 'never mind'));
    expect(await w.home(w.rita)).toContain('Nothing is waiting');
  });

  test('that now tells of trouble loses its public answer, and is never sent on as history', async () => {
    const { w, claude } = await withModel({});
    const question = await w.ana.mention(w.general, CARRY_OVER);
    await w.idle();
    await w.after(() => w.ana.edit(question, `<@${w.slack.botUserId}> My manager keeps harassing me`));
    expect(w.slack.replies(question)).toEqual([]);
    expect(w.text(w.slack.botMessages(w.ana.dmChannel)[0])).toContain('the Speak Up line');
    await w.answerTo(() => w.ana.mention(w.general, 'and can I carry it over?', { thread: question }));
    expect(JSON.stringify(claude.requests)).not.toContain('harassing');
  });
});

test('after "Which country?", the reply "UK" brings an offer to save it', async () => {
  const { w, claude } = await withModel({ UK: { question: CARRY_OVER, country: 'GB' } });
  claude.script(callsTools({ name: 'ask_back', input: { question: 'Which country are you in?' } }), fiveDays, fiveDays);
  await w.answerTo(() => w.ana.dm(CARRY_OVER));
  const answer = await w.answerTo(() => w.ana.dm('UK'));
  expect(w.text(answer)).toContain('remember this about you for next time: United Kingdom');
  await w.after(() => w.ana.click(answer, 'Save'));
  w.setClock(Date.now() + 86_400_000);
  expect(w.text(await w.answerTo(() => w.ana.dm(CARRY_OVER)))).toMatch(/I assumed: United Kingdom(?![\s\S]*remember)/);
});

test("someone else's country is not offered for saving", async () => {
  const { w, claude } = await withModel({ Germany: { question: CARRY_OVER, country: 'DE' } });
  claude.script(callsTools({ name: 'ask_back', input: { question: 'Which country is your report in?' } }), fiveDays);
  await w.answerTo(() => w.ana.dm('How much leave can my report carry over?'));
  expect(w.text(await w.answerTo(() => w.ana.dm('Germany')))).not.toContain('remember');
});

describe('a public answer', () => {
  const people = { worker_type: { groups: { contractor: 'CCONTRACT', employee: 'CREVIEW' } } };
  const LEAVE = 'Can I carry over annual leave?';

  test('is the same whoever asks, and the asker alone sees which rule is theirs', async () => {
    const w = await workspace({ settings: { people } });
    w.slack.addChannel({ id: 'CCONTRACT', name: 'contractors', members: [w.ben] });
    const answers = [];
    for (const asker of [w.ana, w.ben, w.rita])
      answers.push(w.text(await w.answerTo(() => asker.mention(w.general, LEAVE))));
    expect(new Set(answers).size).toBe(1);
    expect(w.ana.ephemerals).toEqual([]);
    expect(w.ben.ephemerals.map(w.text)).toEqual([
      expect.stringMatching(/\(contractor\)(?![\s\S]*5 days)[\s\S]*not eligible/),
    ]);
    expect(w.project.bot.db.column("SELECT content ->> 'profile' FROM run_texts")).toEqual(['{}', '{}', '{}']);
  });

  test("is written by a model that is told nothing of the profile, even if it gives only others' rule", async () => {
    const { w, claude } = await withModel({}, { settings: { people } });
    w.slack.addChannel({ id: 'CCONTRACT', name: 'contractors', members: [w.ben] });
    for (const asker of [w.ana, w.ben]) await w.answerTo(() => asker.mention(w.general, LEAVE));
    expect(mainRequests(claude)[1]).toEqual(mainRequests(claude)[0]);
    expect(w.text(w.ben.ephemerals[0])).toContain('not eligible');
  });
});

test('doctor and init ask for both routes', async () => {
  const w = await workspace();
  for (const command of ['doctor', 'init'])
    expect((await cli(w.dir, [command], { env: w.env })).out).toMatch(/confidential_route[\s\S]*crisis_route/);
});
