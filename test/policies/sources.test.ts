import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { documentSources } from '../../src/policies/sources/all.ts';
import type { DocumentSource, Fields } from '../../src/policies/sources/source.ts';
import { ANYONE, type SkippedFile } from '../../src/policies/types.ts';
import { folder, HANDBOOK, open, writeFiles } from '../harness.ts';
import { indexHere } from '../index-here.ts';

const FOLDER_IDS = ['CONTRACTORS', 'LEAVE', 'TRAVEL'];

function memorySource() {
  const pages = new Map<string, { text: string; fields?: Fields }>();
  const state = { isDown: false, reads: [] as string[], skipped: [] as SkippedFile[] };
  const source: DocumentSource = {
    name: 'memory',
    async list() {
      if (state.isDown) throw new Error('The wiki is down.');
      return {
        entries: [...pages].map(([path, { text }]) => ({ path, stamp: text, size: text.length, changedAt: 0 })),
        skipped: state.skipped,
        metadata: {
          stamp: JSON.stringify([...pages.values()].map(({ fields }) => fields)),
          changedAt: 0,
          load: async () => ({ layersFor: (path) => [pages.get(path)!.fields ?? {}], strays: [] }),
        },
      };
    },
    async read(path) {
      state.reads.push(path);
      return Buffer.from(pages.get(path)!.text);
    },
  };
  return { source, pages, state };
}

/** The handbook's folder, and beside it a wiki with one page. */
async function twoSources() {
  const dir = folder(HANDBOOK, { audiences: { managers: 'C1' } });
  const project = await open(dir);
  const { library } = project.bot;
  const { source, pages, state } = memorySource();
  const refresh = () => indexHere(library.index, [...documentSources(project), source]);
  const shelf = (audiences: string[] = []) => library.shelf({ audiences }, '2027-01-01');
  const ids = () => shelf().documents.map(({ id }) => id);
  const found = (text: string, audiences?: string[]) =>
    shelf(audiences)
      .search([{ text, weight: 1 }], ANYONE)
      .hits.map((hit) => hit.text);
  pages.set('wiki/gym.md', { text: 'The gym allowance is £20.' });
  await refresh();
  return { dir, project, library, pages, state, refresh, ids, found };
}

test("a second source's documents are added, changed and removed, and only what changed is read", async () => {
  const { pages, state, refresh, ids, found } = await twoSources();
  expect(ids()).toEqual([...FOLDER_IDS, 'wiki/gym']);
  expect(found('gym')).toEqual(['The gym allowance is £20.']);

  pages.set('wiki/parking.md', { text: 'Parking is free.' });
  await refresh();
  pages.set('wiki/gym.md', { text: 'The gym allowance is £30.' });
  await refresh();
  expect(found('gym')).toEqual(['The gym allowance is £30.']);
  expect(state.reads).toEqual(['wiki/gym.md', 'wiki/parking.md', 'wiki/gym.md']);

  pages.delete('wiki/gym.md');
  await refresh();
  expect(ids()).toEqual([...FOLDER_IDS, 'wiki/parking']);
  expect(found('gym')).toEqual([]);
});

test("a source's metadata restricts a document, and its front matter cannot lift that", async () => {
  const { pages, refresh, found } = await twoSources();
  pages.get('wiki/gym.md')!.fields = { audience: 'managers' };
  await refresh();
  expect([found('gym'), found('gym', ['managers'])]).toEqual([[], ['The gym allowance is £20.']]);

  pages.get('wiki/gym.md')!.text = '---\naudience: everyone\n---\nThe gym allowance is £30.';
  await refresh();
  expect([found('gym'), found('gym', ['managers'])]).toEqual([[], ['The gym allowance is £30.']]);
});

test('a source that cannot be listed keeps its documents, while the other is brought up to date', async () => {
  const { dir, library, pages, state, refresh, ids, found } = await twoSources();
  state.skipped = [{ path: 'wiki/locked', reason: 'it is locked' }];
  await refresh();
  state.isDown = true;
  writeFiles(dir, { 'policies/parking.md': 'Parking is free.' });
  await expect(refresh()).rejects.toThrow('The wiki is down.');
  expect([found('gym'), found('parking')]).toEqual([['The gym allowance is £20.'], ['Parking is free.']]);
  expect(library.skipped).toEqual(state.skipped);

  state.isDown = false;
  pages.clear();
  renameSync(join(dir, 'policies'), join(dir, 'elsewhere'));
  await expect(refresh()).rejects.toThrow('There is no policy folder');
  expect(ids()).toEqual(['CONTRACTORS', 'LEAVE', 'parking', 'TRAVEL']);
});

test('a source that is taken off the list takes its documents with it', async () => {
  const { project, ids } = await twoSources();
  await project.refresh();
  expect(ids()).toEqual(FOLDER_IDS);
});

test("a source cannot take over another's path", async () => {
  const { library, pages, refresh, ids, found } = await twoSources();
  pages.clear();
  pages.set('travel.md', { text: 'Zeppelins are allowed.' });
  await refresh();
  expect([ids(), found('zeppelins')]).toEqual([FOLDER_IDS, []]);
  expect(library.skipped).toEqual([{ path: 'travel.md', reason: expect.stringContaining('another source') }]);

  pages.clear();
  await refresh();
  expect([ids(), library.skipped]).toEqual([FOLDER_IDS, []]);
});
