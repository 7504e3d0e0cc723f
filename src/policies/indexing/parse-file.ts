import { basename } from 'node:path';
import { fingerprint } from '../../support/ids.ts';
import { clip } from '../../support/text.ts';
import { withoutExtension } from '../paths.ts';
import { UnreadableFile } from '../readers/blocks.ts';
import { readContent } from '../readers/read.ts';
import type { DocumentSource, Entry, Fields, ParsedFile } from '../sources/source.ts';
import type { PolicyDocument } from '../types.ts';
import { fieldsOf, mergeMetadata, parseYaml, salvageMetadata } from './metadata.ts';
import { titleHeading, toPassages } from './passages.ts';

const MAX_MEGABYTES = { text: 10, packed: 50 };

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

async function readFile(source: DocumentSource, { path, size }: Entry) {
  const limit = /\.(pdf|docx)$/i.test(path) ? MAX_MEGABYTES.packed : MAX_MEGABYTES.text;
  if (size > limit * 2 ** 20) throw new UnreadableFile(`it is larger than the limit of ${limit} MB`);
  const read = await source.read(path);
  return 'document' in read ? read : { ...(await readContent(path, read)), contentHash: fingerprint(read) };
}

export async function parseFile(
  source: DocumentSource,
  entry: Entry,
  layers: Fields[],
): Promise<ParsedFile | BrokenFile> {
  const { path } = entry;
  let frontMatter = '';
  try {
    const content = await readFile(source, entry);
    if ('document' in content) return content;
    frontMatter = content.frontMatter ?? '';
    const own = fieldsOf(frontMatter ? parseYaml(frontMatter, 'its front matter') : {}, 'its front matter');
    const { worker_types: workerTypes, ...metadata } = mergeMetadata([...layers, own]);
    const title = clip(
      metadata.title || titleHeading(content.blocks)?.text || content.title || titleFromPath(path),
      200,
    );
    // Of the file, not of what was read from it: a change in a parser must not look like a change of policy.
    const hash = fingerprint(content.contentHash + JSON.stringify(layers));
    const document = {
      ...metadata,
      id: metadata.id || withoutExtension(path),
      path,
      title,
      workerTypes,
      hash,
      content: content.contentHash,
    };
    return { document, passages: toPassages(content.blocks, title) };
  } catch (error) {
    const { id, ...dates } = salvageMetadata(frontMatter, layers);
    const unknown = { title: path, hash: '', content: '', workerTypes: [], countries: [], audience: [] };
    return { error, remains: { ...unknown, ...dates, path, id: id || withoutExtension(path) } };
  }
}
