import { appendFileSync, cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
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
    [
      'it is saved under another name, with a new figure',
      ({ dir }) => writeFiles(dir, { 'policies/2027.md': BANDS.replace('is', 'is 5') }),
    ],
    ['it is pasted into an open file', ({ at }) => appendFileSync(at('travel.md'), `\n\n${BANDS}`)],
    [
      'it is moved into a folder that is open',
      ({ dir, at }) => {
        writeFiles(dir, { 'policies/pub/a.md': 'Lunch.', 'policies/catalog.yml': 'pub:\n  audience: everyone\n' });
        renameSync(at('pay/bands.md'), at('pub/bands.md'));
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

  test('until the entry that restricted its folder says "everyone"', async () => {
    const { dir, isQuoted } = await indexed({ 'policies/pay/bands.md': BANDS, 'policies/catalog.yml': CATALOG });
    await isQuoted();
    writeFiles(dir, { 'policies/catalog.yml': CATALOG.replace('managers', 'everyone') });
    expect([await isQuoted(), await isQuoted()]).toEqual([true, true]);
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

test.each([
  'draft: true',
  'Confidential: yes',
  'visibility: private',
  'status: DRAFT - do not share',
  'sensitivity: Highly Confidential',
  'tags: [pay, confidential]',
  'published: false',
])('a page marked "%s" is withheld and named, unless it has an audience', async (mark) => {
  const { dir, bot, isQuoted } = await indexed({ 'policies/bands.md': headed(mark) });
  expect(await isQuoted()).toBe(false);
  expect(bot.library.skipped).toEqual([{ path: 'bands.md', reason: expect.stringContaining('it is marked') }]);
  writeFiles(dir, { 'policies/bands.md': headed(`${mark}\naudience: everyone`) });
  expect(await isQuoted()).toBe(true);
});

test.each(['tags: [private healthcare]', 'classification: non-confidential', 'classification: Unrestricted'])(
  '"%s" is no such mark',
  async (line) => expect(await (await indexed({ 'policies/bands.md': headed(line) })).isQuoted()).toBe(true),
);

test('an open folder does not open a page that is marked', async () => {
  const files = {
    'policies/pub/bands.md': headed('confidential: true'),
    'policies/catalog.yml': 'pub: {audience: everyone}',
  };
  const { isQuoted } = await indexed(files);
  expect([await isQuoted(), await isQuoted()]).toEqual([false, false]);
});

test('a part that is split off is withheld, and a new page with the same footer is not', async () => {
  const footer = 'Questions go to the People team. This page is reviewed each year.';
  const secret = [
    'Bonuses are set by the board.',
    'Leavers lose their unvested options.',
    'Nobody is told of this list.',
  ];
  const { dir, bot, isQuoted } = await indexed({
    'policies/bands.md': `${headed('audience: managers')} ${secret.join(' ')} ${footer}`,
    'policies/hr/gym.md': `# Gym\nThe gym is free for all staff. ${footer}`,
  });
  await isQuoted();
  writeFiles(dir, {
    'policies/hr/part.md': `# Part\n${secret[0]}`,
    'policies/hr/pool.md': `# Pool\nThe pool is open on weekdays. ${footer}`,
  });
  await isQuoted();
  expect(bot.library.skipped.map(({ path }) => path)).toEqual(['hr/part.md']);
});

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
