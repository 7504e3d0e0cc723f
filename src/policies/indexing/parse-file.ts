import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fingerprint } from '../../support/ids.ts';
import { clip } from '../../support/text.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import { readContent } from '../readers/read.ts';
import type { PassageText, PolicyDocument } from '../types.ts';
import { type FolderFile, withoutExtension } from './folder.ts';
import { type Fields, fieldsOf, mergeMetadata, parseYaml, salvageMetadata } from './metadata.ts';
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

/** A file that cannot be served, with what is known of it. */
export interface BrokenFile {
  error: unknown;
  remains: PolicyDocument;
}

async function readFile(dir: string, { path, size }: FolderFile) {
  const limit = /\.(pdf|docx)$/i.test(path) ? MAX_MEGABYTES.packed : MAX_MEGABYTES.text;
  if (size > limit * 2 ** 20) throw new UnreadableFile(`it is larger than the limit of ${limit} MB`);
  const bytes = readFileSync(join(dir, path));
  return { ...(await readContent(path, bytes)), contentHash: fingerprint(bytes) };
}

export async function parseFile(
  dir: string,
  file: FolderFile,
  catalogFields: Fields[],
): Promise<ParsedFile | BrokenFile> {
  const { path } = file;
  let frontMatter = '';
  try {
    const content = await readFile(dir, file);
    frontMatter = content.frontMatter ?? '';
    const own = fieldsOf(frontMatter ? parseYaml(frontMatter, 'its front matter') : {}, 'its front matter');
    const { worker_types: workerTypes, ...metadata } = mergeMetadata([...catalogFields, own]);
    const title = clip(
      metadata.title || titleHeading(content.blocks)?.text || content.title || titleFromPath(path),
      200,
    );
    // Of the file, not of what was read from it: a change in a parser must not look like a change of policy.
    const hash = fingerprint(content.contentHash + JSON.stringify(catalogFields));
    const document = { ...metadata, id: metadata.id || withoutExtension(path), path, title, workerTypes, hash };
    return { document, passages: toPassages(content.blocks, title) };
  } catch (error) {
    const { id, ...dates } = salvageMetadata(frontMatter, catalogFields);
    const unknown = { title: path, hash: '', workerTypes: [], countries: [], audience: [] };
    return { error, remains: { ...unknown, ...dates, path, id: id || withoutExtension(path) } };
  }
}
