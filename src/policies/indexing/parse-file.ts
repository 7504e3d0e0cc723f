import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fingerprint } from '../../support/ids.ts';
import { clip } from '../../support/text.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import { readContent } from '../readers/read.ts';
import type { PassageText, PolicyDocument } from '../types.ts';
import { type FolderFile, withoutExtension } from './folder.ts';
import { type Fields, fieldsOf, mergeMetadata, parseYaml } from './metadata.ts';
import { titleHeading, toPassages } from './passages.ts';

const MAX_MEGABYTES = { text: 10, packed: 50 };

export interface ParsedFile {
  document: PolicyDocument;
  passages: PassageText[];
}

function titleFromPath(path: string): string {
  const parts = withoutExtension(path).split('/');
  const name = /^(readme|index)$/i.test(basename(withoutExtension(path)))
    ? (parts.at(-2) ?? parts.at(-1))
    : parts.at(-1);
  return (name ?? path).replace(/[_-]+/g, ' ');
}

export async function parseFile(dir: string, { path, size }: FolderFile, catalogFields: Fields[]): Promise<ParsedFile> {
  const limit = /\.(pdf|docx)$/i.test(path) ? MAX_MEGABYTES.packed : MAX_MEGABYTES.text;
  if (size > limit * 2 ** 20) throw new UnreadableFile(`it is larger than the limit of ${limit} MB`);

  const bytes = readFileSync(join(dir, path));
  const content = await readContent(path, bytes);
  const frontMatter = content.frontMatter ? parseYaml(content.frontMatter, 'its front matter') : {};
  const metadata = mergeMetadata([...catalogFields, fieldsOf(frontMatter, 'its front matter')]);
  const { worker_types: workerTypes, ...rest } = metadata;
  const title = clip(metadata.title || titleHeading(content.blocks)?.text || content.title || titleFromPath(path), 200);
  const passages = toPassages(content.blocks, title);
  // Of the file, not of what was read from it: a change in a parser must not look like a change of policy.
  const hash = fingerprint(fingerprint(bytes) + JSON.stringify(catalogFields));
  return { document: { ...rest, id: metadata.id || withoutExtension(path), path, title, workerTypes, hash }, passages };
}
