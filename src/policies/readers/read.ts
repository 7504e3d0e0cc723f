import { extname } from 'node:path';
import { type Content, UnreadableFile } from './blocks.ts';
import { withoutContentsLists } from './contents-lists.ts';

type Reader = (bytes: Uint8Array) => Promise<Content>;

function decode(bytes: Uint8Array): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text.replace(/\r\n?/g, '\n');
  } catch {
    // Reported below, in the same words as a binary file.
  }
  throw new UnreadableFile('it is not UTF-8 text. Save it as UTF-8');
}

// Each reader is imported on first use, so a folder of Markdown never loads the PDF library.
const markdown: Reader = async (bytes) => (await import('./markdown.ts')).readMarkdown(decode(bytes));
const html: Reader = async (bytes) => (await import('./html.ts')).readHtml(decode(bytes));

const READERS: Record<string, Reader> = {
  '.md': markdown,
  '.markdown': markdown,
  '.mdx': async (bytes) => (await import('./markdown.ts')).readMdx(decode(bytes)),
  '.txt': async (bytes) => (await import('./text.ts')).readText(decode(bytes)),
  '.html': html,
  '.htm': html,
  '.docx': async (bytes) => (await import('./word/document.ts')).readWord(bytes),
  '.pdf': async (bytes) => (await import('./pdf/document.ts')).readPdf(bytes),
};

const readerFor = (fileName: string) => READERS[extname(fileName).toLowerCase()];

export const isDocument = (fileName: string): boolean => readerFor(fileName) !== undefined;

/** Throws `UnreadableFile`, with the cause, rather than return a document that is empty or partly read. */
export async function readContent(fileName: string, bytes: Uint8Array): Promise<Content> {
  const read = readerFor(fileName);
  if (!read) throw new UnreadableFile('it is not a Markdown, text, HTML, Word (.docx) or PDF file');
  const content = await read(bytes);
  const blocks = withoutContentsLists(content.blocks);
  if (!blocks.length) throw new UnreadableFile('it has no text');
  return { ...content, blocks };
}
