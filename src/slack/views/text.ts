const WORD_JOINER = '\u2060';

/** Leaves nothing that Slack could take for a mention or a labelled link, in any kind of text. E-mail addresses stay whole. */
export const defuse = (text: string): string =>
  text
    .replace(/<(?=[^\s\d=£$€])/g, `<${WORD_JOINER}`)
    .replace(/(?<![\p{L}\p{N}/])@(?=\S)|@(?=(here|channel|everyone)\b(?!\.\w))/giu, `@${WORD_JOINER}`);

/** For mrkdwn, and a message's `text`. */
export const escapeText = (text: string): string =>
  defuse(text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'));

export const link = (url: string | undefined, label: string): string =>
  url && url.length < 1000
    ? `<${url.replace(/[<>|\s]/g, encodeURIComponent).replaceAll('&', '&amp;')}|${escapeText(label)}>`
    : escapeText(label);

const LONGEST_HOST = 255;

/** The host of the address that starts there. One too long to read to its end has none, as an `@` may yet follow. */
function hostAt(text: string, start: number): string {
  const authority = /^[a-z]{1,20}:(?:\/\/)?([^\s/]*)/i.exec(text.slice(start, start + 2 * LONGEST_HOST))?.[1] ?? '';
  return authority.length > LONGEST_HOST ? '' : (/^(?:[^@]*@)?([\w.-]+)/.exec(authority)?.[1] ?? '');
}

/** Markdown that pings nobody, fetches no image, and has no link dressed up as another address. */
export function safeMarkdown(markdown: string): string {
  const honest = markdown
    .replace(/<((?:https?:|mailto:)[^\s<>|]+|[\w.+-]+@[\w.-]+)>/g, '$1')
    .replace(/(?<!!)!+\[/g, '[')
    .replace(/\[([^\][\n]*)\]\((?=\S)/g, (whole, label: string, at: number, text: string) => {
      const claimed = /(?<![\w-])[\w-]+(\.[a-z][\w-]+)+/i.exec(label)?.[0];
      if (!claimed) return whole;
      const host = hostAt(text, at + whole.length);
      return `.${host}`.endsWith(`.${claimed}`) ? whole : `[${host}](`;
    })
    .replace(/&(?=#?\w+;)/g, `&${WORD_JOINER}`);
  return defuse(honest);
}

/** Pieces of at most `size`, cut between lines or else between words, and never inside a link. */
export function splitText(text: string, size: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > size) {
    const masked = rest
      .slice(0, 2 * size)
      .replace(/\[[^\][\n]*\]\(/g, (label) => 'x'.repeat(label.length))
      .slice(0, size);
    const cut = ['\n\n', '\n', ' '].map((gap) => masked.lastIndexOf(gap)).find((at) => at > size / 4);
    const end = cut ?? size - Number(/[\uD800-\uDBFF]$/.test(masked));
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end).replace(/^(\n+| )/, '');
  }
  return [...pieces, rest].filter((piece) => piece.trim());
}
