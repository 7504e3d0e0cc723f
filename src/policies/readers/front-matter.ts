import { whole } from '../../support/text.ts';
import { UnreadableFile } from './blocks.ts';

/** The YAML parser compares each key with every other. */
const LONGEST_FRONT_MATTER = 50_000;

/**
 * Front matter may restrict who reads a document. So anything that looks like an attempt at it is either
 * returned as front matter or refused: as body text, the document would be served to everyone.
 */
export function splitFrontMatter(source: string): { frontMatter?: string; body: string } {
  const text = source.trimStart();
  if (text.startsWith('+++')) {
    throw new UnreadableFile('its front matter is TOML (+++). Write it as YAML, between two lines of ---');
  }
  const opening = /^---(?:ya?ml)?[ \t]*(?:\n|$)/.exec(text);
  if (!opening) {
    if (opensWithMisplacedFields(text)) {
      throw new UnreadableFile('its front matter must come first in the file, between two lines of exactly ---');
    }
    return { body: source };
  }
  const rest = text.slice(opening[0].length);
  const closing = /^(?:---|\.\.\.)[ \t]*$/m.exec(rest);
  if (!closing) throw new UnreadableFile('its front matter is never closed. End it with a line of ---');
  if (closing.index > LONGEST_FRONT_MATTER) {
    throw new UnreadableFile(`its front matter is longer than the limit of ${whole(LONGEST_FRONT_MATTER)} characters`);
  }
  return { frontMatter: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length) };
}

/** A mistyped or missing opening fence, or an audience in front matter that a comment or a title has pushed down. */
function opensWithMisplacedFields(text: string): boolean {
  const top = text.slice(0, 2000).replace(/^(```|~~~)[\s\S]*?(?:^\1|$(?![\s\S]))/gm, '');
  if (/^(?:[-–—]{2,}|[–—])\s*[a-z_]+:\s/.test(top)) return true;
  const lines = top.split('\n');
  const isField = (line: string) => /^(?:[\w-]+ *:|[ \t]+\S|- )/.test(line);
  const isFence = (line = '') => /^\s*---\s*$/.test(line);
  return lines.some((line, at) => {
    if (!/^audiences? *:/i.test(line)) return false;
    const above = lines.slice(0, at).findLast((other) => !isField(other));
    const below = lines.slice(at).find((other) => !isField(other));
    return isFence(below) && (above === undefined || isFence(above));
  });
}
