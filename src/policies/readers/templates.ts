/** What opens a piece of template or a comment, and what closes it. */
const CLOSERS: Record<string, RegExp> = {
  '<!--': /-->/g,
  '{#': /#\}/g,
  '{/*': /\*\/\}/g,
  '{{': /\}\}\}?/g,
  '{%': /%\}/g,
  comment: /\{%-?\s*endcomment\s*-?%\}/g,
  raw: /\{%-?\s*endraw\s*-?%\}/g,
};

// `{#anchor}` names a heading, and an opener straight after a backtick is being talked about.
const OPENER = /\{%-?\s*(comment|raw)\s*-?%\}|(?<!`)(?:<!--|\{\{|\{%|\{\/\*|\{#(?![\w-]{1,100}\}))/g;

const MAX_TAG_LENGTH = 2000;

const NOT_CONTENT =
  /^(?:if|elsif|elif|unless|case|when|for|assign|set|capture|cycle|include|render|import|from|extends|layout|block|macro|highlight)|image|img|icon|figure|video|asset/;

/** The words that a tag puts on the page, as far as its arguments tell: not paths, options or conditions. */
function tagText(tag: string): string {
  const [, name = '', argument = ''] = /^-?\s*([\w-]+)\s+("[^"]*"|'[^']*')/.exec(tag) ?? [];
  const text = argument.slice(1, -1);
  if (NOT_CONTENT.test(name)) return '';
  if (/^https?:\/\/\S+$/.test(text)) return text;
  if (!text.includes(' ') && (/[/#].|\.\w{2,4}$/.test(text.replace(/^#/, '')) || /page|link|url/.test(name))) return '';
  return /channel/.test(name) && /^[\w-]+$/.test(text) ? `#${text}` : text;
}

/** Removes comments and Liquid or Nunjucks markup in one pass. They may span paragraphs, so this precedes parsing. */
export function withoutTemplates(source: string): string {
  const kept: string[] = [];
  const closings = new Map<string, RegExpExecArray | null>();
  let position = 0;
  for (const opening of source.matchAll(OPENER)) {
    const kind = opening[1] ?? opening[0];
    const closer = CLOSERS[kind];
    if (opening.index < position || !closer) continue;
    const start = opening.index + opening[0].length;
    // Remembering the last search keeps a file full of stray openers linear.
    let closing = closings.get(kind);
    if (closing === undefined || (closing && closing.index < start)) {
      closer.lastIndex = start;
      closing = closer.exec(source);
      closings.set(kind, closing);
    }
    // A stray brace is text, but an unclosed comment hides the rest of the file.
    if (!closing && kind !== 'comment' && kind !== '<!--') continue;
    const inside = source.slice(start, closing?.index);
    if ((kind === '{{' || kind === '{%') && (inside.length > MAX_TAG_LENGTH || inside.includes('\n\n'))) continue;

    kept.push(source.slice(position, opening.index));
    if (kind === 'raw') kept.push(inside);
    if (kind === '{%') kept.push(tagText(inside));
    position = closing ? closing.index + closing[0].length : source.length;
  }
  return kept.join('') + source.slice(position);
}
