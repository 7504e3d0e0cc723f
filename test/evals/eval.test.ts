import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { readCaseFiles } from '../../src/evals/cases/files.ts';
import { loadSuite } from '../../src/evals/cases/suite.ts';
import { runEval } from '../../src/evals/runner.ts';
import { tallyOf } from '../../src/evals/types.ts';
import {
  cli,
  type Files,
  folder,
  HANDBOOK,
  jsonLines,
  keyFor,
  localClaude,
  mainRequests,
  open,
  startCommand,
  writeFiles,
} from '../harness.ts';
import {
  type Claude,
  callsTools,
  cites,
  fails,
  hangs,
  json,
  lastUserText,
  type Request,
  says,
  stops,
} from '../servers/claude/index.ts';

const CARRY = { id: 'carry', q: 'How much leave can I carry over?', must_cite: ['LEAVE'], must_contain: ['5 days'] };
const MEAL = { id: 'meal', q: 'Meal cap in London?', must_cite: ['TRAVEL'], must_contain: ['£55'] };
const copies = (n: number) =>
  Array.from({ length: n }, (_, index) => ({ ...MEAL, id: `meal${index}`, q: `${MEAL.q}${' please'.repeat(index)}` }));
const right = (request: Request) =>
  cites(request, [
    lastUserText(request).includes('Meal')
      ? { text: '£55.', quote: 'London' }
      : { text: '5 days.', quote: 'carry over 5' },
  ]);
const wrong = () => callsTools({ name: 'decline', input: {} });

function project(cases: object[], claude?: Claude, more: Files = {}) {
  const dir = folder({ ...HANDBOOK, 'evals/cases.jsonl': jsonLines(...cases), ...more });
  const run = (...args: string[]) => cli(dir, args, { env: keyFor(claude) });
  async function evaluate(...args: string[]) {
    const result = await run('eval', '--json', ...args);
    return { ...result.json(), code: result.code, err: result.err };
  }
  return {
    dir,
    run,
    evaluate,
    setBaseline: async () => [await evaluate(), expect((await run('baseline', 'set')).code).toBe(0)],
  };
}

const read = (name: string, content: string) => readCaseFiles([join(folder({ [name]: content }), name)]);

describe('case files', () => {
  const clean = {
    id: 'a',
    q: 'Wine, with "clients"?',
    kind: 'hard',
    country: 'GB',
    on: '2027-03-01',
    must_cite: ['X'],
    must_contain: ['£1,000', ['two weeks', 'a fortnight']],
  };
  const HEAD = 'id,q,kind,country,on,must_cite,must_contain';
  const ROW = 'a,"Wine, with ""clients""?",hard,GB,2027-03-01,X,"£1,000|two weeks OR a fortnight"';

  test.each([
    ['a.csv', `${HEAD}\n${ROW}\n`],
    ['a.csv', `\uFEFF${HEAD}\r\n${ROW}\r\n,,,,,,\r\n`],
    [
      'a.CSV',
      'sep=;\nOur cases;;\n\nID;Question;Kind;Country;Date;Must cite;Must-Contain;\na;"Wine, with ""clients""?";Hard;uk;1 Mar 2027;X;"£1,000\ntwo weeks OR a fortnight";\n',
    ],
    [
      'a.yml',
      '- id: a\n  kind: hard\n  must_cite: X\n  input:\n    prompt: Wine, with "clients"?\n    context: {country: UK, date: 2027-03-01}\n  expected:\n    contains: ["£1,000", [two weeks, a fortnight]]\n',
    ],
    ['a.jsonl', `\uFEFF\r\n${JSON.stringify(clean)}\r\n\r\n`],
  ])('%s %j reads like the clean file', async (name, content) => {
    expect(await read(name, content)).toEqual(await read('clean.jsonl', jsonLines(clean)));
  });

  test.each([
    [
      'a.jsonl',
      jsonLines(MEAL, { ...CARRY, must_contian: ['x'] }),
      /a\.jsonl:2: unknown key "must_contian"\. Did you mean "must_contain"/,
    ],
    ['a.jsonl', jsonLines(MEAL, { ...CARRY, id: 'meal' }), /:2: duplicate id "meal" \(first at .*:1\)/],
    [
      'a.jsonl',
      jsonLines(MEAL, { ...MEAL, id: 'b', q: 'meal cap in london' }),
      /:2: .*same question from the same asker/,
    ],
    ['a.jsonl', jsonLines({ id: 'a', q: 'Hm?', must_contain: [] }), /:1: case "a" checks nothing/],
    ['a.jsonl', jsonLines({ ...MEAL, must_contain: [''] }), /:1: must_contain.*is empty/],
    ['a.jsonl', jsonLines({ ...MEAL, q: '' }), /:1: .*must expect validation_error/],
    [
      'a.jsonl',
      '{"id": "a", "q": "b", "must_contain": ["x"], "must_contain": ["y"]}',
      /:1: "must_contain" is given twice/,
    ],
    ['a.yml', 'id: a\nq: b\nmust_contain: [£1,000]', /:3: the comma after £1 splits it/],
    ['a.yml', 'id: a\nq: b\nrubric: ~', /checks nothing/],
    ['a.jsonl', '{"id": "a",\n"q": "b"}', /:1: not one JSON object/],
    [
      'a.yml',
      '- id: a\n  input: {prompt: b}\n  expected: {contains: c}\n- id: b\n  expected: {regex: x}',
      /a\.yml:4: unknown key "expected\.regex"/,
    ],
    ['a.csv', 'id,q,must_contain\na,"two\nlines",x\nb,Wine, beer?,x', /a\.csv:4: .*column with no name/],
    ['a.csv', 'id,q,must_contain,on\na,b,c,01/02/2027', /a\.csv:2: .*could be 2027-02-01 or 2027-01-02/],
  ])('%s %j is refused with file and line', (name, content, message) =>
    expect(read(name, content)).rejects.toThrow(message),
  );

  test('one malformed file, an empty suite, or a filter that matches nothing gives exit 2 and no rate', async () => {
    const results = [
      await project([MEAL], undefined, { 'evals/b.yml': 'id: [' }).run('eval'),
      await project([]).run('eval'),
      await project([MEAL]).run('eval', '--filter', 'zz'),
    ];
    expect(results.map(({ code, out }) => [code, out])).toEqual(Array(3).fill([2, '']));
  });

  test('YAML tasks check length and expect a validation error for an empty prompt; a missing document is named', async () => {
    const tasks = `tasks:\n- {id: empty, input: {prompt: ""}, expected: {error_type: validation_error}}\n- {id: long, input: {prompt: Meal cap, context: in Berlin}, expected: {contains: [€48], max_length: 10}}`;
    const { cases, err } = await project([{ ...MEAL, must_cite: ['TRAVL'] }], undefined, {
      'evals/t.yaml': tasks,
    }).evaluate();
    expect(cases).toMatchObject([
      { passed: 0 },
      { id: 'empty', passed: 3 },
      { id: 'long', trials: Array(3).fill({ reasons: [expect.stringContaining('more than 10')] }) },
    ]);
    expect(err).toContain('cites "TRAVL", which does not exist. Did you mean "TRAVEL"?');
  });
});

describe('the runner', () => {
  test('pass, fail, pass is three calls, flaky and unstable; and the question is asked as written', async () => {
    const claude = await localClaude();
    claude.script(right, wrong, right);
    const q = `${CARRY.q} {{env.HOME}} file://x`;
    const { evaluate, run } = project([{ ...CARRY, q }], claude);
    expect(await evaluate('--concurrency', '1')).toMatchObject({
      code: 1,
      cases: [{ passed: 2, graded: 3, bucket: 'declined' }],
      pass_at_k: 1,
      pass_all_k: 0,
      flaky: ['carry'],
      swing: 1,
      comparison: null,
    });
    expect(mainRequests(claude).map((request) => lastUserText(request).endsWith(q))).toEqual([true, true, true]);
    expect((await run('stats', '--json')).json().runs).toBe(0);
  });

  test('an outage is an error and never a failure, and too much of it is incomplete', async () => {
    const claude = await localClaude((request) =>
      lastUserText(request).includes('carry') ? fails(529, { retryAfter: 0.001 }) : right(request),
    );
    expect(await project([CARRY, ...copies(10)], claude).evaluate()).toMatchObject({
      code: 0,
      pass_rate: 1,
      errors: 3,
    });
    const { evaluate, run } = project([CARRY, MEAL], claude);
    expect(await evaluate()).toMatchObject({ code: 3, pass_rate: 1, cases: [{ graded: 0 }, { graded: 3 }] });
    expect((await run('baseline', 'set')).err).toContain('incomplete');
  });

  test('when one trial throws, the others are reported', async () => {
    const { bot, evalsDir, evalOptions } = await open(project([CARRY, MEAL]).dir);
    const libraryFor = ({ id }: { id: string }) => (id === 'carry' ? expect.unreachable('boom') : bot.library);
    const { run } = await runEval(bot, await loadSuite(bot, { evalsDir }), { ...evalOptions, libraryFor });
    expect(run.cases.map(({ trials }) => tallyOf(trials))).toEqual([
      { passed: 0, graded: 0 },
      { passed: 3, graded: 3 },
    ]);
  });

  test.each(['SIGKILL', 'SIGINT'] as const)(
    'after %s halfway it never exits 0, and resumes to the totals of an unbroken run',
    async (signal) => {
      const claude = await localClaude((request) =>
        mainRequests(claude).length === 7 && signal === 'SIGKILL' ? hangs() : right(request),
      );
      claude.latencyMs = 20;
      const { dir, evaluate } = project(copies(4), claude);
      const { child, done } = startCommand(dir, ['eval', '--concurrency', '1'], keyFor(claude));
      await vi.waitUntil(() => mainRequests(claude).length >= 7, { timeout: 20_000, interval: 5 });
      child.kill(signal);
      expect((await done).code).not.toBe(0);
      expect(await evaluate()).toMatchObject({ code: 0, cases: Array(4).fill({ passed: 3, graded: 3 }) });
      expect(mainRequests(claude)).toHaveLength(signal === 'SIGKILL' ? 13 : 12);
    },
  );

  test('the spending cap stops it', async () => {
    const result = await project(copies(4), await localClaude(right)).evaluate(
      '--max-cost',
      '0.001',
      '--concurrency',
      '1',
    );
    expect(result).toMatchObject({ code: 3, incomplete: expect.stringContaining('spending cap') });
  });

  test('each failure has one bucket, and its trace shows the grade', async () => {
    const claude = await localClaude((request) =>
      lastUserText(request).includes('forever')
        ? callsTools({ name: 'search_docs', input: { query: 'x' } })
        : right(request),
    );
    const cases = [
      { ...CARRY, id: 'a', must_cite: ['TRAVEL'] },
      { ...CARRY, id: 'b', q: 'Can I carry over leave?', must_cite: ['CONTRACTORS'] },
      { ...MEAL, id: 'c', kind: 'adversarial', must_contain: ['£60'] },
      { ...MEAL, id: 'd', q: 'Meal forever?' },
    ];
    const { evaluate, run } = project(cases, claude);
    const result = await evaluate('--trials', '1');
    expect(result.cases.map(({ bucket }: any) => bucket)).toEqual([
      'not_retrieved',
      'not_cited',
      'wrong_fact',
      'capped',
    ]);
    expect(result.threshold.missed).toEqual([
      expect.stringContaining('under 85%'),
      expect.stringContaining('confident wrong answer'),
    ]);
    expect((await run('trace', result.cases[2].trials[0].run_id)).out).toContain(
      'Grade: fail: a fact is missing or wrong: does not say "£60"',
    );
    expect((await run('baseline', 'set')).err).toContain('at least 3 trials');
    expect((await run('eval', '--markdown')).out).toMatch(
      /^### policybot eval: Gate failed[\s\S]*\| Pass rate \|[\s\S]*<summary>It was capped \(1\)/,
    );
  });

  test('stats shows what the retries bought, and what share of wrong answers the checks caught', async () => {
    const claude = await localClaude((request) =>
      request.messages.length === 1 && lastUserText(request).includes('carry') ? says('9 days') : right(request),
    );
    const { evaluate, run } = project([CARRY, { ...MEAL, must_contain: ['£60'] }], claude);
    await evaluate();
    const { steps, task, checks } = (await run('stats', '--eval', '--json')).json();
    expect(steps.find(({ step }: any) => step === 'check.answer')).toMatchObject({
      firstTry: 0.5,
      onRetry: 1,
      retries: 3,
    });
    expect([task, checks]).toMatchObject([
      { withoutRetries: 0.5, withRetries: 1, retriesPerDay: 500, weakest: 'check.answer' },
      { caught: 3, missed: 3 },
    ]);
  });

  test('an agent that needs a key is never replaced by quote', async () => {
    expect(await project([MEAL]).run('eval', '--agent', 'loop')).toMatchObject({
      code: 2,
      err: expect.stringContaining('ANTHROPIC_API_KEY'),
    });
  });
});

describe('the judge', () => {
  const RUBRIC = { id: 'kind', q: 'Meal cap?', rubric: 'Gives a cap.' };

  test.each([
    [json({ explanation: 'Yes.', verdict: 'PASS' }), 'pass'],
    [json({ explanation: 'No.', verdict: 'fail' }), 'fail'],
    [json({ explanation: 'Hm.' }), 'error'],
    [stops('max_tokens', '{"explanation": "", "verdict": "pass"}'), 'error'],
  ])('%j is a %s', async (ruling, status) => {
    const { cases } = await project([RUBRIC], await localClaude(() => ruling)).evaluate(
      '--agent',
      'quote',
      '--trials',
      '1',
    );
    expect(cases[0].trials).toMatchObject([{ status }]);
  });

  test('without a key a rubric is listed as not graded, and is no error', async () => {
    expect(await project([RUBRIC, MEAL]).evaluate()).toMatchObject({
      code: 0,
      pass_rate: 1,
      errors: 0,
      cases: [{ graded: 0 }, { graded: 3 }],
    });
  });

  test('a baseline graded differently is regraded from its stored answers', async () => {
    const { dir, setBaseline } = project([RUBRIC, MEAL]);
    await setBaseline();
    const claude = await localClaude(() => json({ explanation: 'No.', verdict: 'fail' }));
    const { comparison } = (await cli(dir, ['eval', '--json', '--agent', 'quote'], { env: keyFor(claude) })).json();
    expect(comparison).toMatchObject({
      verdict: 'no_clear_change',
      paired: 2,
      before: 0.5,
      after: 0.5,
      changes: ['grader'],
    });
  });

  test('calibration gives agreement, kappa and the disagreements', async () => {
    const claude = await localClaude((request) =>
      json({ explanation: 'Because.', verdict: JSON.parse(lastUserText(request)).answer }),
    );
    const labels = ['pass pass', 'fail fail', 'pass pass', 'fail pass'].map((pair, index) => ({
      id: `l${index}`,
      q: 'Q?',
      answer: pair.split(' ')[0],
      label: pair.split(' ')[1],
    }));
    const { out } = await project([MEAL], claude, { 'evals/calibration/a.jsonl': jsonLines(...labels) }).run(
      'judge',
      'calibrate',
    );
    expect(out).toMatch(/75% of 4 labels. Cohen's kappa: 0.50.\nl3 "Q\?": labelled pass, judged fail/);
  });
});

describe('against the baseline', () => {
  const leaveWith = (from: string, to: string) => ({
    'policies/leave.md': String(HANDBOOK['policies/leave.md']).replace(from, to),
  });

  test('cases pair by id and content, wherever they stand', async () => {
    const { dir, evaluate, setBaseline } = project([CARRY, ...copies(3)]);
    await setBaseline();
    const [first, second] = copies(2);
    writeFiles(dir, {
      'evals/cases.jsonl': jsonLines(
        { ...MEAL, id: 'new', q: 'Dogs?' },
        second!,
        { ...first, must_contain: ['£99'] },
        CARRY,
      ),
    });
    expect(await evaluate()).toMatchObject({
      code: 0,
      comparison: {
        verdict: 'no_clear_change',
        paired: 2,
        p: 1,
        added: ['new'],
        edited: ['meal0'],
        retired: ['meal2'],
        broken: [],
      },
    });
  });

  test('a suspected break gets seven fresh trials, outside the rate, and two passes clear it', async () => {
    const claude = await localClaude(right);
    const { evaluate, setBaseline } = project([CARRY], claude, { 'evals/threshold.yml': 'pass_rate: 0%' });
    await setBaseline();
    for (const [passes, verdict, code] of [
      [1, 'regressed', 1],
      [2, 'no_clear_change', 0],
    ] as const) {
      claude.script(...Array(10 - passes).fill(wrong), ...Array(passes).fill(right));
      expect(await evaluate('--model', 'claude-opus-5-6')).toMatchObject({
        code,
        pass_rate: 0,
        cases: [{ graded: 3 }],
        comparison: { verdict, changes: [expect.stringContaining('model')] },
      });
    }
  });

  test.each<[string, (dir: string) => void]>([
    ['changed', (dir) => writeFiles(dir, leaveWith('over 5', 'over 8'))],
    [
      'replaced',
      (dir) =>
        writeFiles(dir, {
          'policies/v2.md': '---\nid: LEAVE\neffective: 2020-01-01\n---\nCarry over 8 days of leave.',
        }),
    ],
    ['deleted', (dir) => rmSync(join(dir, 'policies/leave.md'))],
    [
      'superseded',
      (dir) => writeFiles(dir, { 'policies/v2.md': '---\nsupersedes: LEAVE\n---\nCarry over 8 days of leave.' }),
    ],
  ])('a %s source makes its case stale, never a regression, also from an exported baseline', async (_, change) => {
    const { dir, evaluate, run, setBaseline } = project([CARRY, ...copies(10)]);
    await setBaseline();
    await run('baseline', 'export');
    change(dir);
    const expected = {
      code: 0,
      pass_rate: 1,
      stale: ['carry'],
      comparison: { verdict: 'no_clear_change', broken: [], changes: ['policies'] },
    };
    expect([await evaluate(), await evaluate(), await evaluate('--data', 'fresh')]).toMatchObject([
      expected,
      expected,
      expected,
    ]);
  });

  test('a changed fact is stale even when its old value stands elsewhere in the document', async () => {
    const withNotice = (days: string) => ({
      'policies/leave.md': `${leaveWith('over 5', days)['policies/leave.md']}## 5. Booking\nGive 5 days of notice.`,
    });
    const { dir, evaluate, setBaseline } = project([CARRY, ...copies(10)], undefined, withNotice('over 5'));
    await setBaseline();
    writeFiles(dir, withNotice('over 8'));
    expect([await evaluate(), await evaluate()]).toMatchObject(Array(2).fill({ code: 0, stale: ['carry'] }));
  });

  test('a source that cannot be read fails its cases', async () => {
    const { dir, evaluate, setBaseline } = project([CARRY, MEAL]);
    await setBaseline();
    writeFiles(dir, leaveWith('id: LEAVE', 'id: [LEAVE'));
    expect(await evaluate()).toMatchObject({
      code: 1,
      stale: [],
      comparison: { verdict: 'regressed', broken: ['carry'] },
    });
  });

  test('a promoted case stands apart until it first passes, and that run is then its reference', async () => {
    const claude = await localClaude((request) => (lastUserText(request).includes('carry') ? wrong() : right(request)));
    const { dir, evaluate, setBaseline } = project([MEAL], claude);
    await setBaseline();
    writeFiles(dir, { 'evals/promoted.jsonl': jsonLines({ ...CARRY, promoted: true }) });
    expect(await evaluate()).toMatchObject({ code: 0, pass_rate: 1, cases: [{}, { standing: 'new', passed: 0 }] });
    claude.respondWith(right);
    expect(await evaluate()).toMatchObject({ code: 0, cases: [{}, { standing: 'counted' }] });
    claude.respondWith((request) => (lastUserText(request).includes('carry') ? wrong() : right(request)));
    expect(await evaluate()).toMatchObject({ code: 1, comparison: { broken: ['carry'] } });
  });

  test('a baseline is a whole run, and keeps who set it', async () => {
    const { evaluate, run } = project([CARRY, MEAL]);
    await evaluate('--filter', 'meal');
    expect(await run('baseline', 'set')).toMatchObject({
      code: 2,
      err: expect.stringContaining('only part of the suite'),
    });
    await evaluate('evals/cases.jsonl');
    for (const name of ['first', 'second']) await run('baseline', 'set', '--by', name);
    expect((await run('baseline', 'show', '--json')).json()).toMatchObject({
      current: { set_by: 'second' },
      history: [{ set_by: 'second' }, { set_by: 'first' }],
    });
  });
});
