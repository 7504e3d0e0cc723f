import { cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { EVERYONE, mayView, reviewerIn } from '../../src/conversations/visibility.ts';
import { markAsServed } from '../../src/policies/restrictions.ts';
import { cli, type Files, folder, HANDBOOK, open, writeFiles } from '../harness.ts';

const BANDS = '# Salary bands\nThe top salary band is quokkagrade.';
const CATALOG = 'pay:\n  audience: managers\n';
const SETTINGS = { audiences: { managers: 'SMANAGERS' } };
const headed = (lines: string) => `---\n${lines}\n---\n${BANDS}`;

async function indexed(files: Files) {
  const dir = folder({ ...HANDBOOK, ...files }, SETTINGS);
  const project = await open(dir);
  const at = (path: string) => join(dir, 'policies', path);
  async function isQuoted(): Promise<boolean> {
    await project.refresh();
    return (await project.ask('What is the top salary band?')).text.includes('quokka');
  }
  return { ...project, dir, at, isQuoted };
}

type Indexed = Awaited<ReturnType<typeof indexed>>;

describe('a restriction that merely vanishes withholds the document', () => {
  test.each<[string, (project: Indexed) => void]>([
    ['the catalogue is emptied', ({ dir }) => writeFiles(dir, { 'policies/catalog.yml': '' })],
    ['the catalogue is removed', ({ at }) => rmSync(at('catalog.yml'))],
    [
      'the file is moved out of its folder, and the entry goes',
      ({ dir, at }) => {
        renameSync(at('pay/bands.md'), at('grades.md'));
        writeFiles(dir, { 'policies/catalog.yml': '' });
      },
    ],
    [
      'it is moved and edited at once',
      ({ dir, at }) => {
        rmSync(at('pay'), { recursive: true });
        writeFiles(dir, { 'policies/grades.md': `${BANDS} Ask HR.`, 'policies/catalog.yml': '' });
      },
    ],
    ['it is copied over an open file', ({ at }) => cpSync(at('pay/bands.md'), at('travel.md'))],
    [
      'a new version does not say who may read it',
      ({ dir }) =>
        writeFiles(dir, { 'policies/v2.md': '---\nsupersedes: bands\n---\n# Pay\nThe top salary band is quokkaplus.' }),
    ],
    [
      'a file is added to the folder while the catalogue is away',
      ({ dir, at }) => {
        rmSync(at('catalog.yml'));
        writeFiles(dir, { 'policies/pay/new.md': '# Top band\nThe top salary band becomes quokkaplus.' });
      },
    ],
  ])('when %s', async (_, change) => {
    const project = await indexed({ 'policies/pay/bands.md': BANDS, 'policies/catalog.yml': CATALOG });
    expect(await project.isQuoted()).toBe(false);
    change(project);
    expect(await project.isQuoted()).toBe(false);
    // A new index knows no less.
    rmSync(project.bot.library.index.path);
    expect((await cli(project.dir, ['policies'])).out).toMatch(/Skipped \S+: it was restricted.*audience: everyone/);
  });

  test('until "audience: everyone" lifts it, which then need not stay', async () => {
    const { dir, isQuoted } = await indexed({ 'policies/bands.md': headed('audience: managers') });
    const seen = [await isQuoted()];
    for (const content of [BANDS, headed('audience: everyone'), BANDS]) {
      writeFiles(dir, { 'policies/bands.md': content });
      seen.push(await isQuoted());
    }
    expect(seen).toEqual([false, false, true, true]);
  });

  test('and its audience has it back when the catalogue returns', async () => {
    const { dir, at, isQuoted, ask } = await indexed({
      'policies/pay/bands.md': BANDS,
      'policies/catalog.yml': CATALOG,
    });
    await isQuoted();
    rmSync(at('catalog.yml'));
    await isQuoted();
    writeFiles(dir, { 'policies/catalog.yml': CATALOG });
    expect(await isQuoted()).toBe(false);
    expect((await ask('What is the top salary band?', { access: { audiences: ['managers'] } })).text).toContain(
      'quokka',
    );
  });
});

test('a catalogue that is a broken link withholds even what was never indexed', async () => {
  const dir = folder({ 'policies/pay/bands.md': BANDS }, SETTINGS);
  symlinkSync(join(dir, 'moved.yml'), join(dir, 'policies/catalog.yml'));
  expect((await cli(dir, ['ask', 'top salary band?'])).out).not.toContain('quokka');
});

test.each(['draft: true', 'Confidential: yes', 'visibility: private', 'status: Draft', 'published: false'])(
  'a page marked "%s" is withheld and named, unless it has an audience',
  async (mark) => {
    const { dir, bot, isQuoted } = await indexed({ 'policies/bands.md': headed(mark) });
    expect(await isQuoted()).toBe(false);
    expect(bot.library.skipped).toEqual([{ path: 'bands.md', reason: expect.stringContaining('it is marked') }]);
    writeFiles(dir, { 'policies/bands.md': headed(`${mark}\naudience: everyone`) });
    expect(await isQuoted()).toBe(true);
  },
);

test('a draft that is finished is served, and a page that was confidential is not', async () => {
  for (const [mark, isServed] of [
    ['draft: true', true],
    ['confidential: true', false],
  ] as const) {
    const { dir, isQuoted } = await indexed({ 'policies/bands.md': headed(mark) });
    await isQuoted();
    writeFiles(dir, { 'policies/bands.md': BANDS });
    expect(await isQuoted()).toBe(isServed);
  }
});

test('trying a copy of the policies neither opens nor restricts what is served', async () => {
  const { dir, bot, isQuoted, ask } = await indexed({ 'policies/bands.md': headed('audience: managers') });
  markAsServed(bot.db, join(dir, 'policies'));
  await isQuoted();
  writeFiles(dir, {
    'copy/bands.md': headed('audience: everyone'),
    'copy/travel.md': '---\nid: TRAVEL\naudience: managers\n---\nMeals.',
  });
  await cli(dir, ['policies', '--policies', 'copy']);
  writeFiles(dir, { 'policies/bands.md': BANDS });
  expect(await isQuoted()).toBe(false);
  expect((await ask('Meal cap in London?')).text).toContain('£55');
});

test.each([
  [EVERYONE, 'public', [], true],
  [EVERYONE, 'shared', [], false],
  [EVERYONE, 'private', [], false],
  [EVERYONE, 'public', [['managers']], false],
  [reviewerIn([]), 'shared', [], true],
  [reviewerIn(['managers']), 'private', [], false],
  [reviewerIn(['hr']), 'public', [['managers', 'hr']], true],
  [reviewerIn(['hr']), 'public', [['managers'], ['hr']], false],
  [reviewerIn(['hr', 'managers']), 'shared', [['managers'], ['hr']], true],
] as const)('%j, of what is %s and for %j: %s', (viewer, privacy, audiences, expected) => {
  expect(mayView(viewer, { privacy, audiences: audiences.map((names) => [...names]) })).toBe(expected);
});
