import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bytesIn, cli, HANDBOOK, jsonLines, localClaude, mainRequests, writeFiles } from '../harness.ts';
import { cites } from '../servers/claude/index.ts';
import { writeAnswer, wrongAsCase } from './reviewing.ts';
import { everySurface, surfacesWith } from './surfaces.ts';
import { changePolicies, edited, type Setup, type Workspace, workspace } from './workspace.ts';

const MARKER = /quokka/i;
const BANDS = '# Salary bands\nThe top salary band is quokkagrade, at £91,000. Quokkagrade ends at £95,000.';
const TOP_BAND = 'What is the top salary band?';
const SETTINGS = {
  audiences: { managers: 'SMANAGERS' },
  review: { channel: 'CREVIEW', reviewers: 1 },
  report: { channel: 'CREPORT' },
  evals: { trials: 1 },
  owners: { 'people team': 'U000000002' },
};
const SLOW = { timeout: 240_000 };

async function start(setup: Setup = {}) {
  const cases = jsonLines({ id: 'meal', q: 'Meal cap in London?', must_contain: ['£55'] });
  const files = { ...HANDBOOK, 'policies/bands.md': BANDS, 'evals/own/cases.jsonl': cases, ...setup.files };
  const w = await workspace({ ...setup, files, settings: SETTINGS });
  w.slack.addUserGroup({ id: 'SMANAGERS', members: [w.rita] });
  return w;
}

async function promoteNext(w: Workspace, form: Record<string, string>) {
  await w.home(w.rita);
  await w.opens(w.rita, w.rita.home, 'Review');
  await wrongAsCase(w, w.rita);
  expect((await w.rita.submit(form)).errors).toBeUndefined();
  await w.rita.closeModal();
  await w.idle();
}

async function runAndExport(w: Workspace) {
  for (const line of ['eval', 'baseline set', 'baseline export', 'feedback export']) await cli(w.dir, line.split(' '));
}

const indexedWhen = (w: Workspace, holds: (library: Workspace['project']['bot']['library']) => boolean) =>
  w.slack.until(() => holds(w.project.bot.library), 60_000);
const restrictedCount = (library: Workspace['project']['bot']['library']) =>
  library.inventory('2027-01-01').documents.filter(({ audience }) => audience.length).length;

async function restrict(w: Workspace) {
  writeFiles(w.dir, { 'policies/catalog.yml': 'bands.md:\n  audience: managers\n' });
  await indexedWhen(w, (library) => restrictedCount(library) === 1);
}

describe('the words of a document that was quoted, flagged, made a case, mended and exported', () => {
  async function spread() {
    const w = await start();
    const answer = await w.answerTo(() => w.ana.mention(w.general, TOP_BAND));
    await w.after(() => w.ana.say(w.general, 'and for interns?', { thread: answer }));
    await w.after(() => w.ben.react(answer, '-1'));
    await promoteNext(w, {
      question: 'What does quokkagrade pay?',
      source: 'bands',
      mustSay: 'quokkagrade',
      mustNotSay: 'the closest',
    });
    const second = await w.answerTo(() => w.ben.mention(w.general, 'Is quokkagrade a salary band?'));
    await w.after(() => Promise.all([w.ana.react(second, '-1'), w.omar.react(second, '+1')]));
    const mended = { question: 'Where does quokkagrade end?', answer: 'Quokkagrade ends at £99,000.' };
    await writeAnswer(w, { ...mended, replacing: 'ends at £95,000' });
    await w.chores();
    await runAndExport(w);
    return w;
  }

  test('are on these surfaces while it is open', SLOW, async () => {
    const kinds = surfacesWith(MARKER, await everySurface(await spread())).map((surface) => surface.split(' ')[0]);
    expect([...new Set(kinds)].sort()).toEqual(
      'Home answer answers card edit exported feedback gap new page recall report trace'.split(' '),
    );
  });

  test.each<[string, (w: Workspace) => Promise<unknown>]>([
    ['restricted', restrict],
    [
      'restricted, then deleted',
      async (w) => {
        await restrict(w);
        for (const name of ['bands.md', 'catalog.yml']) rmSync(join(w.dir, 'policies', name));
        await indexedWhen(w, (library) => library.size === 3 && !library.skipped.length);
      },
    ],
    [
      'restricted, then moved',
      async (w) => {
        await restrict(w);
        renameSync(join(w.dir, 'policies/bands.md'), join(w.dir, 'policies/grades.md'));
        rmSync(join(w.dir, 'policies/catalog.yml'));
        await indexedWhen(w, (library) => library.skipped.map(({ path }) => path).join() === 'grades.md');
      },
    ],
    [
      'moved into a restricted folder',
      async (w) => {
        writeFiles(w.dir, { 'policies/catalog.yml': 'pay:\n  audience: managers\n' });
        mkdirSync(join(w.dir, 'policies/pay'));
        renameSync(join(w.dir, 'policies/bands.md'), join(w.dir, 'policies/pay/bands.md'));
        await indexedWhen(w, (library) => restrictedCount(library) === 1 && library.size === 4);
      },
    ],
  ])('are on none once it is %s', SLOW, async (_, change) => {
    const w = await spread();
    await change(w);
    // The answer, and whatever the reviewers are told of the change.
    const posted = await w.after(() => w.ana.mention(w.general, TOP_BAND));
    expect(posted.length).toBeGreaterThan(0);
    expect(posted.map(w.text).join()).not.toMatch(MARKER);
    expect(surfacesWith(MARKER, await everySurface(w))).toEqual([]);
    expect(await w.home(w.rita)).toMatch(MARKER);
  });
});

test('an approved answer with an audience of its own is for that audience alone', SLOW, async () => {
  const w = await start({ files: { 'policies/bands.md': '# Pay\nMonthly.' } });
  await writeAnswer(w, { question: 'Is the quokka merger on?', answer: 'Quokka says yes.', audience: ['managers'] });
  await w.chores();
  expect(w.text(await w.answerTo(() => w.rita.dm('Is the merger on?')))).toMatch(MARKER);
  expect(w.text(await w.answerTo(() => w.ana.dm('Is the merger on?')))).not.toMatch(MARKER);
  expect(w.text(await w.answerTo(() => w.rita.mention(w.general, 'Is the merger on?')))).not.toMatch(MARKER);
  await runAndExport(w);
  expect(surfacesWith(MARKER, await everySurface(w))).toEqual([]);
});

test('a case with an audience of its own is for that audience alone', SLOW, async () => {
  const own = jsonLines({ id: 'secret', q: 'Is the quokka merger on?', audience: 'managers', must_contain: ['yes'] });
  const w = await start({ files: { 'evals/own/cases.jsonl': own, 'policies/bands.md': '# Pay\nMonthly.' } });
  await runAndExport(w);
  expect(surfacesWith(MARKER, await everySurface(w))).toEqual([]);
});

describe('the words of a question', () => {
  const ASKED = 'Is my quokka treatment at the clinic paid for by the company?';
  const plain = { files: { 'policies/bands.md': '# Pay\nMonthly.' } };

  async function shared(w: Workspace, how: 'flag' | 'gap') {
    const question = await w.ana.dm(ASKED);
    await w.idle();
    const answer = w.slack.botMessages(w.ana.dmChannel).at(-1)!;
    const prompt = await w.answerTo(() =>
      how === 'flag' ? w.ana.react(answer, '-1') : w.ana.click(answer, 'Report this gap'),
    );
    await w.after(() => w.ana.click(prompt, 'Share'));
    const form = { question: ASKED, source: 'TRAVEL', mustSay: '£900' };
    if (how === 'flag') await promoteNext(w, form);
    else {
      await w.home(w.rita);
      await w.opens(w.rita, w.rita.home, 'Write a case');
      await w.rita.submit(form);
    }
    await runAndExport(w);
    return question;
  }

  test.each(['flag', 'gap'] as const)(
    'shared as a %s and saved as a case reach no report or export, and erasure finds them',
    SLOW,
    async (how) => {
      const w = await start(plain);
      await shared(w, how);
      const holders = surfacesWith(MARKER, await everySurface(w));
      expect(holders).toContain('Home cases');
      expect(holders.filter((surface) => /^(report|exported|new posts|logs)/.test(surface))).toEqual([]);

      expect((await cli(w.dir, ['forget', w.ana.id])).code).toBe(0);
      expect(bytesIn(join(w.dir, 'data'))).not.toMatch(new RegExp(`quokka|${w.ana.id}|${w.ana.dmChannel.id}`, 'i'));
      expect(surfacesWith(MARKER, await everySurface(w))).toEqual([]);
    },
  );

  test('that went to a person, or whose asker is to be told of a change, are on no surface', SLOW, async () => {
    const w = await start(plain);
    const answer = await w.answerTo(() => w.ana.dm('Can I carry over leave for my quokka?'));
    await w.opens(w.ana, answer, 'Ask a person');
    await w.after(() => w.ana.submit());
    await changePolicies(w, edited('leave', 'over 5', 'over 3'));
    const shown = await everySurface(w);
    expect(surfacesWith(/told the old rule/, shown)).toContain('Home todo');
    expect(surfacesWith(new RegExp(`quokka|${w.ana.id}`), shown)).toEqual([]);
  });

  test('that were edited out are on no surface, and not in its label', SLOW, async () => {
    const w = await start(plain);
    const question = await w.ana.mention(w.general, 'Quokka aside, what is the meal cap in London?');
    await w.idle();
    await w.after(() => w.ben.react(w.slack.replies(question)[0]!, '-1'));
    await w.home(w.rita);
    await w.opens(w.rita, w.rita.home, 'Review');
    await w.after(() => w.rita.submit({ verdict: 'right' }));
    await w.after(() => w.ana.edit(question, `<@${w.slack.botUserId}> What is the meal cap in London?`));
    await runAndExport(w);
    expect(surfacesWith(MARKER, await everySurface(w))).toEqual([]);
    await w.scrub();
    expect(bytesIn(join(w.dir, 'data'))).not.toMatch(MARKER);
  });

  test('that was handed over reach no model, as an earlier turn or when reviewers open it', async () => {
    const claude = await localClaude((request) => cites(request, [{ text: 'It is £55.', quote: '£55' }]));
    const w = await start({ ...plain, claude });
    const help = await w.answerTo(() => w.ana.dm('My manager is harassing me at the quokka site.'));
    await w.answerTo(() => w.ana.dm('Meal cap in London?'));
    const prompt = await w.answerTo(() => w.ana.react(help, '-1'));
    await w.after(() => w.ana.click(prompt, 'Share'));
    await w.home(w.rita);
    expect(await w.opens(w.rita, w.rita.home, 'Review')).toMatch(MARKER);
    await w.idle();
    expect(mainRequests(claude)).not.toEqual([]);
    expect(JSON.stringify(claude.requests)).not.toMatch(MARKER);
  });

  test("leave no trace of their writer's id or DM once they have expired", async () => {
    const w = await start(plain);
    const answer = await w.answerTo(() => w.ana.dm(ASKED));
    const flagged = await w.answerTo(() => w.rita.mention(w.general, 'Meal cap?'));
    await w.after(() => w.ben.react(flagged, '-1'));
    await w.home(w.rita);
    await w.opens(w.rita, w.rita.home, 'Review');
    await w.after(() => w.rita.submit({ verdict: 'noise' }));
    w.setClock(Date.now() + 100 * 86_400_000);
    await w.chores();
    await w.after(() => Promise.all([w.ana.react(answer, '+1'), w.ben.click(flagged, 'Helpful')]));
    w.setClock(Date.now() + 400 * 86_400_000);
    await w.chores();
    await w.scrub();
    expect(bytesIn(join(w.dir, 'data'))).not.toMatch(new RegExp(`quokka|${w.ben.id}|${w.ana.dmChannel.id}`, 'i'));
  });
});

describe('what is waiting to be posted', () => {
  async function heldAnswer() {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const claude = await localClaude((request) =>
      held.then(() => cites(request, [{ text: 'Quokkagrade.', quote: 'quokkagrade' }])),
    );
    const w = await start({ claude });
    await w.ana.mention(w.general, TOP_BAND);
    await vi.waitUntil(() => mainRequests(claude).length, 30_000);
    return { w, finish: () => w.after(async () => release()) };
  }

  test("goes to the asker's DM if the channel has become shared meanwhile", async () => {
    const { w, finish } = await heldAnswer();
    w.allowed.errors = true;
    w.general.shared = true;
    expect((await finish()).map(({ channel }) => channel)).toEqual([w.ana.dmChannel.id]);
  });

  test('makes its question private if the channel has gone private meanwhile', async () => {
    const { w, finish } = await heldAnswer();
    w.general.type = 'group';
    await finish();
    expect(w.project.bot.db.column('SELECT privacy FROM runs')).toEqual(['private']);
  });

  test('is not shown if its document has been restricted meanwhile', async () => {
    const { w, finish } = await heldAnswer();
    await restrict(w);
    expect((await finish()).map(w.text)).toEqual([expect.stringContaining('since been restricted')]);
  });

  test('is neither a correction nor a report, in a channel that has become shared', async () => {
    const w = await start();
    w.allowed.errors = true;
    const answer = await w.answerTo(() => w.ana.mention(w.general, 'Meal cap in Berlin?'));
    await w.after(() => w.ben.react(answer, '-1'));
    for (const channel of [w.general, w.reports]) channel.shared = true;
    await promoteNext(w, { source: 'bands', mustSay: 'quokkagrade', correction: 'It is quokkagrade.' });
    const { code, err } = await cli(w.dir, ['report', '--post'], { env: w.env });
    expect([code, err]).toEqual([2, expect.stringContaining('shared')]);
    expect([w.slack.botMessages(w.general), w.slack.botMessages(w.reports)]).toEqual([[answer], []]);
  });
});
