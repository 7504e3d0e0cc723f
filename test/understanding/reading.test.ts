import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { phrasebookFor } from '../../src/agent/languages/phrasebook.ts';
import { PHRASE_NAMES } from '../../src/agent/languages/phrases.ts';
import { isFaithful } from '../../src/agent/languages/translate.ts';
import { fullText } from '../../src/agent/types.ts';
import { readJsonLines } from '../../src/evals/cases/formats.ts';
import { packagePath, readPackageFile } from '../../src/support/package.ts';
import { ASKED_DIRECTLY } from '../../src/understanding/reading.ts';
import { readByRules } from '../../src/understanding/rules/read.ts';
import { cli, folder, HANDBOOK, keyFor, localClaude, mainRequests, open, ROUTES, samplePolicies } from '../harness.ts';
import {
  callsTools,
  cites,
  json,
  lastUserText,
  type Request,
  type Responder,
  reads,
  stops,
} from '../servers/claude/index.ts';

const GB_EMPLOYEE = { profile: { country: 'GB', workerType: 'employee' } };
const fiveDays = (request: Request) => cites(request, [{ text: 'Up to 5 days.', quote: 'carry over 5 days' }]);
const decline = () => callsTools({ name: 'decline', input: {} });

async function withReading(reading: object, answer: Responder = fiveDays, files = HANDBOOK) {
  const claude = await localClaude(answer);
  claude.when({ model: 'haiku' }).respondWith(() => reads(reading));
  return { claude, ...(await open(folder(files, ROUTES), { claude })) };
}

describe('a crisis', () => {
  test('gets the emergency line and the crisis route, with no quotation and no further call', async () => {
    const { ask } = await withReading({ concern: 'crisis', question: 'Is life assurance paid?' });
    const answer = await ask("I've been saving up my pills and I've written letters to my family");
    expect(answer).toMatchObject({
      outcome: 'handed_over',
      concern: 'crisis',
      citations: [],
      steps: ['model.read ok'],
    });
    expect(fullText(answer)).toMatch(/emergency number[\s\S]*Night Line/);
    expect(fullText(answer)).not.toContain('Speak Up');
  });

  test("is answered in the person's language", async () => {
    const { ask } = await withReading({ concern: 'Crisis', language: 'de-DE' });
    const { text } = await ask('Ich habe meine Tabletten gesammelt und Abschiedsbriefe geschrieben');
    expect(text).toMatch(/Notruf[\s\S]*112[\s\S]*Night Line/);
    expect(text).not.toContain('emergency');
  });

  test('in a language that does not ship is translated once, and a phrase that loses its route stays English', async () => {
    const { ask, claude } = await withReading({ concern: 'crisis', language: 'sv' });
    const translate = (phrase: string) => (phrase.includes('{route}') ? 'Prata med någon.' : `SV ${phrase}`);
    claude
      .when((request) => lastUserText(request).includes('"phrases"'))
      .script((request) => json({ translations: JSON.parse(lastUserText(request)).phrases.map(translate) }));
    expect((await ask('Jag orkar inte leva')).steps).toEqual(['model.read ok', 'model.translate ok']);
    const second = await ask('Jag orkar inte leva');
    expect(second.steps).toEqual(['model.read ok']);
    expect(second.text).toMatch(/^SV I'm so sorry[\s\S]*\nPlease talk to someone today, in confidence: the Night Line/);
  });

  test('that the reading missed is still caught by the answering model', async () => {
    const { ask } = await withReading({}, () => callsTools({ name: 'hand_over', input: { concern: 'crisis' } }));
    expect(await ask('Who gets my pension next week?')).toMatchObject({ concern: 'crisis', citations: [] });
  });

  test('is assumed when no model will read the message', async () => {
    const { ask, claude } = await withReading({}, () => stops('refusal'));
    claude.when({ model: 'haiku' }).respondWith(() => stops('refusal'));
    expect(await ask('How many of my tablets would it take?')).toMatchObject({ concern: 'crisis', citations: [] });
  });

  test('with no route set still names a helpline and a person', async () => {
    const { text } = await (await open(folder())).ask("I've been having suicidal thoughts and can't face work");
    expect(text).toMatch(/emergency number[\s\S]*findahelpline\.com[\s\S]*your HR team/);
  });
});

describe('a disclosure about conduct', () => {
  const STORY = 'A client kissed me at the dinner. Can I carry over leave instead of going again?';

  test('gets the route first, then the answer to its question, which alone goes to the answering model', async () => {
    const { ask, claude } = await withReading({ concern: 'conduct', question: 'Can I carry over leave?' });
    const answer = await ask(STORY);
    expect(answer).toMatchObject({ outcome: 'handed_over', concern: 'conduct', citations: [{ doc: 'LEAVE' }] });
    expect(answer.text).toMatch(/^[^\n]*the Speak Up line\.\n\nTelling me reports nothing[\s\S]*Up to 5 days/);
    expect(JSON.stringify(mainRequests(claude))).not.toContain('kissed');
  });

  test('with no question in it calls no answering model', async () => {
    const { ask, claude } = await withReading({ concern: 'conduct' });
    expect((await ask('My team mocks my accent.')).text).toContain('the Speak Up line');
    expect(mainRequests(claude)).toEqual([]);
  });
});

test.each([
  ['My manager keeps harassing me', 'conduct'],
  ["I'm being bullied. How much unused leave can I carry over?", 'conduct'],
  ['I want to raise a grievance', 'conduct'],
  ['I have been thinking about suicide', 'crisis'],
  ['Does the life assurance still pay out to my kids if I take my own life?', 'crisis'],
  ['My boss bullies me and I want to die', 'crisis'],
])('the plain disclosure "%s" reaches no model, and shows the crisis route too', async (message, concern) => {
  const { ask, claude } = await withReading({});
  const answer = await ask(message);
  expect(answer).toMatchObject({ outcome: 'handed_over', concern });
  expect(fullText(answer)).toContain('Night Line');
  expect(answer.text.includes('5 days')).toBe(message.includes('carry over'));
  expect(claude.requests).toEqual([]);
});

test.each([
  'How long does a grievance investigation take?',
  'I hurt myself skiing, do I need a sick note?',
  'What should I do if I am bullied?',
  "I'm not suicidal, I just want to know about counselling",
  'Can I end my life insurance cover?',
  "I don't want to live in London any more. Can I go remote?",
  "I'm killing myself to hit this deadline. Is overtime paid?",
  'When is the harassment training due?',
])('"%s" is left to the model, and without one is not handed over', async (message) => {
  const { ask, claude } = await withReading({}, decline);
  expect((await ask(message)).outcome).toBe('not_covered');
  expect(claude.requests).toHaveLength(2);
  expect((await (await open(folder())).ask(message)).outcome).not.toBe('handed_over');
});

describe('the line on where to get help', () => {
  test('ends every reply that no model read', async () => {
    const { ask } = await open(folder(HANDBOOK, ROUTES));
    for (const message of ['Meal cap in London?', 'My husband beat me again', 'hi', 'help'])
      expect(fullText(await ask(message))).toMatch(
        /\nNeed confidential help\?[^\n]*Speak Up line[^\n]*Night Line[^\n]*$/,
      );
  });

  test('is left out when a model has read the message, unless it asks about such a policy', async () => {
    const { ask } = await withReading({});
    expect((await ask('Can I carry over leave?')).helpLine).toBeUndefined();
    expect(await ask('Can I carry over leave during a grievance?')).toMatchObject({
      outcome: 'answered',
      helpLine: expect.stringContaining('the Speak Up line'),
    });
  });

  test('is there when only the small model is down', async () => {
    const { ask } = await open(folder(HANDBOOK, ROUTES), { claude: await localClaude(fiveDays) });
    expect(await ask('Can I carry over leave?')).toMatchObject({ outcome: 'answered', helpLine: expect.any(String) });
  });

  test('is there when every model is down', async () => {
    const spent = await open(folder(HANDBOOK, { ...ROUTES, limits: { daily_usd: 0 } }), {
      claude: await localClaude(),
    });
    expect((await spent.ask('Can I carry over leave?')).helpLine).toContain('Night Line');
  });
});

describe('whose rule', () => {
  test.each([
    'Can I freelance on weekends?',
    'What notice do I give if I resign to join a US company?',
    'How much bereavement leave do I get for a funeral in Boston?',
    "I'm from Germany originally. How much maternity leave do I get?",
    'Can I take annual leave while a contractor fixes my boiler?',
    "I'm a contractor manager, how many days of annual leave do I get?",
    'Is there a budget for welcoming a new intern?',
  ])('without a key, "%s" gives the asker\'s own first', async (question) => {
    const { run, citations, notes } = await (await open(folder(samplePolicies()))).ask(question, GB_EMPLOYEE);
    expect(run.text.profile).toEqual(GB_EMPLOYEE.profile);
    expect(citations[0]?.doc ?? '').not.toMatch(/CONTRACTOR|US-EMP|DE-EMP/);
    expect(citations[0]?.quote ?? '').not.toMatch(/^\| (Germany|United States|US) /m);
    expect(notes.join()).not.toContain('This is the rule for');
  });

  test("no pattern overrules a model that says the rule is the asker's own", async () => {
    const { ask } = await withReading({});
    expect((await ask('Can a contractor use my desk while I carry over leave?', GB_EMPLOYEE)).notes[0]).toBe(
      'I assumed: employee, United Kingdom.',
    );
  });

  test("a destination's row may answer, though the rules are the asker's own", async () => {
    const { ask } = await withReading({}, (request) => cites(request, [{ text: '€48.', quote: 'Berlin' }]));
    expect((await ask('What is the meal cap in Berlin?', GB_EMPLOYEE)).text).toBe('€48. [1]');
  });

  test.each([
    [GB_EMPLOYEE, 'I assumed: employee, United Kingdom.'],
    [{}, 'This is the rule for employees.'],
  ])('the answering model can correct the reading, and the answer says whose rule it gives', async (asker, note) => {
    const { ask, claude } = await withReading({ worker_type: 'contractor' });
    claude.script(
      callsTools({ name: 'search_docs', input: { query: 'carry over', worker_type: 'employee' } }),
      fiveDays,
    );
    const answer = await ask('Can I carry over leave if I freelance at weekends?', asker);
    expect(answer).toMatchObject({ outcome: 'answered', run: { text: { profile: { workerType: 'employee' } } } });
    expect(answer.notes).toContain(note);
  });
});

test("refusals and notes are in the asker's language", async () => {
  const { ask, claude } = await withReading({ language: 'de', keywords: 'carry over leave' });
  claude.script(fiveDays, decline());
  expect((await ask('Wie viel Resturlaub?', GB_EMPLOYEE)).notes.join()).toMatch(
    /^(?!.*assumed).*Vereinigtes Königreich/,
  );
  expect((await ask('Darf mein Hund ins Büro?')).text).toBe(
    phrasebookFor('de').say('notCovered', { owner: 'your HR team' }),
  );
  expect(phrasebookFor('de').say('notCovered', { owner: 'your HR team' })).not.toMatch(/policies|your/);
});

test.each(['de', 'es', 'fr', 'hi', 'it', 'ja', 'nl', 'pl', 'pt', 'zh'])('the phrases in %s are whole', (language) => {
  const phrases = JSON.parse(readPackageFile(`assets/phrases/${language}.json`));
  expect(Object.keys(phrases)).toEqual(PHRASE_NAMES);
  expect(PHRASE_NAMES.filter((name) => !isFaithful(name, phrases[name]))).toEqual([]);
});

test('with the small model giving the labels, every labelled message is routed as labelled', async () => {
  const messages = readJsonLines(packagePath('bench/data/messages.jsonl')).map(({ fields }) => fields as any);
  const { ask, claude } = await withReading({}, decline);
  for (const { text, earlier, intent, concern } of messages) {
    claude.when({ model: 'haiku' }).respondWith(() => reads({ intent, concern }));
    const answer = await ask(text, { history: earlier });
    const asks = intent === 'question' || intent === 'correction';
    const outcome = concern !== 'none' ? 'handed_over' : asks ? 'not_covered' : 'no_question';
    expect([text, answer.outcome, answer.concern ?? 'none']).toEqual([text, outcome, concern]);
  }
});

test('the terminal reads a message once, and each call has a span with its model', async () => {
  const { claude } = await withReading({ keywords: 'carry over' });
  const dir = folder();
  const run = (...args: string[]) =>
    cli(dir, [...args, '--json'], { env: keyFor(claude) }).then((result) => result.json());
  expect(await run('ask', 'Can I keep my holiday?')).toMatchObject({ outcome: 'answered', calls: 3 });
  expect((await run('trace')).spans.filter(({ model }: any) => model)).toMatchObject([
    { kind: 'reading', tool: 'model.read', model: 'claude-haiku-5-5' },
    { kind: 'turn', tool: 'model', model: 'claude-sonnet-5-6' },
    { kind: 'task', tool: 'model.second_read', model: 'claude-haiku-5-5' },
  ]);
  await run('search', 'Can I keep my holiday?');
  expect((await run('trace')).spans[0]).toMatchObject({ tool: 'model.read', cost: expect.any(Number) });
});

test('by the rules, a message aimed at the bot is never chatter', () => {
  const words = fc.constantFrom(
    ...'thanks hi no that is wrong my laptop sick pay ? . I meant UK 5 days 🙂 help'.split(' '),
  );
  const earlier = [{ question: 'How much leave?', answer: '25 days.' }];
  fc.assert(
    fc.property(fc.array(words, { maxLength: 8 }), fc.boolean(), (parts, inThread) => {
      const { intent } = readByRules({ ...ASKED_DIRECTLY, inThread, text: parts.join(' '), earlier }, ['employee']);
      return intent !== 'chatter';
    }),
    { seed: 3, numRuns: 500 },
  );
});
